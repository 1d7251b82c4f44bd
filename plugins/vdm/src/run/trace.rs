//! What one firing of a rule went through.

use super::{Observer, Outline};
use crate::syntax::Node;

/// Each number is an index into the rule's [`Outline`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trace {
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

    pub fn finish(mut self) -> Trace {
        self.trace.statements.sort_unstable();
        self.trace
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
                let decided = Decided { decision: index, outcome, conditions };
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
