//! Thumb's `it` makes instructions conditional. The core passes them even when it skips them.

use super::host::{Host, Start};
use crate::firmware::Line;

/// An Arm condition code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate(u8);

impl Predicate {
    /// Of the instruction at a position in the block of an `it` with this low byte.
    fn of(it: u8, position: usize) -> Self {
        Self(it >> 4 & 14 | it >> (4 - position) & 1)
    }

    pub fn holds(self, xpsr: u64) -> bool {
        let [negative, zero, carry, overflow] = [31, 30, 29, 28].map(|bit| xpsr >> bit & 1 == 1);
        let signed = negative == overflow;
        let tests =
            [zero, carry, negative, overflow, carry && !zero, signed, signed && !zero, true];
        tests[usize::from(self.0 >> 1)] != (self.0 & 1 == 1)
    }
}

impl Host<'_> {
    /// Where to test which predicate, if all that a statement does depends on one that is not its own.
    pub fn predicate(
        &self,
        (start, rank): Start,
        is_own: impl Fn(Line) -> bool,
    ) -> Option<(u64, Predicate)> {
        let Self { firmware, graph, .. } = self;
        let owns = |it: &u64| firmware.lines.at(*it).is_some_and(|row| is_own(row.line));
        let block: Vec<_> = graph.block_from(graph.block_start(start)).collect();
        let from_start = || block.iter().copied().filter(|&it| it >= start).filter(owns);
        let first = from_start().find(|&it| graph.is_predicated(it))?;
        let opening = block.iter().rposition(|&it| it < first && !graph.is_predicated(it))?;
        let (it, code) = (block[opening], *firmware.bytes_at(block[opening]).first()?);
        let governed =
            block[opening + 1..].iter().take_while(|&&it| graph.is_predicated(it)).take(4);
        let own: Vec<_> =
            governed.enumerate().filter(|(_, it)| **it >= start && owns(it)).collect();
        let predicate = Predicate::of(code, own.first()?.0);

        let acts = |&it: &u64| graph.is_effect(it) || graph.is_branch(it);
        let later = self.rows[rank..].iter().take_while(|row| row.address <= first);
        let statements = later.filter(|row| {
            row.is_statement && is_own(row.line) && !self.declarations.contains(&Some(row.line))
        });
        let has_own_test =
            block[..opening].iter().any(owns) && (!self.has_markers || statements.count() > 1);
        let is_conditional = !has_own_test
            && own.iter().all(|(position, _)| Predicate::of(code, *position) == predicate)
            && from_start().filter(acts).all(|it| graph.is_predicated(it))
            && (start >= it || own.iter().any(|(_, it)| acts(it)));
        is_conditional.then_some((start.max(it), predicate))
    }
}
