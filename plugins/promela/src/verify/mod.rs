//! Answers a request to check a model.

mod chart;
mod faults;
mod questions;
mod story;

use mutrig_sdk::{CheckReport, CheckRequest, Result};
use mutrig_search::Job;
pub use questions::Questions;
pub use story::{describe, tell};

use crate::check::{Options, Property, Report, Stop, check};
use crate::spec::Spec;
use crate::syntax::Program;
use crate::trail;

/// The states that are spent on finding shorter counterexamples without reduction.
const SHORTENING: u64 = 1 << 16;

pub fn verify(program: &Program, request: &CheckRequest, job: &Job) -> Result<CheckReport> {
    let questions = Questions::new(program, &request.scenario.faults, request.ltl.as_ref())?;
    let (spec, mut properties) = (&questions.spec, questions.properties());
    if request.full && !questions.are_given() {
        properties.retain(|property| matches!(property, Property::Safety));
    } else if request.full && request.scenario.faults.is_empty() {
        // So that all states are counted, and not just those that the formula leads to.
        properties.insert(0, Property::Faults(&[]));
    }
    properties.extend(request.non_progress.then_some(Property::Progress));
    let stop = if request.full { Stop::Never } else { Stop::Soon };
    let options = Options {
        reduce: !request.full,
        fair: request.fair,
        stop,
        most_states: job.states_or(u64::MAX),
    };
    let mut report = check(spec, &properties, &options, job)?;
    if options.reduce && !report.violations.is_empty() {
        let most_states = SHORTENING.min(options.most_states);
        let unreduced =
            check(spec, &properties, &Options { reduce: false, most_states, ..options }, job)?;
        shorten(&mut report, unreduced);
    }
    let mut violations = Vec::from_iter(report.violations.iter().map(|it| tell(spec, it)));
    if let (true, Some(told)) = (request.trail, violations.first_mut()) {
        told.trail = Some(trail::write(program, spec, &report.violations[0]));
    }
    Ok(CheckReport {
        states: report.states,
        edges: report.edges,
        complete: report.limit.is_none(),
        limit: report.limit,
        violations,
        notes: notes(spec, request),
        ..CheckReport::default()
    })
}

/// Reduction makes private moves whether or not a violation needs them.
fn shorten(report: &mut Report, unreduced: Report) {
    for other in unreduced.violations {
        let mut known = report.violations.iter_mut();
        if let Some(known) =
            known.find(|it| it.cause == other.cause && it.moves.len() >= other.moves.len())
        {
            *known = other;
        }
    }
}

fn notes(spec: &Spec, request: &CheckRequest) -> Vec<String> {
    let progress =
        !request.non_progress && spec.locations.iter().any(|location| location.marks.progress);
    let claims = request.full && request.ltl.is_none() && Property::own(spec).len() > 1;
    let hidden = spec.globals.variables.iter().any(|variable| variable.hidden);
    let notes = [
        (progress, "progress labels are checked only with --non-progress"),
        (claims, "--full checks no formulas, claims or accept labels"),
        (hidden, "states that differ only in `hidden` variables count as one"),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
}
