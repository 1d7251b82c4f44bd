//! Explores every choice of a model against a live target.
//!
//! A model either talks to the program, taking turns with it (`dialogue`), or describes it, and the
//! target must then conform (`conformance`). Both ask the `live` target in the order of an `agenda`,
//! and learn a `map` of its states.

mod agenda;
mod conformance;
mod dialogue;
mod live;
mod map;

use std::time::Duration;

use mutrig_input::Position;
use mutrig_proto as proto;
use mutrig_sdk::{CheckReport, CheckRequest, PartnerRequest};

use crate::context::Context;
use crate::error::Result;
use crate::executor::Referee;
use crate::subject::{Driven, Subject};
use dialogue::Property;
pub use live::lines;
use live::{Links, Queued, Stepped};

const STEPS: u64 = 100_000;
const WAIT: Duration = Duration::from_secs(2);

/// What a check found, and what it took on the target.
pub type Explored = (CheckReport, proto::Explored);

#[derive(Clone, Copy)]
struct Settings<'a> {
    steps: u64,
    snapshots: bool,
    context: &'a Context<'a>,
}

/// There is no result if the model is to be checked by itself.
pub fn check(
    subject: &Subject,
    driven: &mut Driven,
    request: &CheckRequest,
    options: proto::Lockstep,
    context: &Context,
) -> Result<Option<Explored>> {
    let settings = Settings {
        steps: options.steps.unwrap_or(STEPS),
        snapshots: !options.no_snapshots,
        context,
    };
    let (campaign, interface) = (&subject.campaign, &mut driven.interface);
    let bound = match (&campaign.bindings, campaign.placement.is_given()) {
        (Some(_), true) => {
            let roles = (0..).zip(interface.scenario.roles.iter().copied());
            let bound = roles.filter(|(action, _)| interface.wiring.bound_at.contains_key(action));
            Vec::from_iter(bound.map(|(action, role)| (action, Some(role))))
        }
        (Some(_), false) => Vec::new(),
        (None, _) => {
            Vec::from_iter(interface.signature.links.iter().map(|link| (link.action, None)))
        }
    };
    // A formula that is meant for the model's own checker may be one that only it can read.
    let asks = |bound| PartnerRequest { bound, ..PartnerRequest::default() };
    if bound.is_empty() || driven.behaviour.partner(&asks(bound.clone()))?.is_none() {
        return options.forced.then(|| conform(subject, driven, request, settings)).transpose();
    }

    refuse_options(request)?;
    let property = Property::new(request)?;
    let (propositions, faults) = (property.atoms.clone(), property.faults());
    let partner =
        driven.behaviour.partner(&PartnerRequest { propositions, faults, ..asks(bound) })?;
    let partner = partner.ok_or_else(|| subject.lacks("partner for this program"))?;
    let explored = match &campaign.bindings {
        None => {
            let wait = options.wait_milliseconds.map_or(WAIT, Duration::from_millis);
            let program = Links::read(&interface.signature.links)?
                .start(campaign, interface, wait, context)?;
            dialogue::explore(partner, program, &property, interface, settings)
        }
        Some(bindings) => {
            if let Some(observed) = bindings.observed.first() {
                let error = observed.name.error(
                    "this model talks to the program, and has none of its values to compare",
                );
                return Err(error.help("bind an output with `args` to show a value").into());
            }
            let rig = subject.prepare(bindings)?;
            interface.wiring.resolve_actions(&*rig, &interface.signature.words)?;
            let program = Queued::new(Stepped::connect(&*rig, interface, context)?);
            dialogue::explore(partner, program, &property, interface, settings)
        }
    };
    explored.map(Some)
}

/// A target that conforms to a model has each of that model's properties.
fn conform(
    subject: &Subject,
    driven: &mut Driven,
    request: &CheckRequest,
    settings: Settings,
) -> Result<Explored> {
    let mut referee = Referee::new(driven.behaviour.oracle(&driven.interface.scenario)?);
    let rig = subject.rig(&mut driven.interface, &mut *referee.oracle)?;
    let mut own = CheckReport { complete: true, ..CheckReport::default() };
    if request.ltl.is_some() || !request.scenario.faults.is_empty() || request.non_progress {
        own = driven.behaviour.check(request, &settings.context.host())?;
    }
    if !own.violations.is_empty() {
        own.notes.push("the model itself has this violation, so the target was not run".into());
        return Ok((own, proto::Explored::default()));
    }
    let target = Stepped::connect(&*rig, &driven.interface, settings.context)?;
    let (mut report, explored) =
        conformance::explore(referee, target, &driven.interface, settings)?;
    report.complete &= own.complete || !report.violations.is_empty();
    report.limit = report.limit.or(own.limit);
    report.notes.extend(own.notes);
    Ok((report, explored))
}

fn refuse_options(request: &CheckRequest) -> Result<()> {
    let given = [
        (request.fair, "--fair"),
        (request.non_progress, "--non-progress"),
        (request.full, "--full"),
        (request.trail, "--trail"),
    ];
    match given.into_iter().find(|&(is_given, _)| is_given) {
        Some((_, option)) => Err(Position::whole(option)
            .error("this is not offered for a model that talks to a program")
            .into()),
        None => Ok(()),
    }
}
