//! Takes back the statement markers that GCC's scheduler has moved up past a branch.
//!
//! Such a marker is passed even when its statement is skipped. Calls and stores stay behind, and
//! show where it belongs.

use super::graph::Addresses;
use super::markers::Markers;
use crate::firmware::{Line, Row};

impl Markers<'_> {
    /// Adds to `strays` those that have left nothing behind.
    pub fn taken_back(&self, strays: &mut Vec<Row>) -> Vec<Row> {
        let mut homes = self.homes();
        // The call and the entry of an inlined function go with its first statement.
        for index in (1..homes.len()).rev() {
            let (before, marker) = (self.list[index - 1], self.list[index]);
            if before.address == marker.address && self.leads_inline(before.line) {
                homes[index - 1] = homes[index].clone();
            }
        }
        let (mut kept, mut moved) = (Vec::new(), Vec::new());
        for (&marker, home) in self.list.iter().zip(homes) {
            match home {
                Some(home) if !home.is_empty() => {
                    moved.extend(home.into_iter().map(|address| Row { address, ..marker }))
                }
                home => {
                    strays.extend(home.map(|_| marker));
                    kept.push(marker);
                }
            }
        }
        kept.append(&mut moved);
        kept.sort_by_key(|row| row.address);
        kept
    }

    /// A marker that follows an unmarked effect of its line is that one's, unless another marker
    /// comes back to the effect and it has a home itself, as in an unrolled loop.
    fn homes(&self) -> Vec<Option<Addresses>> {
        let indices = 0..self.list.len();
        let mut open: Vec<_> = indices.map(|it| (it, self.overtaker(it), self.home(it))).collect();
        let taken: Addresses =
            open.iter().filter(|it| it.2.is_none()).filter_map(|it| it.1).collect();
        open.retain(|it| it.2.is_some());
        let (mut homes, mut marked) = (vec![None; self.list.len()], Addresses::new());
        while let Some(next) = open.iter().position(|it| it.1.is_none_or(|it| marked.contains(&it)))
        {
            let (index, _, home) = open.remove(next);
            homes[index] =
                home.filter(|it| it.is_empty() || !it.is_subset(&taken)).map(|it| &it - &taken);
            marked.extend(homes[index].iter().flatten());
        }
        homes
    }

    /// Where a marker belongs, if that is past the branch that ends its block.
    fn home(&self, index: usize) -> Option<Addresses> {
        let (Self { graph, list, .. }, Row { address, line, .. }) = (self, self.list[index]);
        let branch = graph.block_from(address).last().filter(|&it| graph.is_branch(it))?;
        let is_own = |it: u64| self.line_at(it) == Some(line);
        let condition = self.statement_at(branch)?;
        if condition == line || self.has_effect(index) || self.leads_inline(line) {
            return None;
        }

        // Unlike a call, a store or a load may have sunk instead, away from a marker that is right.
        let mut later = list[index..].iter().take_while(|it| it.address <= branch);
        let follows = later.all(|it| it.line != condition) && !self.inlines(condition);
        let is_anchor = |it| {
            let is_exposed = || follows || self.is_guarded(line, condition, branch, it);
            is_own(it)
                && (graph.is_call(it)
                    || (graph.access(it).is_some() || graph.is_branch(it)) && is_exposed())
        };
        let marked: Addresses =
            list.iter().filter(|it| it.line == line).map(|it| it.address).collect();
        let walk = graph.walk(graph.successors(branch), |it| marked.contains(&it) || is_anchor(it));
        let (home, start) = (&walk.stops - &marked, graph.block_start(address));
        let has_nothing = follows
            && list[..index].iter().any(|it| it.address >= start && it.line == condition)
            && !graph.block_from(start).any(is_own);
        (!home.is_empty() || has_nothing).then_some(home)
    }

    /// Whether an instruction of a line lies right behind the branch of an `if` above that line.
    fn is_guarded(&self, line: Line, condition: Line, branch: u64, instruction: u64) -> bool {
        let graph = self.graph;
        let is_between = |it: Line| {
            it.file == line.file && (condition.number + 1..=line.number).contains(&it.number)
        };
        condition.file == line.file
            && is_between(line)
            && !self.declarations().any(is_between)
            && graph.successors(branch).any(|it| it == graph.block_start(instruction))
            && graph.dominates(branch, instruction)
            && !graph.successors(branch).any(|it| graph.dominates(it, branch))
    }

    fn leads_inline(&self, line: Line) -> bool {
        self.inlines(line) || self.declarations().any(|it| it == line)
    }

    fn declarations(&self) -> impl Iterator<Item = Line> {
        self.code.iter().filter_map(|it| Some(self.firmware.declared_at(it.die)?.0))
    }

    /// The first line of the statement that an instruction is from.
    fn statement_at(&self, address: u64) -> Option<Line> {
        let line = self.line_at(address)?;
        let lines = self.list.iter().map(|it| it.line);
        lines
            .filter(|it| it.file == line.file && it.number <= line.number)
            .max_by_key(|it| it.number)
    }
}
