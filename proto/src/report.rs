use crate::event::Kind;
use crate::{Executed, Outcome, Report, TestResult, Verdict};

impl Report {
    pub fn add(&mut self, event: Kind) {
        match event {
            Kind::Started(started) => self.started = Some(started),
            Kind::Origin(origin) => self.origin = Some(origin),
            Kind::Checked(checked) => self.checked = Some(checked),
            Kind::Mutants(chunk) => self.mutants.extend(chunk.mutants),
            Kind::Tests(chunk) => self.tests.extend(chunk.tests),
            Kind::Score(score) => self.score = Some(score),
            Kind::Generated(generated) => self.generated = Some(generated),
            Kind::Repaired(repaired) => self.repaired = Some(*repaired),
            Kind::Document(chunk) => self.document.extend(chunk),
            Kind::Results(chunk) => self.results.extend(chunk.results),
            Kind::Failure(failure) => self.failures.push(*failure),
            Kind::Executed(executed) => self.executed = Some(executed),
            Kind::Caveat(caveat) => self.caveats.push(caveat),
            Kind::Finding(finding) => self.findings.push(finding),
            Kind::Offer(offer) => self.offers.push(offer),
            Kind::Finished(finished) => self.finished = Some(finished),
            Kind::Progress(_) | Kind::Note(_) | Kind::Listening(_) => {}
        }
    }

    pub fn command(&self) -> &str {
        self.started.as_ref().map_or("", |started| &started.command)
    }

    pub fn outcome(&self) -> Outcome {
        self.finished.as_ref().map_or(Outcome::Incomplete, |finished| finished.outcome())
    }

    /// What ended the job early.
    pub fn error(&self) -> Option<&crate::Problem> {
        self.finished.as_ref()?.error.as_ref()
    }

    /// How a run ended. One that broke off is never a pass, whatever its tests did until then.
    pub fn execution(&self) -> Executed {
        let worst = self.results.iter().map(TestResult::verdict).fold(Verdict::Error, Verdict::max);
        let broke_off = Executed { verdict: worst.into(), complete: false, steps: 0 };
        let sound =
            |executed: &Executed| executed.verdict() != Verdict::Pass || self.error().is_none();
        self.executed.filter(sound).unwrap_or(broke_off)
    }
}
