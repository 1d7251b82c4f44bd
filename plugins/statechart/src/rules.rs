//! What a transition may connect, in a file and in a mutant alike.

use mutrig_sdk::views::chart::{Chart, Dialect, Kind, StateId, Transition, Trigger};

use crate::hierarchy::Hierarchy;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Breach {
    #[error("an edit names something that the diagram does not have")]
    Missing,
    #[error("no transition can leave a final state")]
    LeavesFinal,
    #[error("a transition cannot lead into another diagram")]
    LeavesDiagram,
    #[error(
        "an initial or default transition must stay in its region, but its target is elsewhere; \
         all regions of a diagram share their states' names"
    )]
    LeavesRegion,
    #[error("a transition from a choice or history point needs a target, and cannot have an event")]
    WaitsAtPoint,
    #[error("SCXML's transition to the history of a state from inside it is not supported")]
    OwnHistory,
}

pub fn check(chart: &Chart, transition: &Transition) -> Result<(), Breach> {
    let Transition { source, target, trigger, .. } = *transition;
    if source.max(target.unwrap_or(0)) >= chart.states.len()
        || trigger.event().is_some_and(|event| event >= chart.events.len())
    {
        return Err(Breach::Missing);
    }
    match (chart.states[source].kind, target) {
        (Kind::Final, _) => Err(Breach::LeavesFinal),
        (Kind::Choice | Kind::History | Kind::DeepHistory, _)
            if trigger != Trigger::Eventless || target.is_none() =>
        {
            Err(Breach::WaitsAtPoint)
        }
        (_, Some(target)) => check_ends(chart, source, target),
        (_, None) => Ok(()),
    }
}

pub fn check_ends(chart: &Chart, source: StateId, target: StateId) -> Result<(), Breach> {
    let from = &chart.states[source];
    if matches!(from.kind, Kind::Initial | Kind::History | Kind::DeepHistory) {
        return chart.holds(from.region, target).then_some(()).ok_or(Breach::LeavesRegion);
    }
    let to = &chart.states[target];
    if chart.dialect == Dialect::Scxml && !to.kind.is_proper() && chart.holds(to.region, source) {
        return Err(Breach::OwnHistory);
    }
    let stays = chart.diagram(source) == chart.diagram(target) && from.model == to.model;
    stays.then_some(()).ok_or(Breach::LeavesDiagram)
}
