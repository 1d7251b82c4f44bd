mod checking;
mod corpus;
mod exporting;
mod mutants;
mod oracle;
mod programs;
mod refusals;
mod repairs;
mod semantics;
mod spin;
mod syntax;
mod trails;

use mutrig_input::Source;
use mutrig_promela::syntax::Program;
use mutrig_promela::verify::verify;
use mutrig_sdk::{CheckReport, CheckRequest, Host, Limits, Progress, Result, Test};
use mutrig_search::Job;

struct Quiet;

impl Host for Quiet {
    fn cancelled(&self) -> bool {
        false
    }

    fn progress(&self, _: &Progress) {}

    fn tests(&self, _: Vec<Test>) {}
}

fn limits(threads: usize) -> Limits {
    Limits { threads, seed: 0, time: None, memory: 1 << 30, states: None }
}

fn ask(program: &Program, request: CheckRequest) -> Result<CheckReport> {
    verify(program, &request, &Job::new(limits(1), &Quiet))
}

fn report(text: &str, request: CheckRequest) -> CheckReport {
    ask(&Program::parse(Source::new("m.pml", text)).unwrap(), request).unwrap()
}

fn kinds(report: &CheckReport) -> Vec<&str> {
    report.violations.iter().map(|violation| violation.kind.as_str()).collect()
}
