//! Looks for a run that an automaton accepts.
//!
//! Each round explores more states, first by breadth and then by depth. Breadth gives short
//! counterexamples and is not lost in an endless system; depth finds those that lie far away.

use mutrig_sdk::{Limit, Result};

use super::cycles::{Cycles, cycles};
use super::graph::Graph;
use super::product::{Arc, Arcs, Debt, Node, visit};
use super::{Automaton, Runs};
use crate::Job;
use crate::collections::Tree;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Only runs count in which no process can move for ever without doing so.
    pub fair: bool,
    /// A run that ends repeats its last state for ever. Otherwise it has no cycle.
    pub stutter: bool,
    /// The limit on states, unless the job has its own.
    pub most_states: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { fair: false, stutter: true, most_states: u64::MAX }
    }
}

#[derive(Debug)]
pub struct Outcome {
    /// Those of the system, whatever the automaton's.
    pub states: u64,
    pub edges: u64,
    /// There is a counterexample, or it is proved that there is none.
    pub complete: bool,
    pub limit: Option<Limit>,
    pub counterexample: Option<Counterexample>,
}

#[derive(Debug)]
pub struct Counterexample {
    /// The initial state, and the state after each step.
    pub states: Vec<Vec<u8>>,
    pub labels: Vec<u32>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The run is bad, however it goes on.
    Broken,
    /// The last state is one that [`super::Steps::fail`]ed.
    Failed,
    /// The steps from this index on repeat for ever. If there are none, the run ends.
    Cycle(usize),
}

const FIRST_ROUND: u64 = 1 << 13;
const GROWTH: u64 = 8;

pub fn search(
    runs: &mut dyn Runs,
    automaton: &Automaton,
    options: Options,
    job: &Job,
) -> Result<Outcome> {
    let graph = &mut Graph::new(runs, automaton, options, job)?;
    let (mut known, mut allowance) = (Cycles::default(), FIRST_ROUND);
    let counterexample = loop {
        graph.allowance = allowance;
        if let Some(counterexample) = nearest(graph, &known)? {
            break Some(counterexample);
        }
        (graph.allowance, graph.cut) = (allowance, false);
        known = cycles(graph)?;
        if !known.found {
            if !graph.cut || graph.limit.is_some() {
                break None;
            }
            allowance = allowance.saturating_mul(GROWTH);
        }
    };
    let limit = graph.limit.filter(|_| counterexample.is_none());
    let stepping = graph.states.iter().filter(|state| !state.ends);
    Ok(Outcome {
        states: graph.states.len() as u64,
        edges: stepping.map(|state| state.edges.len() as u64).sum(),
        complete: counterexample.is_some() || (limit.is_none() && !graph.partial),
        limit,
        counterexample,
    })
}

/// The run by the shortest way to a node that is bad in itself, or lies on a known cycle.
fn nearest(graph: &mut Graph, known: &Cycles) -> Result<Option<Counterexample>> {
    let mut tree = Tree::<Node, Arc>::new([Node::default()]);
    while let Some((index, node)) = tree.visit() {
        if !graph.affords(tree.count() as usize)? && !known.found {
            break;
        }
        if let Some(ending) = visit(graph, node)? {
            return Ok(Some(run(graph, &tree.path(index).1, ending)));
        }
        if known.components.contains_key(&node) {
            return Ok(Some(lasso(graph, tree.path(index).1, cycle(graph, known, node))));
        }
        let mut arcs = Arcs::of(node);
        while let Some(arc) = arcs.next(graph) {
            tree.reach(arc.to, Some((index, arc)));
        }
    }
    Ok(None)
}

/// A bad cycle through the node. It goes to the nearest arc that pays anything, until all is paid.
fn cycle(graph: &Graph, known: &Cycles, start: Node) -> Vec<Arc> {
    let (mut cycle, mut at, mut debt) = (Vec::new(), start, Debt::at(graph, start));
    while !debt.is_paid() || at != start {
        let helps = |arc: Arc| {
            let mut less = debt.clone();
            less.pay(graph, arc);
            less != debt || (debt.is_paid() && arc.to == start)
        };
        for arc in way(graph, known, at, helps) {
            debt.pay(graph, arc);
            at = arc.to;
            cycle.push(arc);
        }
    }
    cycle
}

/// The shortest way within a component that ends with a wanted arc.
fn way(graph: &Graph, known: &Cycles, from: Node, wanted: impl Fn(Arc) -> bool) -> Vec<Arc> {
    let component = known.components.get(&from);
    let mut tree = Tree::<Node, Arc>::new([from]);
    loop {
        let (index, node) = tree.visit().expect("the component is connected, and pays every debt");
        let mut arcs = Arcs::of(node);
        while let Some(arc) = arcs.next(graph) {
            if known.components.get(&arc.to) != component {
                continue;
            }
            if wanted(arc) {
                return [tree.path(index).1, vec![arc]].concat();
            }
            tree.reach(arc.to, Some((index, arc)));
        }
    }
}

/// The automaton may need several turns of a loop to settle, which the reader does not.
fn lasso(graph: &Graph, mut prefix: Vec<Arc>, mut cycle: Vec<Arc>) -> Counterexample {
    let repeats = |period: usize| {
        (0..cycle.len()).all(|at| cycle[at].edge == cycle[(at + period) % cycle.len()].edge)
    };
    cycle.truncate((1..cycle.len()).find(|&period| repeats(period)).unwrap_or(cycle.len()));
    while prefix.pop_if(|arc| arc.edge == cycle[cycle.len() - 1].edge).is_some() {
        cycle.rotate_right(1);
    }
    let start = prefix.len();
    run(graph, &[prefix, cycle].concat(), Ending::Cycle(start))
}

fn run(graph: &Graph, arcs: &[Arc], ending: Ending) -> Counterexample {
    let steps = arcs.iter().filter(|arc| !graph.states[arc.from.state as usize].ends);
    let edges = steps.map(|arc| graph.edges[arc.edge as usize]);
    let states = std::iter::once(0).chain(edges.clone().map(|edge| edge.to));
    Counterexample {
        states: states.map(|state| graph.bytes[state].to_vec()).collect(),
        labels: edges.map(|edge| edge.label).collect(),
        ending,
    }
}
