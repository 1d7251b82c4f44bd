//! The arcs that have been seen, and the shortest way along them to each node.

use std::collections::VecDeque;

use mutrig_sdk::Result;

use super::Terrain;
use super::features::Features;
use crate::Usage;
use crate::collections::{Span, slot};
use crate::steps::OFF;

/// An input, and the node at its other end.
pub type Arc = (u32, u32);

#[derive(Clone, Copy)]
struct Node {
    /// The length of the shortest known way, the boot included.
    depth: u32,
    /// The last arc of that way, backwards.
    back: Arc,
    gap: u64,
    arcs: Option<Span>,
}

pub struct Map<T> {
    pub terrain: T,
    /// The nodes that showed something new, in the order of their discovery.
    pub landmarks: Vec<u32>,
    pub goals: Vec<u32>,
    /// The node with the least gap, and of those the one with the shortest way.
    pub lead: u32,
    pub features: Features,
    pub work: u64,
    nodes: Vec<Option<Node>>,
    arcs: Vec<Arc>,
    /// Has each node that is not expanded, once more whenever its way gets shorter.
    frontier: Vec<u32>,
}

impl<T: Terrain> Map<T> {
    pub fn new(terrain: T) -> Self {
        let off = Node { depth: 0, back: (0, OFF), gap: u64::MAX, arcs: None };
        let (goals, features, arcs) = Default::default();
        let (landmarks, nodes) = (vec![OFF], vec![Some(off)]);
        Self {
            terrain,
            landmarks,
            goals,
            lead: OFF,
            features,
            work: 0,
            nodes,
            arcs,
            frontier: vec![OFF],
        }
    }

    fn node(&self, node: u32) -> Node {
        self.nodes[node as usize].expect("the node was met")
    }

    pub fn depth(&self, node: u32) -> u32 {
        self.node(node).depth
    }

    pub fn gap(&self, node: u32) -> u64 {
        self.node(node).gap
    }

    /// Lower is better.
    pub fn rank(&self, node: u32) -> (u64, u32) {
        (self.gap(node), self.depth(node))
    }

    pub fn is_expanded(&self, node: u32) -> bool {
        self.node(node).arcs.is_some()
    }

    /// Any node with a way shorter than `depth` whose arcs have not been seen, if one is left.
    pub fn unexplored(&mut self, depth: u32, random: &mut fastrand::Rng) -> Option<u32> {
        loop {
            let index = random.choice(0..self.frontier.len())?;
            let node = self.frontier[index];
            if !self.is_expanded(node) && self.gap(node) > 0 && self.depth(node) < depth {
                return Some(node);
            }
            self.frontier.swap_remove(index);
        }
    }

    /// Of ways that are equally good, the one last taken is kept, so that they keep changing.
    pub fn take(&mut self, from: u32, (input, to): Arc) {
        let known = self.node(to);
        if self.depth(from) + 1 == known.depth {
            self.nodes[to as usize] = Some(Node { back: (input, from), ..known });
        }
        if self.rank(to) == self.rank(self.lead) {
            self.lead = to;
        }
    }

    /// The arcs that leave the node. None leaves a goal.
    pub fn arcs(&self, node: u32) -> &[Arc] {
        self.node(node).arcs.unwrap_or_default().of(&self.arcs)
    }

    pub fn expand(&mut self, node: u32) -> Result<()> {
        let known = self.node(node);
        self.work += 1;
        if known.arcs.is_some() || known.gap == 0 {
            return Ok(());
        }
        let start = self.arcs.len();
        self.terrain.successors(node, &mut self.arcs)?;
        let arcs = Some(Span::since(start, &self.arcs));
        self.nodes[node as usize] = Some(Node { arcs, ..known });
        (start..self.arcs.len()).for_each(|index| self.meet(self.arcs[index].1));
        self.shorten_ways_from(node);
        Ok(())
    }

    fn meet(&mut self, node: u32) {
        let place = slot(&mut self.nodes, node);
        if place.is_some() {
            return;
        }
        let (state, gap) = (self.terrain.state(node), self.terrain.gap(node));
        *place = Some(Node { depth: u32::MAX, back: (0, OFF), gap, arcs: None });
        self.work += 2 + state.len() as u64 / 16;
        if gap == 0 {
            self.goals.push(node);
        } else if self.features.admit(state, gap) {
            self.landmarks.push(node);
        }
    }

    fn shorten_ways_from(&mut self, node: u32) {
        let mut queue = VecDeque::from([node]);
        while let Some(from) = queue.pop_front() {
            let Node { depth, arcs, .. } = self.node(from);
            for &(input, to) in arcs.unwrap_or_default().of(&self.arcs) {
                let known = self.node(to);
                if depth + 1 < known.depth {
                    let node = Node { depth: depth + 1, back: (input, from), ..known };
                    self.nodes[to as usize] = Some(node);
                    match node.arcs {
                        Some(_) => queue.push_back(to),
                        None => self.frontier.push(to),
                    }
                    if self.rank(to) < self.rank(self.lead) {
                        self.lead = to;
                    }
                }
            }
            self.work += 1;
        }
    }

    /// The shortest known way to the node: each input, with the node that it is sent in.
    pub fn way(&self, node: u32) -> Vec<Arc> {
        let back = |node| (node != OFF).then(|| self.node(node).back);
        let mut way = Vec::from_iter(std::iter::successors(back(node), |&(_, from)| back(from)));
        way.reverse();
        way
    }

    pub fn usage(&self) -> Usage {
        let bytes = 2 * (size_of_val(&self.nodes[..]) + size_of_val(&self.arcs[..])) as u64;
        self.terrain.usage() + Usage { states: 0, work: self.work, bytes }
    }
}
