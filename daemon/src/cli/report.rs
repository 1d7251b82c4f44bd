use std::path::PathBuf;

use mutrig_proto::event::Kind;
use mutrig_proto::{
    Checked, Executed, Failure, Finding, Finished, Generated, Mutant, Offer, Repaired, Started,
    Test, TestResult, Verdict,
};

/// A job's events, joined into its result.
#[derive(Default)]
pub struct Report {
    pub started: Started,
    pub checked: Option<Checked>,
    pub mutants: Vec<Mutant>,
    pub tests: Vec<Test>,
    pub generated: Option<Generated>,
    pub repaired: Option<Repaired>,
    pub document: Vec<u8>,
    pub results: Vec<TestResult>,
    pub failures: Vec<Failure>,
    pub executed: Option<Executed>,
    pub caveats: Vec<String>,
    pub findings: Vec<Finding>,
    pub offers: Vec<Offer>,
    pub finished: Finished,
    /// Where the command wrote the suite.
    pub saved_to: Option<PathBuf>,
}

impl Report {
    pub fn add(&mut self, event: Kind) {
        match event {
            Kind::Started(started) => self.started = started,
            Kind::Checked(checked) => self.checked = Some(checked),
            Kind::Mutants(chunk) => self.mutants.extend(chunk.mutants),
            Kind::Tests(chunk) => self.tests.extend(chunk.tests),
            Kind::Generated(generated) => self.generated = Some(generated),
            Kind::Repaired(repaired) => self.repaired = Some(*repaired),
            Kind::Document(chunk) => self.document.extend(chunk),
            Kind::Results(chunk) => self.results.extend(chunk.results),
            Kind::Failure(failure) => self.failures.push(*failure),
            Kind::Executed(executed) => self.executed = Some(executed),
            Kind::Caveat(caveat) => self.caveats.push(caveat),
            Kind::Finding(finding) => self.findings.push(finding),
            Kind::Offer(offer) => self.offers.push(offer),
            Kind::Finished(finished) => self.finished = finished,
            Kind::Progress(_) | Kind::Note(_) | Kind::Listening(_) => {}
        }
    }

    /// How a run ended. One that broke off is never a pass, whatever its tests did until then.
    pub fn execution(&self) -> Executed {
        let worst = self.results.iter().map(TestResult::verdict).fold(Verdict::Error, Verdict::max);
        let broke_off = Executed { verdict: worst.into(), complete: false, steps: 0 };
        let sound = |executed: &Executed| {
            executed.verdict() != Verdict::Pass || self.finished.error.is_none()
        };
        self.executed.filter(sound).unwrap_or(broke_off)
    }
}
