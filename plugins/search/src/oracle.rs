//! Says what a correct target may show at each step.

use mutrig_sdk::{Error, Event, Oracle, Reaction, Result, StateId, Value};

use crate::collections::{Interner, sorted_set};
use crate::steps::{BOOT, Graph, OFF};
use crate::{Model, Question};

pub fn oracle(model: impl Model + Send + 'static) -> Box<dyn Oracle> {
    Box::new(Steps { model, states: Interner::default() })
}

/// Keeps only the states that it has handed out, since its caller remembers the answers.
struct Steps<M> {
    model: M,
    states: Interner<u8>,
}

impl<M: Model> Steps<M> {
    fn reactions(&mut self, from: Option<StateId>, input: &Event) -> Result<Vec<Reaction>> {
        let (mut graph, state) = graph_at(&self.model, &self.states, from)?;
        let edges = graph.enabled_given(state, input)?.into_iter();
        let ends = sorted_set(edges.filter_map(|edge| Some((edge.outputs, edge.settled()?))));
        let react = |(outputs, end)| Reaction {
            observation: graph.observation(outputs, end),
            state: StateId(self.states.insert(&graph.states[end]).0),
        };
        Ok(ends.into_iter().map(react).collect())
    }
}

/// A new graph, and in it this state or else the one before the boot.
fn graph_at<'a, M: Model>(
    model: &'a M,
    states: &Interner<u8>,
    from: Option<StateId>,
) -> Result<(Graph<'a, M>, u32)> {
    let mut graph = Graph::of(model);
    let state = match from {
        None => OFF,
        Some(StateId(id)) if id < states.count() => graph.states.insert(&states[id]).0,
        Some(StateId(id)) => return Err(Error::Protocol(format!("the oracle has no state {id}"))),
    };
    Ok((graph, state))
}

impl<M: Model + Send> Oracle for Steps<M> {
    fn boot(&mut self) -> Result<Vec<Reaction>> {
        self.reactions(None, &Event::plain(BOOT))
    }

    fn react(&mut self, state: StateId, input: &Event) -> Result<Vec<Reaction>> {
        self.reactions(Some(state), input)
    }

    fn inputs(&mut self, state: StateId) -> Result<Vec<Event>> {
        let (mut graph, state) = graph_at(&self.model, &self.states, Some(state))?;
        let edges = graph.expand_original(state)?.chunk_by(|one, other| one.input == other.input);
        let safe = edges.filter(|edges| edges.iter().all(|edge| edge.settled().is_some()));
        let inputs: Vec<u32> = safe.map(|edges| edges[0].input).collect();
        Ok(graph.alphabet.events(&inputs))
    }

    fn faults_shown(&mut self, values: &[Value]) -> Result<Vec<Option<bool>>> {
        let shown = |question| self.model.shown(values, question);
        Ok(Question::of_faults(self.model.scenario()).into_iter().map(shown).collect())
    }

    fn fault_reads(&self, fault: u32) -> Result<Vec<u32>> {
        Ok(self.model.reads(fault))
    }
}
