use mutrig_input::{Position, Snippet};
use mutrig_proto::event::Kind;
use mutrig_proto::{Check, Checked, Outcome};
use mutrig_sdk::{CheckReport, CheckRequest};

use super::limit_name;
use crate::context::Context;
use crate::error::Result;
use crate::lockstep;
use crate::output;
use crate::subject::Subject;

pub fn check(mut subject: Subject, options: &Check, context: &Context) -> Result<Outcome> {
    subject.campaign.override_faults(&options.faults);
    subject.campaign.generation.override_search(&options.search)?;
    let mut driven = subject.driven()?;
    let request = CheckRequest {
        scenario: driven.interface.scenario.clone(),
        ltl: formula(&options.ltl),
        fair: options.fair,
        non_progress: options.non_progress,
        full: options.full,
        search: subject.campaign.generation.search,
        trail: options.trail.is_some(),
        limits: context.limits(),
    };
    let live = options.lockstep.unwrap_or_default();
    let (report, lockstep) = match lockstep::check(&subject, &mut driven, &request, live, context)?
    {
        Some((report, explored)) => (report, Some(explored)),
        None => (driven.behaviour.check(&request, &context.host())?, None),
    };
    let interface = driven.interface;
    if let Some(path) = &options.trail {
        write_trail(&report, path, context)?;
    }
    let outcome = match (report.violations.is_empty(), report.complete) {
        (false, _) => Outcome::Finding,
        (true, false) => Outcome::Incomplete,
        (true, true) => Outcome::Clean,
    };
    let name = |&index: &u32| interface.signature.observables[index as usize].clone();
    context.emit(Kind::Checked(Checked {
        states: report.states,
        edges: report.edges,
        complete: report.complete,
        violations: interface.violations(report.violations),
        unbounded: report.unbounded.iter().map(name).collect(),
        limit: report.limit.map(limit_name),
        notes: report.notes,
        lockstep,
    }));
    Ok(outcome)
}

pub fn formula(text: &Option<String>) -> Option<Snippet> {
    text.as_ref().map(|text| Snippet::new("--ltl", text).composed())
}

fn write_trail(report: &CheckReport, path: &str, context: &Context) -> Result<()> {
    // Any other file, such as the model, is not to be lost to a slip.
    let is_trail = |old: &[u8]| old.iter().all(|byte| b"0123456789:-\r\n".contains(byte));
    if std::fs::read(path).is_ok_and(|old| !is_trail(&old)) {
        return Err(Position::whole(path)
            .error("this file is no trail, and stays as it is")
            .into());
    }
    match report.violations.iter().find_map(|violation| violation.trail.as_ref()) {
        Some(trail) => output::write(path.as_ref(), trail.as_bytes())?,
        None => context.note(format!("there is no trail to write to {path}")),
    }
    Ok(())
}
