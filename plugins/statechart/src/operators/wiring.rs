//! Operators on where transitions lead from and to, and on what triggers them.

use std::collections::HashSet;

use mutrig_sdk::Sample;
use mutrig_sdk::views::chart::{
    Chart, Dialect, Edit, EventId, Guard, Kind, StateId, Statement, Transition, TransitionId,
    Trigger,
};

use super::Mutation;
use crate::names::{Names, label};
use crate::rules::check_ends;

fn states(chart: &Chart) -> Sample {
    Sample::new(chart.transitions.len(), chart.states.len())
}

fn events(chart: &Chart) -> Sample {
    Sample::new(chart.transitions.len(), chart.events.len())
}

/// Present if the chart is too large for all its mutants to be made.
pub fn sampling_note(chart: &Chart) -> Option<String> {
    Sample::note(&[states(chart), events(chart)])
}

struct Wiring<'a> {
    chart: &'a Chart,
    names: Names,
    /// Each state with each event that one of its own transitions takes.
    taken: HashSet<(StateId, Trigger)>,
}

impl<'a> Wiring<'a> {
    fn of(chart: &'a Chart) -> Self {
        let taken = chart.transitions.iter().map(|it| (it.source, it.trigger)).collect();
        Self { chart, names: Names::of(chart), taken }
    }

    fn transitions(&self) -> impl Iterator<Item = (TransitionId, &'a Transition)> + use<'a> {
        self.chart.transitions.iter().enumerate()
    }

    /// The transitions that an event triggers, and that leave a state in its own right.
    fn triggered(&self) -> impl Iterator<Item = (TransitionId, &'a Transition, EventId)> {
        let proper =
            self.transitions().filter(|it| self.chart.states[it.1.source].kind.is_proper());
        proper.filter_map(|(id, it)| Some((id, it, it.trigger.event()?)))
    }

    /// Whether a transition can lead from one to the other. `[*]` is written in its own region.
    fn connects(&self, source: StateId, target: StateId) -> bool {
        let [from, to] = [source, target].map(|it| &self.chart.states[it]);
        let nameable =
            to.kind != Kind::Final || from.region == to.region && from.kind != Kind::Initial;
        nameable && check_ends(self.chart, source, target).is_ok()
    }

    /// The other states that could have the transition, and have none for its event.
    fn other_sources(&self, id: TransitionId) -> impl Iterator<Item = StateId> {
        let it = &self.chart.transitions[id];
        states(self.chart).at(id).filter(move |&state| {
            self.chart.states[state].kind == Kind::Plain
                && !self.taken.contains(&(state, it.trigger))
                && self.connects(state, it.target.unwrap_or(it.source))
        })
    }

    fn mutation(&self, id: TransitionId, change: &str, edits: Vec<Edit>) -> Mutation {
        let description = format!("`{}` {change}", self.names.transitions[id]);
        Mutation { description, span: self.chart.transitions[id].span, edits }
    }

    fn targets(&self, initial: bool) -> Vec<Mutation> {
        let mut mutants = Vec::new();
        for (id, it) in self.transitions() {
            let source = &self.chart.states[it.source];
            // A region of SCXML's `<parallel>` can only start in the state that it is named after.
            let fixed = self.chart.dialect == Dialect::Scxml
                && !self.chart.regions[source.region].name.is_empty();
            if (source.kind == Kind::Initial) != initial || initial && fixed {
                continue;
            }
            for target in states(self.chart).at(id) {
                if self.chart.states[target].kind.is_proper()
                    && target != it.target.unwrap_or(it.source)
                    && self.connects(it.source, target)
                {
                    let change = format!("leads to {} instead", self.names.states[target]);
                    mutants.push(self.mutation(id, &change, vec![Edit::SetTarget(id, target)]));
                }
            }
        }
        states(self.chart).mark(mutants)
    }

    /// Whether the transition could take the event: its code may need the same parameters.
    fn fits(&self, it: &Transition, own: EventId, event: EventId) -> bool {
        let [own, event] = [own, event].map(|it| &self.chart.events[it]);
        let has_code = matches!(it.guard, Guard::When(_))
            || it.effect.iter().any(|it| matches!(it, Statement::Code(_)))
            || it.target.is_some_and(|target| self.chart.states[target].kind == Kind::Choice);
        let parameters = &own.parameters.text;
        !has_code || parameters.is_empty() || *parameters == event.parameters.text
    }
}

pub fn wrong_target(chart: &Chart) -> Vec<Mutation> {
    Wiring::of(chart).targets(false)
}

pub fn wrong_initial_state(chart: &Chart) -> Vec<Mutation> {
    Wiring::of(chart).targets(true)
}

pub fn wrong_source(chart: &Chart) -> Vec<Mutation> {
    let (wiring, mut mutants) = (Wiring::of(chart), Vec::new());
    for (id, ..) in wiring.triggered() {
        mutants.extend(wiring.other_sources(id).map(|source| {
            let change = format!("leaves {} instead", wiring.names.states[source]);
            wiring.mutation(id, &change, vec![Edit::SetSource(id, source)])
        }));
    }
    states(chart).mark(mutants)
}

/// Where the state already takes the other event, the two transitions swap theirs.
pub fn wrong_event(chart: &Chart) -> Vec<Mutation> {
    let (wiring, mut mutants) = (Wiring::of(chart), Vec::new());
    let used: HashSet<EventId> = wiring.triggered().map(|it| it.2).collect();
    let mut siblings = vec![Vec::new(); chart.states.len()];
    for (id, it, own) in wiring.triggered() {
        for event in events(chart).at(id).filter(|event| used.contains(event)) {
            if !wiring.taken.contains(&(it.source, Trigger::Event(event)))
                && wiring.fits(it, own, event)
            {
                let change = format!("takes {} instead", chart.events[event].name);
                mutants.push(wiring.mutation(id, &change, vec![Edit::SetEvent(id, event)]));
            }
        }
        for &(other_id, other, event) in &siblings[it.source] {
            let other: &Transition = other;
            let alike =
                (it.target, &it.guard, &it.effect) == (other.target, &other.guard, &other.effect);
            if event != own
                && !alike
                && wiring.fits(it, own, event)
                && wiring.fits(other, event, own)
            {
                let change = format!("swaps events with `{}`", wiring.names.transitions[other_id]);
                let edits = vec![Edit::SetEvent(id, event), Edit::SetEvent(other_id, own)];
                mutants.push(wiring.mutation(id, &change, edits));
            }
        }
        siblings[it.source].push((id, it, own));
    }
    events(chart).mark(mutants)
}

pub fn missing_transition(chart: &Chart) -> Vec<Mutation> {
    let wiring = Wiring::of(chart);
    let proper = wiring.transitions().filter(|it| chart.states[it.1.source].kind.is_proper());
    proper
        .map(|(id, _)| wiring.mutation(id, "is missing", vec![Edit::RemoveTransition(id)]))
        .collect()
}

/// A state that should ignore an event answers it as another state does.
pub fn extra_transition(chart: &Chart) -> Vec<Mutation> {
    let (wiring, mut mutants) = (Wiring::of(chart), Vec::new());
    let mut seen = HashSet::new();
    for (id, it, _) in wiring.triggered() {
        // Many transitions differ only in their sources.
        let label = label(chart, it);
        for source in wiring.other_sources(id) {
            // A state has the transitions of those around it anyway.
            let inherits = chart.ancestors(source).any(|outer| outer == it.source);
            if !inherits && seen.insert((source, it.target, label.clone())) {
                let copy =
                    Transition { source, local: false, requirements: Vec::new(), ..it.clone() };
                let change = format!("also leaves {}", wiring.names.states[source]);
                mutants.push(wiring.mutation(id, &change, vec![Edit::AddTransition(copy.into())]));
            }
        }
    }
    states(chart).mark(mutants)
}
