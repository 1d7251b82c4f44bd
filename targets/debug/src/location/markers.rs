//! Puts GCC's statement markers where their statements begin.
//!
//! Markers keep the order of the source, but the scheduler lets instructions overtake them. One that
//! so ends up last in its block has the address of the next block, which other paths may join.

use super::graph::Graph;
use crate::firmware::{Firmware, Instance, Line, Row};

/// Corrects the rows of a function. Gives the markers that other paths still pass.
pub fn realign(
    firmware: &Firmware,
    code: &[Instance],
    graph: &Graph,
    rows: &mut Vec<Row>,
) -> Vec<Row> {
    let (list, mut others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.is_statement);
    let (markers, mut strays) = (Markers { firmware, code, graph, list }, Vec::new());
    let markers = Markers { list: markers.taken_back(&mut strays), ..markers };
    let mut placed = Vec::new();
    for (index, &marker) in markers.list.iter().enumerate() {
        let address = if !graph.is_jumped_to(marker.address) {
            markers.first_effect(index)
        } else if !markers.beside(index).any(|it| markers.has_slipped(it)) {
            None
        } else if let Some(effect) = markers.first_effect(index) {
            Some(effect)
        } else if markers.is_repeated(index) {
            continue;
        } else if markers.is_shared(index) {
            None
        } else {
            let last = graph.block_before(marker.address).next().filter(|&it| !graph.is_call(it));
            strays.extend(last.is_none().then_some(marker));
            last
        };
        placed.push(Row { address: address.unwrap_or(marker.address), ..marker });
    }
    placed.append(&mut others);
    placed.sort_by_key(|row| row.address);
    *rows = placed;
    strays
}

pub struct Markers<'a> {
    pub firmware: &'a Firmware,
    pub code: &'a [Instance],
    pub graph: &'a Graph,
    /// By address.
    pub list: Vec<Row>,
}

impl Markers<'_> {
    /// This one, and those that follow it at its address.
    fn beside(&self, index: usize) -> impl Iterator<Item = usize> {
        let address = self.list[index].address;
        (index..self.list.len()).take_while(move |&it| self.list[it].address == address)
    }

    /// Whether a line calls a function that is inlined.
    pub fn inlines(&self, line: Line) -> bool {
        self.code.iter().any(|it| self.firmware.call_line(it) == Some(line))
    }

    pub fn line_at(&self, address: u64) -> Option<Line> {
        self.firmware.lines.at(address).map(|row| row.line)
    }

    /// The calls and stores in the block before a marker, nearest first.
    fn effects_before(&self, index: usize) -> impl Iterator<Item = u64> {
        self.graph.block_before(self.list[index].address).filter(|&it| self.graph.is_effect(it))
    }

    /// Whether a call or a store of a marker's line follows it in its block.
    pub fn has_effect(&self, index: usize) -> bool {
        let Row { address, line, .. } = self.list[index];
        self.graph
            .block_from(address)
            .any(|it| self.graph.is_effect(it) && self.line_at(it) == Some(line))
    }

    /// Otherwise, the first of them before it that has no marker.
    pub fn overtaker(&self, index: usize) -> Option<u64> {
        let is_own = |&it: &u64| self.line_at(it) == Some(self.list[index].line);
        let early =
            self.effects_before(index).filter(is_own).filter(|&it| !self.has_begun(it, index));
        early.last().filter(|_| !self.has_effect(index))
    }

    /// Whether an instruction's line has begun in its block, with a marker before this one.
    fn has_begun(&self, instruction: u64, index: usize) -> bool {
        let (start, line) = (self.graph.block_start(instruction), self.line_at(instruction));
        let mut earlier = self.list[..index].iter().rev().take_while(|it| it.address >= start);
        earlier.any(|it| Some(it.line) == line)
    }

    /// The first call or store that has overtaken a marker, of its statement or of a later one.
    fn first_effect(&self, index: usize) -> Option<u64> {
        let address = self.list[index].address;
        let is_in_block = |it: &Row| {
            it.address == address
                || !self.graph.is_jumped_to(address)
                    && self.graph.block_before(it.address).any(|it| it == address)
        };
        let is_early = |&effect: &u64| {
            let mut later = (index..self.list.len()).take_while(|&it| is_in_block(&self.list[it]));
            let owner = later.find(|&it| Some(self.list[it].line) == self.line_at(effect));
            // No call overtakes a store or a call, so one that seems to has the wrong line.
            let may_pass = |it| !self.graph.is_call(effect) || !self.has_effect(it);
            !self.has_begun(effect, index) && owner.is_some_and(|it| (index..it).all(may_pass))
        };
        self.effects_before(index).take_while(is_early).last()
    }

    /// Whether a marker at a join belongs only to the path that falls into it.
    fn has_slipped(&self, index: usize) -> bool {
        let Row { address, line, .. } = self.list[index];
        let is_own = |it: &u64| self.line_at(*it) == Some(line);
        let is_early = |it: u64| is_own(&it) && !self.has_begun(it, index);
        let lies_before = || {
            self.graph.block_before(address).any(is_early)
                && self.beside(index).any(|it| self.list[it].line != line)
                && !self.graph.straight_from(address).any(|it| is_own(&it))
                && !self.inlines(line)
                // What stands before a loop may have been hoisted out of it.
                && !self.graph.is_loop_head(address)
        };
        self.is_repeated(index)
            || self.beside(index).skip(1).any(|it| self.is_shared(it)) && !self.is_shared(index)
            || self.overtaker(index).is_some()
            || lies_before()
    }

    /// Code that two paths share may have the markers of both.
    fn is_repeated(&self, index: usize) -> bool {
        let is_same = |it: &usize| is_same(&self.list[*it], &self.list[index]);
        self.beside(index).skip_while(is_same).any(|it| is_same(&it))
    }

    /// Whether a jump to a marker has the same one, since the code after both was merged.
    fn is_shared(&self, index: usize) -> bool {
        let marker = &self.list[index];
        let leads_here = |it: &Row| self.graph.jump_target(it.address) == Some(marker.address);
        self.list.iter().any(|it| is_same(it, marker) && leads_here(it))
    }
}

fn is_same(one: &Row, other: &Row) -> bool {
    (one.line, one.column) == (other.line, other.column)
}
