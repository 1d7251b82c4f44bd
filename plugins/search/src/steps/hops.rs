//! A system's moves, with a graph's numbers for their events and states.

use mutrig_sdk::{Event, Role};

use super::alphabet::has_arguments;
use super::{End, Graph, SILENCE};
use crate::collections::{Span, slot, sorted_set};
use crate::{Failure, Note, System};

/// Stands for all outputs and silent actions in [`Graph::refusal`].
pub const UNPROMPTED: u32 = u32::MAX;

/// One move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub label: u32,
    pub is_input: bool,
    pub transition: u32,
    /// All that is seen of it: its own event if that is an output, and what it emits.
    pub outputs: u32,
    pub notes: u32,
    /// The state need not be settled.
    pub end: End,
}

impl Hop {
    /// Where it leads, if it is neither sent nor seen.
    pub fn unseen(self) -> Option<u32> {
        self.end.state().filter(|_| !self.is_input && self.outputs == SILENCE)
    }
}

impl<S: System> Graph<'_, S> {
    /// The hops of any state, but for inputs whose arguments are open.
    pub(super) fn hops(&mut self, state: u32) -> &[Hop] {
        if slot(&mut self.known, state).hops.is_none() {
            let mut hops = std::mem::take(&mut self.hops);
            let start = hops.len();
            self.load(state);
            self.number(state, None, &mut hops);
            for &action in &self.frame.clone().open_others {
                self.scratch.clear();
                let all = self.scratch.add_offers(self.system, &self.states[state], action);
                let before = hops.len();
                self.number(state, None, &mut hops);
                self.sampled |= !all;
                if !all && sorted_set(hops[before..].iter().map(|hop| hop.label)).len() > 1 {
                    self.unlisted = Some(action);
                }
            }
            self.known[state as usize].hops = Some(Span::since(start, &hops));
            self.hops = hops;
        }
        let hops = self.known[state as usize].hops.unwrap_or_default().of(&self.hops);
        self.work += 4 + hops.len() as u64;
        hops
    }

    /// The hops of any state that take the input.
    pub(super) fn hops_on(&mut self, state: u32, input: u32) -> Vec<Hop> {
        let mut hops: Vec<Hop> = self
            .hops(state)
            .iter()
            .copied()
            .filter(|it| it.is_input && it.label == input)
            .collect();
        if has_arguments(input) {
            self.scratch.clear();
            let event = self.alphabet.event(input);
            self.exact &= self.scratch.add_event(self.system, &self.states[state], &event);
            self.number(state, Some(input), &mut hops);
        }
        hops
    }

    /// The inputs with open arguments that any state offers.
    pub(super) fn offers(&mut self, state: u32) -> Vec<u32> {
        let mut labels = Vec::new();
        for &action in &self.frame.open_inputs {
            let offered = self.system.arguments(&self.states[state], action);
            self.sampled |= offered.sampled;
            self.work += 2 + offered.work + 6 * offered.tuples.len() as u64;
            let events = offered.tuples.into_iter().map(|args| Event { action, args });
            labels.extend(events.map(|event| self.alphabet.label(&event)));
        }
        labels
    }

    pub(super) fn load(&mut self, state: u32) {
        self.exact &= self.scratch.load(self.system, &self.states[state]);
    }

    /// Appends the moves that were just loaded. `event` is their label, if they have only one.
    fn number(&mut self, state: u32, event: Option<u32>, hops: &mut Vec<Hop>) {
        self.work += self.scratch.work(&self.states[state]);
        let role = |action: u32| self.frame.scenario.roles[action as usize];
        let mut seen = Vec::new();
        for (index, (made, next)) in self.scratch.iter().enumerate() {
            let detail = self.scratch.detail(index);
            let own = || Event { action: made.action, args: detail.args.clone() };
            let label = event.unwrap_or_else(|| self.alphabet.label(&own()));
            seen.clear();
            seen.extend((role(made.action) == Role::Output).then_some(label));
            let emitted = detail.outputs.iter().filter(|it| role(it.action) == Role::Output);
            seen.extend(emitted.map(|output| self.alphabet.label(output)));
            let end = match &detail.failure {
                None => End::Settled(self.states.insert(next).0),
                Some(Failure::Endless) => End::Hung,
                Some(error) => {
                    self.errors.entry((state, label)).or_insert_with(|| error.clone());
                    End::Crashed
                }
            };
            hops.push(Hop {
                label,
                is_input: role(made.action) == Role::Input,
                transition: made.transition,
                outputs: self.outputs.number(&seen),
                notes: self.notes.number(&detail.notes),
                end,
            });
        }
        for (action, notes) in self.scratch.refusals() {
            let input = (role(*action) == Role::Input).then(|| event.unwrap_or(*action));
            let known = self.refusals.entry((state, input.unwrap_or(UNPROMPTED))).or_default();
            let all = sorted_set(self.notes[*known].iter().chain(notes).copied());
            *known = self.notes.number(&all);
        }
    }

    /// The notes of the guards that were found false when the state was given the input.
    pub fn refusal(&self, state: u32, input: u32) -> &[Note] {
        self.refusals.get(&(state, input)).map_or(&[], |&notes| &self.notes[notes])
    }

    /// The hop's own event, and then those that it emits.
    pub(super) fn events(&self, hop: Hop) -> Vec<Event> {
        let role = self.frame.scenario.roles[self.alphabet.action(hop.label) as usize];
        let own = (role != Role::Output).then_some(&hop.label);
        own.into_iter()
            .chain(&self.outputs[hop.outputs])
            .map(|&it| self.alphabet.event(it))
            .collect()
    }
}
