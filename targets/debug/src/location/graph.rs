//! The flow of control in one function.

use std::collections::{BTreeMap, BTreeSet};

use super::access::{Access, access};
use super::instruction::{Flow, decode, is_padding};
use super::tables;
use crate::firmware::{Firmware, Instance};

pub type Addresses = BTreeSet<u64>;

pub struct Graph {
    pub entry: u64,
    nodes: BTreeMap<u64, Node>,
    jumped_to: Addresses,
}

struct Node {
    flow: Flow,
    access: Option<Access>,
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
                    Node {
                        flow,
                        access: access(firmware.architecture(), firmware.bytes_at(address)),
                        next,
                        is_predicated: predicated > 0,
                        cases: Vec::new(),
                    },
                );
                let pads = is_landing
                    && firmware.lines.at(address).is_none_or(|row| row.address != address)
                    && is_padding(firmware.architecture(), firmware.bytes_at(address));
                landings.extend((is_landing && !pads).then_some(address));
                predicated = match flow {
                    Flow::Predicate(count) => count,
                    _ => predicated.saturating_sub(1),
                };
                (address, is_landing) = (address.saturating_add(length), next.is_none() || pads);
            }
        }
        let jumped_to: Addresses = nodes.values().filter_map(Node::target).collect();
        landings.retain(|landing| *landing != entry && !jumped_to.contains(landing));
        let mut graph = Self { entry, nodes, jumped_to };
        graph.read_tables(firmware, &mut landings);
        graph.add_cases(firmware, &landings, firmware.has_markers(function));
        graph
    }

    /// Leaves in `landings` the cases whose `switch` is not known.
    fn read_tables(&mut self, firmware: &Firmware, landings: &mut Vec<u64>) {
        let instructions: Addresses =
            self.nodes.keys().copied().filter(|&it| it != self.entry).collect();
        let mut has_others = false;
        for (&switch, node) in self.nodes.iter_mut().filter(|(_, it)| it.flow == Flow::Computed) {
            node.cases = tables::inline_cases(firmware, switch).unwrap_or_default();
            node.cases.retain(|it| instructions.contains(it));
            self.jumped_to.extend(&node.cases);
            has_others |= node.cases.is_empty();
        }
        landings.retain(|it| !self.jumped_to.contains(it));
        if has_others {
            // Only its table shows a case that other code falls into.
            let mut listed =
                tables::word_cases(firmware, |it| instructions.contains(&it), landings);
            listed.retain(|&it| self.jumped_to.insert(it) && !landings.contains(&it));
            landings.append(&mut listed);
        }
    }

    /// Each landing is taken for a case of each `switch` in the
    /// innermost instance around it that has any. GCC lets inlined copies share their cases.
    fn add_cases(&mut self, firmware: &Firmware, landings: &[u64], shares_cases: bool) {
        let identity =
            |it: &Instance| if shares_cases { firmware.index.origin(it.die) } else { it.die };
        let instances = |address| firmware.index.instances_at(address).into_iter().map(identity);
        let has_line = |it: &u64| firmware.lines.at(*it).is_some_and(|row| row.line.number != 0);
        let owner = |switch| {
            instances(self.nodes.range(..=switch).map(|(at, _)| *at).rfind(has_line)?).next_back()
        };
        let switches =
            self.nodes.iter().filter(|(_, it)| it.flow == Flow::Computed && it.cases.is_empty());
        let switches: Vec<_> = switches.map(|(&switch, _)| (switch, owner(switch))).collect();
        for &landing in landings.iter().filter(|_| !switches.is_empty()) {
            let around = firmware.index.instances_at(landing).into_iter();
            let mut around = around.filter(|it| it.start() != landing).map(identity);
            let owner = around.rfind(|die| switches.iter().any(|it| it.1 == Some(*die)));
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

    pub fn is_call(&self, address: u64) -> bool {
        self.nodes.get(&address).is_some_and(|node| matches!(node.flow, Flow::Call(_)))
    }

    pub fn access(&self, address: u64) -> Option<Access> {
        self.nodes.get(&address)?.access
    }

    /// Whether it is a call or a store.
    pub fn is_effect(&self, address: u64) -> bool {
        self.is_call(address) || self.access(address) == Some(Access::Store)
    }

    pub fn is_branch(&self, address: u64) -> bool {
        self.successors(address).nth(1).is_some()
    }

    /// Whether every jump to an instruction comes after the one that falls into it has run.
    pub fn is_loop_head(&self, address: u64) -> bool {
        self.block_before(address).next().is_some_and(|before| self.dominates(before, address))
    }

    /// Whether every path to an instruction passes another.
    pub fn dominates(&self, other: u64, address: u64) -> bool {
        !self.walk([self.entry], |it| it == other).passed.contains(&address)
    }

    /// The first of the instructions that always run together with this one.
    pub fn block_start(&self, address: u64) -> u64 {
        let before = self.block_before(address).filter(|_| !self.is_jumped_to(address));
        before.last().unwrap_or(address)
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

    /// The direct calls with their targets, and the stores.
    pub fn effects(&self) -> impl Iterator<Item = (u64, Option<u64>)> {
        let stores = self.nodes.iter().filter(|(_, node)| node.access == Some(Access::Store));
        let calls = self.direct_calls().map(|(address, target)| (address, Some(target)));
        calls.chain(stores.map(|(&address, _)| (address, None)))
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

    /// The rest of the block from this instruction on, calls included.
    pub fn block_from(&self, address: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(address), |address| {
            let node = self.nodes.get(address).filter(|it| it.target().is_none())?;
            node.next.filter(|&next| !self.is_jumped_to(next))
        })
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

    /// Whether a path leads from an instruction back to it, over such others as are `within`.
    pub fn comes_back(&self, start: u64, within: impl Fn(u64) -> bool) -> bool {
        self.walk_from(start, |it| it == start || !within(it)).stops.contains(&start)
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
