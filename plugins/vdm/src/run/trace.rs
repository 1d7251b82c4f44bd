//! What one firing of a rule went through.

use super::{Observer, Outline};
use crate::syntax::{Node, Op};

/// Each number is an index into the rule's [`Outline`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trace {
    /// The guard held, and the action ran to its end.
    pub fired: bool,
    /// Those that ran, ascending and each once.
    pub statements: Vec<u32>,
    /// Each distinct evaluation once.
    pub decisions: Vec<Decided>,
    /// In the order of execution.
    pub accesses: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decided {
    pub decision: u32,
    pub outcome: bool,
    /// `None` for a condition that was not evaluated, since it could not matter.
    pub conditions: Vec<Option<bool>>,
    /// The conditions that nothing masked, with their values. Masking MC/DC asks that each
    /// condition is here once as true and once as false.
    pub decisive: Vec<(u32, bool)>,
}

pub struct Tracer<'a> {
    outline: &'a Outline,
    trace: Trace,
    /// For each decision, its conditions so far in the evaluation that is under way.
    pending: Vec<Vec<Option<bool>>>,
}

impl<'a> Tracer<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let pending = outline.decisions.iter().map(|it| vec![None; it.conditions.len()]).collect();
        Self { outline, trace: Trace::default(), pending }
    }

    pub fn finish(mut self, fired: bool) -> Trace {
        self.trace.statements.sort_unstable();
        Trace { fired, ..self.trace }
    }
}

impl Observer for Tracer<'_> {
    fn ran(&mut self, node: &Node) {
        // A block of one statement has the same span as that statement.
        if let Some(index) = self.outline.statements.iter().position(|it| *it == node.span)
            && !self.trace.statements.contains(&(index as u32))
        {
            self.trace.statements.push(index as u32);
        }
    }

    fn judged(&mut self, node: &Node, outcome: bool) {
        for ((decision, pending), index) in
            self.outline.decisions.iter().zip(&mut self.pending).zip(0..)
        {
            if let Some(condition) = decision.conditions.iter().position(|it| *it == node.span) {
                pending[condition] = Some(outcome);
            }
            if decision.span == node.span {
                let conditions = std::mem::replace(pending, vec![None; decision.conditions.len()]);
                let decisive = unmasked(node, &mut (0..).zip(conditions.iter().copied()));
                let decisive = decisive.map(|it| it.1).unwrap_or_default();
                let decided = Decided { decision: index, outcome, conditions, decisive };
                if !self.trace.decisions.contains(&decided) {
                    self.trace.decisions.push(decided);
                }
            }
        }
    }

    fn accessed(&mut self, node: &Node, defines: bool) {
        let mut accesses = self.outline.accesses.iter();
        let found = accesses.position(|it| it.span == node.span && it.defines == defines);
        self.trace.accesses.extend(found.map(|index| index as u32));
    }
}

/// The value of a part of a decision and the conditions that settled it, if it was evaluated.
fn unmasked(
    node: &Node,
    conditions: &mut impl Iterator<Item = (u32, Option<bool>)>,
) -> Option<(bool, Vec<(u32, bool)>)> {
    if !node.is_connective() {
        let (index, value) = conditions.next()?;
        return value.map(|value| (value, vec![(index, value)]));
    }
    let mut parts: Vec<_> = node.parts.iter().filter_map(|it| unmasked(it, conditions)).collect();
    if let Op::Not | Op::Implies = node.op {
        parts.first_mut()?.0 ^= true;
    }
    let (first, last) = (parts.first()?.0, parts.last()?.0);
    let value = match node.op {
        Op::Equivalent => first == last,
        // The part that ends the evaluation early masks those before it.
        Op::And if !last => return parts.pop(),
        Op::Or | Op::Implies if last => return parts.pop(),
        _ => last,
    };
    Some((value, parts.into_iter().flat_map(|part| part.1).collect()))
}
