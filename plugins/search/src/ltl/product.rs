//! The system and the automaton, moving together.

use mutrig_sdk::Result;

use super::Ending;
use super::graph::Graph;
use crate::collections::sorted_set;

/// The automaton is about to read the system's state.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Node {
    pub state: u32,
    pub claim: u32,
}

#[derive(Clone, Copy)]
pub struct Arc {
    pub from: Node,
    pub to: Node,
    /// The number of the system's edge.
    pub edge: u32,
    pending: u64,
}

/// How far the arcs of one node have been read.
#[derive(Clone, Copy)]
pub struct Arcs {
    pub from: Node,
    transition: u32,
    edge: u32,
}

impl Arcs {
    pub fn of(from: Node) -> Self {
        Self { from, transition: 0, edge: 0 }
    }

    pub fn next(&mut self, graph: &Graph) -> Option<Arc> {
        let state = &graph.states[self.from.state as usize];
        let transitions = &graph.automaton.states[self.from.claim as usize];
        loop {
            let transition = transitions.get(self.transition as usize)?;
            let edge = state.edges.start + self.edge;
            match transition.to {
                Some(claim) if edge < state.edges.end && transition.reads(state.letter) => {
                    self.edge += 1;
                    let to = Node { state: graph.edges[edge as usize].to, claim };
                    return Some(Arc { from: self.from, to, edge, pending: transition.pending });
                }
                _ => (self.transition, self.edge) = (self.transition + 1, 0),
            }
        }
    }
}

/// Readies a node's arcs, and tells whether a run is bad once it is there.
pub fn visit(graph: &mut Graph, node: Node) -> Result<Option<Ending>> {
    let letter = graph.states[node.state as usize].letter;
    let transitions = &graph.automaton.states[node.claim as usize];
    let mut taken = transitions.iter().filter(|transition| transition.reads(letter));
    if taken.clone().any(|transition| transition.to.is_none()) {
        return Ok(Some(Ending::Broken));
    }
    if taken.next().is_none() {
        return Ok(None);
    }
    graph.expand(node.state)?;
    Ok(graph.states[node.state as usize].failed.then_some(Ending::Failed))
}

/// What every one of some arcs leaves undone. A cycle is a bad run if its debt is paid.
#[derive(Clone, PartialEq, Eq)]
pub struct Debt {
    pending: u64,
    /// The processes that could always move and never did.
    starved: Box<[u32]>,
}

impl Debt {
    /// The debt of a cycle through the node, before any of its arcs is counted.
    pub fn at(graph: &Graph, node: Node) -> Self {
        let starved = if graph.is_fair() { enabled(graph, node).into() } else { Box::default() };
        Self { pending: u64::MAX, starved }
    }

    pub fn pay(&mut self, graph: &Graph, arc: Arc) {
        self.pending &= arc.pending;
        if !self.starved.is_empty() {
            let (enabled, moved) = (enabled(graph, arc.from), graph.processes(arc.edge));
            self.keep(|process| enabled.binary_search(process).is_ok() && !moved.contains(process));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.pending &= other.pending;
        self.keep(|process| other.starved.binary_search(process).is_ok());
    }

    pub fn is_paid(&self) -> bool {
        self.pending == 0 && self.starved.is_empty()
    }

    fn keep(&mut self, starves: impl Fn(&u32) -> bool) {
        if !self.starved.is_empty() {
            self.starved = self.starved.iter().copied().filter(starves).collect();
        }
    }
}

fn enabled(graph: &Graph, node: Node) -> Vec<u32> {
    let edges = graph.states[node.state as usize].edges.clone();
    sorted_set(edges.flat_map(|edge| graph.processes(edge)).copied())
}
