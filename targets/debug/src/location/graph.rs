//! The flow of control in one function.

use std::collections::{BTreeMap, BTreeSet};

use super::instruction::{Flow, decode};
use crate::firmware::{Firmware, Instance};

pub type Addresses = BTreeSet<u64>;

pub struct Graph {
    pub entry: u64,
    nodes: BTreeMap<u64, Node>,
    jumped_to: Addresses,
}

struct Node {
    flow: Flow,
    next: Option<u64>,
    is_predicated: bool,
    /// Where a jump through a table may land.
    cases: Vec<u64>,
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
        let (entry, mut nodes, mut landings) = (function.start(), BTreeMap::new(), Vec::new());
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
                    Flow::Call(Some(to)) if to != entry && function.contains(to) => Flow::Jump(to),
                    flow => flow,
                };
                let ends = matches!(flow, Flow::Jump(_) | Flow::Computed | Flow::Return);
                let next = address.checked_add(length).filter(|_| !ends || predicated > 0);
                nodes.insert(
                    address,
                    Node { flow, next, is_predicated: predicated > 0, cases: Vec::new() },
                );
                landings.extend(is_landing.then_some(address));
                predicated = match flow {
                    Flow::Predicate(count) => count,
                    _ => predicated.saturating_sub(1),
                };
                (address, is_landing) = (address.saturating_add(length), next.is_none());
            }
        }
        let jumped_to: Addresses = nodes.values().filter_map(Node::target).collect();
        landings.retain(|landing| *landing != entry && !jumped_to.contains(landing));
        let mut graph = Self { entry, nodes, jumped_to };
        graph.add_cases(firmware, &landings);
        graph
    }

    /// Tables are not read. What nothing else leads to is taken for a case of each `switch` in the
    /// innermost instance around it that has any.
    fn add_cases(&mut self, firmware: &Firmware, landings: &[u64]) {
        let instances = |address| firmware.index.instances_at(address).into_iter().map(|it| it.die);
        let has_line = |it: &u64| firmware.lines.at(*it).is_some_and(|row| row.line.number != 0);
        let owner = |switch| {
            instances(self.nodes.range(..=switch).map(|(at, _)| *at).rfind(has_line)?).next_back()
        };
        let switches = self.nodes.iter().filter(|(_, node)| node.flow == Flow::Computed);
        let switches: Vec<_> = switches.map(|(&switch, _)| (switch, owner(switch))).collect();
        for &landing in landings.iter().filter(|_| !switches.is_empty()) {
            let owner =
                instances(landing).rfind(|die| switches.iter().any(|it| it.1 == Some(*die)));
            for (switch, _) in switches.iter().filter(|it| owner.is_none() || it.1 == owner) {
                self.nodes.entry(*switch).and_modify(|node| node.cases.push(landing));
            }
        }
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

    pub fn is_jumped_to(&self, address: u64) -> bool {
        self.jumped_to.contains(&address)
    }

    /// Where an unconditional jump at this address goes.
    pub fn jump_target(&self, address: u64) -> Option<u64> {
        self.nodes.get(&address).filter(|node| node.next.is_none())?.target()
    }

    /// Each with its target.
    pub fn direct_calls(&self) -> impl Iterator<Item = (u64, u64)> {
        self.nodes.iter().filter_map(|(&address, node)| match node.flow {
            Flow::Call(target) => Some((address, target?)),
            _ => None,
        })
    }

    /// The instructions that always run together and fall into this one, nearest first.
    pub fn block_before(&self, address: u64) -> impl Iterator<Item = u64> {
        let previous = move |&next: &u64| {
            let (&previous, node) = self.nodes.range(..next).next_back()?;
            let is_straight = node.target().is_none() && node.next == Some(next);
            (is_straight && (next == address || !self.is_jumped_to(next))).then_some(previous)
        };
        std::iter::successors(previous(&address), previous)
    }

    pub fn successors(&self, address: u64) -> impl Iterator<Item = u64> {
        let node = self.nodes.get(&address).into_iter();
        node.flat_map(|it| it.next.into_iter().chain(it.target()).chain(it.cases.iter().copied()))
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
                    || node.flow == Flow::Computed && node.cases.is_empty()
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
