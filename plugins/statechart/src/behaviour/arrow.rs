//! Transitions and actions, ready to run.

use mutrig_sdk::views::chart::{
    Chart, Dialect, EventId, Guard, Kind, RegionId, Site, StateId, Statement, Transition,
    TransitionId, Trigger,
};

use super::machine::Machine;
use crate::hierarchy::Hierarchy;
use crate::listing::Part;

#[derive(Clone, Debug)]
pub struct Arrow {
    /// A jump between shared states has one past all others.
    pub id: TransitionId,
    pub source: StateId,
    pub target: Option<StateId>,
    /// The region whose state it replaces.
    pub domain: RegionId,
    pub trigger: Trigger,
    pub guard: Test,
    pub effect: Action,
    /// The rule to solve for its arguments.
    pub compound: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    None,
    Rule(usize),
    Else,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// An action without code needs no rule.
    Emit(Box<[Emission]>),
    Rule(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emission {
    /// An action of the signature.
    Output(u32),
    Signal(EventId),
}

impl Action {
    /// `None` if it emits what the machine does not know.
    pub fn new(machine: &Machine, site: Site, statements: &[Statement]) -> Option<Self> {
        if statements.iter().any(|it| it.code().is_some()) {
            return Some(Self::Rule(Part::Action(site).rule(&machine.chart)));
        }
        let emissions = statements.iter().filter_map(Statement::emitted);
        emissions
            .map(|name| machine.interface.emission(name, 0))
            .collect::<Option<_>>()
            .map(Self::Emit)
    }

    pub fn is_idle(&self) -> bool {
        matches!(self, Self::Emit(emissions) if emissions.is_empty())
    }
}

impl Arrow {
    /// Its code is that of the transition `rules`, which is itself unless it is a copy.
    pub fn new(
        machine: &Machine,
        id: TransitionId,
        it: &Transition,
        rules: TransitionId,
    ) -> Option<Self> {
        let chart = &machine.chart;
        Some(Self {
            id,
            source: it.source,
            target: it.target,
            domain: domain(chart, it),
            trigger: it.trigger,
            guard: match it.guard {
                Guard::None => Test::None,
                Guard::When(_) => Test::Rule(Part::Guard(rules).rule(chart)),
                Guard::Else => Test::Else,
            },
            effect: Action::new(machine, Site::Effect(rules), &it.effect)?,
            compound: Part::Compound(rules).rule(chart),
        })
    }

    /// Whether one leaves a state that the other needs.
    pub fn conflicts(&self, other: &Self, chart: &Chart) -> bool {
        let covers = |outer: &Self, inner: &Self| chart.holds(outer.domain, inner.source);
        let targetless = self.target.is_none() || other.target.is_none();
        let harmless = chart.dialect == Dialect::Scxml && targetless;
        !harmless && (self.domain == other.domain || covers(self, other) || covers(other, self))
    }
}

/// The innermost region that holds both ends.
fn domain(chart: &Chart, transition: &Transition) -> RegionId {
    let (source, target) = (transition.source, transition.target.unwrap_or(transition.source));

    let parent = |region: RegionId| chart.regions[region].parent;
    // SCXML leaves a whole `<parallel>` where UML leaves the state of one of its regions.
    let scxml = chart.dialect == Dialect::Scxml && chart.states[source].kind == Kind::Plain;
    let whole = |region| !scxml || chart.regions_of(parent(region)).nth(1).is_none();
    let holds_source =
        |region| chart.holds(region, source) || transition.local && parent(region) == Some(source);
    chart
        .regions_around(target)
        .find(|&it| holds_source(it) && whole(it))
        .unwrap_or(chart.diagram(source))
}
