//! The settled states of one system, and its answers to each input.

use std::sync::Arc;

use hashbrown::HashMap;
use mutrig_sdk::{Role, Scenario, Signature};

use super::alphabet::{Alphabet, has_arguments};
use super::{Hop, OFF, SILENCE};
use crate::collections::{Interner, Span, slot, with_key};
use crate::system::parameterised;
use crate::{Failure, Moves, Note, Question, System, Usage};

/// One way to answer an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// A label in the graph's alphabet.
    pub input: u32,
    pub outputs: u32,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum End {
    Settled(u32),
    /// The system can go on by itself for ever.
    Hung,
    /// It met a run-time error.
    Crashed,
    /// There were too many ways to go on to follow them all.
    Lost,
}

impl End {
    pub fn state(self) -> Option<u32> {
        match self {
            Self::Settled(state) => Some(state),
            Self::Hung | Self::Crashed | Self::Lost => None,
        }
    }
}

impl Edge {
    pub fn settled(self) -> Option<u32> {
        self.end.state()
    }
}

/// What a scenario means for all graphs.
pub(super) struct Frame<'a> {
    pub scenario: &'a Scenario,
    /// Whether every action is an input, so that every state is settled.
    pub passive: bool,
    /// The inputs that have parameters, and the other actions that do.
    pub open_inputs: Vec<u32>,
    pub open_others: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    pub hops: Option<Span>,
    edges: Option<Span>,
    refused: Span,
    footprint: Span,
}

pub struct Graph<'a, S> {
    pub system: &'a S,
    /// Settled or not.
    pub states: Interner<u8>,
    pub alphabet: Alphabet,
    /// Sequences of labels.
    pub outputs: Interner<u32>,
    /// Those of each hop, if the graph is traced.
    pub notes: Interner<Note>,
    /// Some state may enable arguments that it did not offer.
    pub sampled: bool,
    /// False once an answer has been left out.
    pub(super) exact: bool,
    /// An action of the target's own whose choice of arguments was only sampled.
    pub(super) unlisted: Option<u32>,
    pub(super) frame: Arc<Frame<'a>>,
    pub(super) work: u64,
    /// The states whose moves were read since the last expansion began.
    pub(super) touched: Vec<u32>,
    pub(super) known: Vec<Known>,
    pub(super) hops: Vec<Hop>,
    /// These three are by state and label.
    pub(super) errors: HashMap<(u32, u32), Failure>,
    pub(super) refusals: HashMap<(u32, u32), u32>,
    asked: HashMap<(u32, u32), Span>,
    edges: Vec<Edge>,
    /// Holds the footprints, and the refused inputs.
    lists: Vec<u32>,
    pub(super) scratch: Moves,
}

impl<'a, S: System> Graph<'a, S> {
    pub fn new(system: &'a S, scenario: &'a Scenario, signature: &Signature) -> Self {
        let roles = &scenario.roles;
        let passive = roles.iter().fold(true, |passive, role| passive & (*role == Role::Input));
        let (open_inputs, open_others) =
            parameterised(signature).partition(|&action| roles[action as usize] == Role::Input);
        Self::framed(system, Arc::new(Frame { scenario, passive, open_inputs, open_others }))
    }

    /// An empty graph of another system in the same scenario.
    pub fn beside<Other>(system: &'a S, other: &Graph<'a, Other>) -> Self {
        Self::framed(system, other.frame.clone())
    }

    fn framed(system: &'a S, frame: Arc<Frame<'a>>) -> Self {
        Self {
            system,
            states: Interner::reserving(),
            alphabet: Alphabet::default(),
            outputs: Interner::reserving(),
            notes: Interner::reserving(),
            sampled: false,
            exact: true,
            unlisted: None,
            frame,
            work: 0,
            touched: Vec::new(),
            known: Vec::new(),
            hops: Vec::new(),
            errors: HashMap::new(),
            refusals: HashMap::new(),
            asked: HashMap::new(),
            edges: Vec::new(),
            lists: Vec::new(),
            scratch: Moves::default(),
        }
    }

    /// Keeps the notes of all hops. The graph must still be empty.
    pub fn trace(&mut self) {
        self.scratch = Moves::traced();
    }

    /// Whether the expanded states have no answers but those found. Nothing else is a proof.
    pub fn is_exact(&self) -> bool {
        self.exact && !self.sampled
    }

    /// This graph's number for a state of another.
    pub fn import<Other>(&mut self, other: &Graph<Other>, state: u32) -> u32 {
        if state == OFF { OFF } else { self.states.insert(&other.states[state]).0 }
    }

    /// The answers of a settled state to all inputs that it offers and enables, sorted by input.
    pub fn expand(&mut self, state: u32) -> &[Edge] {
        if slot(&mut self.known, state).edges.is_none() {
            let start = self.add_edges(state);
            self.edges[start..].sort_by_key(|edge| edge.input);
            self.known[state as usize].edges = Some(Span::since(start, &self.edges));
            self.extend_footprint(state);
        }
        self.edges(state)
    }

    /// Returns the index of the first.
    fn add_edges(&mut self, state: u32) -> usize {
        if self.is_plain() && state != OFF {
            self.load(state);
            if self.scratch.are_plain() {
                let start = self.edges.len();
                self.work += self.scratch.work(&self.states[state]);
                self.touched.push(state);
                self.edges.extend(self.scratch.iter().map(|(made, next)| {
                    let end = End::Settled(self.states.insert(next).0);
                    Edge { input: made.action, outputs: SILENCE, end }
                }));
                return start;
            }
        }
        let (edges, refused) =
            if state == OFF { (self.boot(), Vec::new()) } else { self.answer_inputs(state) };
        self.known[state as usize].refused = Span::append(&mut self.lists, refused);
        self.edges.extend(&edges);
        self.edges.len() - edges.len()
    }

    /// Whether each move is a step, and all are found at once.
    fn is_plain(&self) -> bool {
        self.frame.passive && self.frame.open_inputs.is_empty()
    }

    fn extend_footprint(&mut self, state: u32) {
        let footprint = &mut self.known[state as usize].footprint;
        self.touched.extend(footprint.of(&self.lists));
        self.touched.sort_unstable();
        self.touched.dedup();
        if self.touched.len() > footprint.of(&self.lists).len() {
            *footprint = Span::append(&mut self.lists, self.touched.iter().copied());
        }
        self.touched.clear();
    }

    pub fn is_expanded(&self, state: u32) -> bool {
        self.known.get(state as usize).is_some_and(|known| known.edges.is_some())
    }

    /// What [`Self::expand`] found, or nothing if it has not been called.
    pub fn edges(&self, state: u32) -> &[Edge] {
        let span = self.known.get(state as usize).and_then(|known| known.edges);
        span.unwrap_or_default().of(&self.edges)
    }

    /// The inputs that an expanded state offers but does not enable, sorted.
    pub fn refused(&self, state: u32) -> &[u32] {
        self.known[state as usize].refused.of(&self.lists)
    }

    /// The inputs that an expanded state enables or refuses, as another alphabet labels them.
    pub fn inputs_in(&self, alphabet: &mut Alphabet, state: u32) -> impl Iterator<Item = u32> {
        let inputs = self.edges(state).iter().map(|edge| &edge.input).chain(self.refused(state));
        inputs.map(|&input| alphabet.import(&self.alphabet, input))
    }

    /// The answers of a settled state to any input, offered or not. None if it is not enabled.
    pub fn enabled(&mut self, state: u32, input: u32) -> &[Edge] {
        if state == OFF || self.is_plain() {
            self.expand(state);
        }
        let offered = |graph: &Self| {
            !has_arguments(input)
                || !with_key(graph.edges(state), input, |edge| edge.input).is_empty()
                || graph.refused(state).binary_search(&input).is_ok()
        };
        if self.is_expanded(state) && offered(self) {
            return with_key(self.edges(state), input, |edge| edge.input);
        }
        if !self.asked.contains_key(&(state, input)) {
            let ready = self.ready(state);
            let edges = self.answer_input(&ready, input);
            self.asked.insert((state, input), Span::append(&mut self.edges, edges));
            self.extend_footprint(state);
        }
        self.asked[&(state, input)].of(&self.edges)
    }

    /// Like [`Self::enabled`], but an input that is not enabled is ignored.
    pub fn answers(&mut self, state: u32, input: u32) -> Vec<Edge> {
        match self.enabled(state, input) {
            [] => vec![Edge { input, outputs: SILENCE, end: End::Settled(state) }],
            edges => edges.to_vec(),
        }
    }

    /// The states whose moves have decided the answers of a settled state.
    pub fn footprint(&self, state: u32) -> &[u32] {
        self.known[state as usize].footprint.of(&self.lists)
    }

    pub fn answers_question(&self, state: u32, question: Question) -> bool {
        state != OFF && self.system.answers(&self.states[state], question)
    }

    pub fn usage(&self) -> Usage {
        let lists = size_of_val(&self.known[..])
            + size_of_val(&self.hops[..])
            + size_of_val(&self.edges[..])
            + size_of_val(&self.lists[..])
            + 20 * (self.asked.len() + self.refusals.len() + 8 * self.errors.len());
        let numbered =
            self.states.bytes() + self.outputs.bytes() + self.notes.bytes() + self.alphabet.bytes();
        let states = u64::from(self.states.count() - 1);
        Usage { states, work: self.work, bytes: numbered + 2 * lists as u64 }
    }
}
