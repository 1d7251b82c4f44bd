//! The settled states of one system, and its answers to each input.

use mutrig_sdk::{Diagnostic, Observation, Result, Role, Scenario};

use super::settle::MOST_ANSWERS;
use super::{BOOT, OFF, SILENCE};
use crate::collections::{Interner, Span, slot, with_key};
use crate::system::events;
use crate::{Model, Move, Moves, Question, System, Usage};

/// One way to answer an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub input: u32,
    pub outputs: u32,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum End {
    Settled(u32),
    /// The system can go on by itself for ever.
    Hung,
    /// There were too many ways to go on to follow them all.
    Lost,
}

impl Edge {
    pub fn settled(self) -> Option<u32> {
        match self.end {
            End::Settled(state) => Some(state),
            End::Hung | End::Lost => None,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Known {
    moves: Option<Span>,
    edges: Option<Span>,
    footprint: Span,
}

pub struct Graph<'a, S> {
    pub system: &'a S,
    /// Settled or not.
    pub states: Interner<u8>,
    pub outputs: Interner<u32>,
    /// False once an answer has been left out, after which nothing can be proved.
    pub exact: bool,
    pub(super) scenario: &'a Scenario,
    pub(super) work: u64,
    /// The states whose moves were read since the last expansion began.
    pub(super) touched: Vec<u32>,
    /// Whether every action is an input, so that every state is settled.
    pub(super) passive: bool,
    known: Vec<Known>,
    moves: Vec<(Move, u32)>,
    edges: Vec<Edge>,
    footprints: Vec<u32>,
    scratch: Moves,
}

impl<'a, S: System> Graph<'a, S> {
    pub fn new(system: &'a S, scenario: &'a Scenario) -> Self {
        let (mut states, mut outputs) = (Interner::default(), Interner::default());
        states.reserve();
        outputs.reserve();
        Self {
            system,
            states,
            outputs,
            exact: true,
            scenario,
            work: 0,
            touched: Vec::new(),
            passive: scenario
                .roles
                .iter()
                .fold(true, |passive, role| passive & (*role == Role::Input)),
            known: Vec::new(),
            moves: Vec::new(),
            edges: Vec::new(),
            footprints: Vec::new(),
            scratch: Moves::default(),
        }
    }

    /// This graph's number for a state of another.
    pub fn import<Other>(&mut self, other: &Graph<Other>, state: u32) -> u32 {
        if state == OFF { OFF } else { self.states.insert(&other.states[state]).0 }
    }

    /// The answers of a settled state to all inputs that it enables, sorted by input.
    pub fn expand(&mut self, state: u32) -> &[Edge] {
        if slot(&mut self.known, state).edges.is_none() {
            let start = self.add_edges(state);
            self.edges[start..].sort_by_key(|edge| edge.input);
            self.touched.sort_unstable();
            self.touched.dedup();
            let known = &mut self.known[state as usize];
            known.edges = Some(Span::since(start, &self.edges));
            known.footprint = Span::append(&mut self.footprints, self.touched.drain(..));
        }
        self.edges(state)
    }

    /// Returns the index of the first.
    fn add_edges(&mut self, state: u32) -> usize {
        if self.passive && state != OFF {
            let start = self.edges.len();
            self.load(state);
            self.touched.push(state);
            self.edges.extend(self.scratch.iter().map(|(made, next)| {
                let end = End::Settled(self.states.insert(next).0);
                Edge { input: made.action, outputs: SILENCE, end }
            }));
            return start;
        }
        let edges = if state == OFF { self.boot() } else { self.answer_inputs(state) };
        self.edges.extend(&edges);
        self.edges.len() - edges.len()
    }

    pub fn is_expanded(&self, state: u32) -> bool {
        self.known.get(state as usize).is_some_and(|known| known.edges.is_some())
    }

    /// What [`Self::expand`] found, or nothing if it has not been called.
    pub fn edges(&self, state: u32) -> &[Edge] {
        let span = self.known.get(state as usize).and_then(|known| known.edges);
        span.unwrap_or_default().of(&self.edges)
    }

    /// The answers of a settled state to the input. One that it does not enable is ignored.
    pub fn answers(&mut self, state: u32, input: u32) -> Vec<Edge> {
        match with_key(self.expand(state), input, |edge| edge.input) {
            [] => vec![Edge { input, outputs: SILENCE, end: End::Settled(state) }],
            edges => edges.to_vec(),
        }
    }

    /// The states whose moves decide the answers of an expanded state.
    pub fn footprint(&self, state: u32) -> &[u32] {
        self.known[state as usize].footprint.of(&self.footprints)
    }

    /// The moves of any state, each with the state that it leads to.
    pub(super) fn moves(&mut self, state: u32) -> Vec<(Move, u32)> {
        if slot(&mut self.known, state).moves.is_none() {
            self.load(state);
            let moves = self.scratch.iter().map(|(made, next)| (made, self.states.insert(next).0));
            self.known[state as usize].moves = Some(Span::append(&mut self.moves, moves));
        }
        let moves = self.known[state as usize].moves.unwrap_or_default().of(&self.moves);
        self.work += 4 + moves.len() as u64;
        moves.to_vec()
    }

    fn load(&mut self, state: u32) {
        self.exact &= self.scratch.load(self.system, &self.states[state]);
        self.work += self.scratch.work(&self.states[state]);
    }

    pub fn answers_question(&self, state: u32, question: Question) -> bool {
        state != OFF && self.system.answers(&self.states[state], question)
    }

    pub fn usage(&self) -> Usage {
        let lists = size_of_val(&self.known[..])
            + size_of_val(&self.moves[..])
            + size_of_val(&self.edges[..])
            + size_of_val(&self.footprints[..]);
        Usage {
            states: u64::from(self.states.count() - 1),
            work: self.work,
            bytes: self.states.bytes() + self.outputs.bytes() + 2 * lists as u64,
        }
    }
}

impl<'a, M: Model> Graph<'a, M> {
    pub fn of(model: &'a M) -> Self {
        Self::new(model, model.scenario())
    }

    /// Like [`Self::expand`] for the original, which must always settle.
    pub fn expand_original(&mut self, state: u32) -> Result<&[Edge]> {
        let unsettled = self.expand(state).iter().copied().find(|edge| edge.settled().is_none());
        match unsettled {
            None => Ok(self.edges(state)),
            Some(edge) => Err(self.complaint(state, edge).into()),
        }
    }

    fn complaint(&self, state: u32, edge: Edge) -> Diagnostic {
        let model = self.system;
        let when = match edge.input {
            BOOT => "after the boot".to_owned(),
            input => format!(
                "after the input `{}` in the state {}",
                model.signature().actions[input as usize].name,
                model.describe(&self.states[state]),
            ),
        };
        let message = match edge.end {
            End::Hung => format!(
                "the model can fail to settle {when}: its outputs and silent actions can go on \
                 for ever"
            ),
            _ => format!(
                "the model has too many ways to settle {when} (the limit is {MOST_ANSWERS})"
            ),
        };
        model.position().error(message).help("make one of those actions an input")
    }

    pub fn observation(&self, outputs: u32, state: u32) -> Observation {
        let (model, state) = (self.system, &self.states[state]);
        let observed = model.scenario().observed.iter();
        Observation {
            outputs: events(&self.outputs[outputs]),
            values: observed.map(|&observable| model.value(state, observable)).collect(),
        }
    }
}
