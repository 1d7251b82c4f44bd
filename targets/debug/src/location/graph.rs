//! The flow of control in one function.

use std::collections::{BTreeMap, BTreeSet};

use super::instruction::{Flow, decode};
use crate::firmware::{Firmware, Instance};

pub type Addresses = BTreeSet<u64>;

pub struct Graph {
    pub entry: u64,
    nodes: BTreeMap<u64, Node>,
    /// What nothing falls into, and so where a jump through a table may land.
    landings: Vec<u64>,
}

struct Node {
    flow: Flow,
    next: Option<u64>,
    is_predicated: bool,
}

/// The result of following every path as far as the first stop on it.
#[derive(Default)]
pub struct Walk {
    pub stops: Addresses,
    pub passed: Addresses,
    /// Whether a path left the function.
    pub returns: bool,
    pub calls: bool,
}

impl Graph {
    pub fn new(firmware: &Firmware, function: &Instance) -> Self {
        let Firmware { layout, .. } = firmware;
        let mut graph = Self { entry: function.start(), nodes: BTreeMap::new(), landings: vec![] };
        for range in &function.ranges {
            let (mut address, mut predicated, mut is_landing) = (range.start, 0u32, true);
            while address < range.end && !firmware.bytes_at(address).is_empty() {
                if layout.is_inline_data(address) {
                    (address, is_landing) = (address + 2, true);
                    continue;
                }
                let (length, flow) =
                    decode(firmware.architecture(), firmware.bytes_at(address), address);
                let is_switch = |to| layout.function_at(to).is_some_and(|it| it.is_switch_helper());
                let flow = match flow {
                    Flow::Call(Some(to)) if is_switch(to) => Flow::Computed,
                    // ARMv6-M has no other long jump.
                    Flow::Call(Some(to)) if to != graph.entry && function.contains(to) => {
                        Flow::Jump(to)
                    }
                    flow => flow,
                };
                let ends = matches!(flow, Flow::Jump(_) | Flow::Computed | Flow::Return);
                let next = address.checked_add(length).filter(|_| !ends || predicated > 0);
                graph.nodes.insert(address, Node { flow, next, is_predicated: predicated > 0 });
                graph.landings.extend(is_landing.then_some(address));
                predicated = match flow {
                    Flow::Predicate(count) => count,
                    _ => predicated.saturating_sub(1),
                };
                (address, is_landing) = (address.saturating_add(length), next.is_none());
            }
        }
        let jumped_to: Addresses = graph.nodes.values().filter_map(Node::target).collect();
        graph.landings.retain(|landing| *landing != graph.entry && !jumped_to.contains(landing));
        graph
    }

    pub fn has_instruction(&self, address: u64) -> bool {
        self.nodes.contains_key(&address)
    }

    /// Whether the core arrives at the instruction even when it does not carry it out.
    pub fn is_predicated(&self, address: u64) -> bool {
        self.nodes.get(&address).is_some_and(|node| node.is_predicated)
    }

    pub fn follows_call(&self, address: u64) -> bool {
        let before = self.nodes.range(..address).next_back().map(|(_, node)| node);
        before.is_some_and(|node| matches!(node.flow, Flow::Call(_)) && node.next == Some(address))
    }

    pub fn successors(&self, address: u64) -> impl Iterator<Item = u64> {
        let node = self.nodes.get(&address);
        let is_computed = node.is_some_and(|node| node.flow == Flow::Computed);
        let landings = if is_computed { &self.landings[..] } else { &[] };
        let direct = node.into_iter().flat_map(|node| node.next.into_iter().chain(node.target()));
        direct.chain(landings.iter().copied())
    }

    /// The instructions from this one on that always run together.
    pub fn straight_from(&self, address: u64) -> impl Iterator<Item = u64> {
        let next = |address: &u64| self.nodes.get(address).filter(|it| it.flow == Flow::Next)?.next;
        std::iter::successors(Some(address), next)
    }

    pub fn walk(&self, starts: impl IntoIterator<Item = u64>, stop: impl Fn(u64) -> bool) -> Walk {
        let (mut walk, mut open) = (Walk::default(), Vec::from_iter(starts));
        while let Some(address) = open.pop() {
            let Some(node) = self.nodes.get(&address) else { continue };
            if stop(address) {
                walk.stops.insert(address);
            } else if walk.passed.insert(address) {
                walk.calls |= matches!(node.flow, Flow::Call(_));
                walk.returns |= node.flow == Flow::Return
                    || node.flow == Flow::Computed && self.landings.is_empty()
                    || node.target().is_some_and(|target| !self.has_instruction(target));
                open.extend(self.successors(address));
            }
        }
        walk
    }

    /// Like [`Graph::walk`], but does not stop before the first instruction.
    pub fn walk_from(&self, start: u64, stop: impl Fn(u64) -> bool) -> Walk {
        let mut walk = self.walk([start], |address| address != start && stop(address));
        let comes_back = |&address: &u64| self.successors(address).any(|next| next == start);
        if stop(start) && walk.passed.iter().any(comes_back) {
            walk.stops.insert(start);
        }
        walk
    }
}

impl Node {
    fn target(&self) -> Option<u64> {
        match self.flow {
            Flow::Jump(target) | Flow::Branch(target) => Some(target),
            _ => None,
        }
    }
}
