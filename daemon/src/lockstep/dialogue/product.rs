//! The states of a model and its program together, as far as they are explored.

use std::collections::VecDeque;

use hashbrown::HashMap;
use mutrig_sdk::{Event, Result, Stage, StateId};
use mutrig_search::ltl::{Runs, Steps};

use crate::lockstep::map::Place;

#[derive(Default)]
pub struct Product {
    pub nodes: Vec<Node>,
    index: HashMap<(StateId, Place), usize>,
    /// Nodes before this one have been asked for their offers.
    pub expanded: usize,
}

pub struct Node {
    pub stage: Stage,
    pub place: Place,
    pub edges: Vec<(Event, usize)>,
    /// Its offers that the program has yet to answer.
    pub unanswered: usize,
}

impl Product {
    pub fn node(&mut self, stage: Stage, place: Place) -> usize {
        *self.index.entry((stage.state, place)).or_insert_with(|| {
            self.nodes.push(Node { stage, place, edges: Vec::new(), unanswered: 0 });
            self.nodes.len() - 1
        })
    }

    pub fn link(&mut self, from: usize, event: Event, stage: Stage, place: Place) {
        let to = self.node(stage, place);
        self.nodes[from].edges.push((event, to));
    }

    /// Whether all its edges are known.
    pub fn is_whole(&self, node: usize) -> bool {
        node < self.expanded && self.nodes[node].unanswered == 0
    }

    /// The nearest node that is wanted, and the way there.
    pub fn nearest(&self, is_wanted: impl Fn(usize) -> bool) -> Option<(usize, Vec<Event>)> {
        let (mut queue, mut parents) = (VecDeque::from([0]), vec![None; self.nodes.len()]);
        while let Some(node) = queue.pop_front() {
            if is_wanted(node) {
                let way = std::iter::successors(parents[node], |&(from, _): &(usize, &Event)| {
                    parents[from]
                });
                let mut way = Vec::from_iter(way.map(|(_, event)| event.clone()));
                way.reverse();
                return Some((node, way));
            }
            for (event, to) in &self.nodes[node].edges {
                if *to != 0 && parents[*to].is_none() {
                    parents[*to] = Some((node, event));
                    queue.push_back(*to);
                }
            }
        }
        None
    }
}

/// The node that a state of [`Runs`] stands for. A step's label is the index of its edge.
pub fn node_of(state: &[u8]) -> usize {
    usize::from_le_bytes(state.try_into().expect("a state is the number of a node"))
}

impl Runs for Product {
    fn initial(&mut self) -> Result<Vec<u8>> {
        Ok(0usize.to_le_bytes().into())
    }

    fn steps(&mut self, state: &[u8], steps: &mut Steps) -> Result<()> {
        let node = node_of(state);
        if !self.is_whole(node) {
            steps.give_up();
        }
        for ((_, to), label) in self.nodes[node].edges.iter().zip(0..) {
            steps.push(label, &[], &to.to_le_bytes());
        }
        Ok(())
    }

    fn holds(&mut self, state: &[u8], atom: u32) -> Result<bool> {
        Ok(self.nodes[node_of(state)].stage.holds[atom as usize])
    }
}
