use mutrig_proto::event::Kind;
use mutrig_proto::{Check, Checked, Outcome};
use mutrig_sdk::CheckRequest;

use super::Context;
use super::context::limit_name;
use super::subject::{Driven, Subject};
use crate::error::Result;

pub fn check(mut subject: Subject, options: &Check, context: &Context) -> Result<Outcome> {
    subject.campaign.override_faults(&options.faults);
    let Driven { behaviour, interface } = subject.driven()?;
    let request = CheckRequest {
        scenario: interface.scenario.clone(),
        full: options.full,
        limits: context.limits(),
    };
    let report = behaviour.check(&request, &context.host())?;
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
    }));
    Ok(outcome)
}
