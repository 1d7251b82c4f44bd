//! Reads back what `--json` printed for `run`, `replay`, `watch`, `generate` or `coverage`.

use mutrig_input::{Position, Result, Source};
use mutrig_proto::{
    Executed, Failure, Finished, Generated, Mutant, Origin, Outcome, Problem, Report, Score,
    Started,
};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::suite::file::json_error;

/// What all these commands print. Their other fields are read by themselves, which is quicker
/// than flattening them, and keeps the place of an error.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Saved {
    job: String,
    origin: Option<Origin>,
    verdict: Option<IgnoredAny>,
    criteria: Option<IgnoredAny>,
    failures: Vec<Failure>,
    caveats: Vec<String>,
    mutants: Vec<Mutant>,
    score: Option<Score>,
    error: Option<Problem>,
}

#[derive(Deserialize)]
struct Listed<T> {
    #[serde(default = "Vec::new")]
    tests: Vec<T>,
}

pub fn parse(source: &Source) -> Result<Report> {
    let Saved { job, origin, verdict, criteria, failures, caveats, mutants, score, error } =
        read(source)?;
    if verdict.is_none() && criteria.is_none() && error.is_none() {
        return Err(Position::whole(source.name()).error("this is no result").help(HELP));
    }
    let file = origin.as_ref().map_or(source.name(), |origin| &origin.campaign).into();
    let command = if verdict.is_some() { "run" } else { "generate" }.into();
    let outcome = Outcome::Incomplete.into();
    let mut report = Report {
        started: Some(Started { job, command, file, ..Started::default() }),
        generated: criteria.map(|_| read::<Generated>(source)).transpose()?,
        executed: verdict.map(|_| read::<Executed>(source)).transpose()?,
        finished: error.map(|error| Finished { outcome, error: Some(error) }),
        origin,
        failures,
        caveats,
        mutants,
        score,
        ..Report::default()
    };
    match verdict {
        Some(_) => report.results = read::<Listed<_>>(source)?.tests,
        None => report.tests = read::<Listed<_>>(source)?.tests,
    }
    Ok(report)
}

const HELP: &str = "save one with `mutrig run CAMPAIGN --json` or `mutrig generate MODEL --json`";

fn read<T: DeserializeOwned>(source: &Source) -> Result<T> {
    serde_json::from_str(source.text())
        .map_err(|cause| json_error(source, "result", &cause).help(HELP))
}
