//! How far a condition is from a truth value.

use super::{Machine, Observer, Outcome};
use crate::Type;
use crate::syntax::{Node, Op, Relation};

impl<O: Observer> Machine<'_, O> {
    /// The gaps of comparisons add up where all must close, and else the least counts.
    pub fn distance(&mut self, node: &Node, wanted: bool) -> u64 {
        let parts = &node.parts;
        let gaps = match node.op {
            Op::Not => return self.distance(&parts[0], !wanted),
            Op::And | Op::Or => parts.iter().map(|part| self.distance(part, wanted)).collect(),
            Op::Implies => {
                vec![self.distance(&parts[0], !wanted), self.distance(&parts[1], wanted)]
            }
            _ => return self.gap(node, wanted).unwrap_or(1),
        };
        match matches!(node.op, Op::And) == wanted {
            true => gaps.into_iter().fold(0, u64::saturating_add),
            false => gaps.into_iter().min().unwrap_or(1),
        }
    }

    fn gap(&mut self, node: &Node, wanted: bool) -> Outcome<u64> {
        if self.truth(node)? == wanted {
            return Ok(0);
        }
        let Op::Compare(relation) = node.op else { return Ok(1) };
        if !matches!(node.parts[1].ty.shape(), Type::Int(..)) {
            return Ok(1);
        }
        let gap = self.number(&node.parts[0])?.abs_diff(self.number(&node.parts[1])?);
        let strict = matches!(relation, Relation::Less | Relation::Greater | Relation::Unequal);
        Ok(gap.saturating_add((strict == wanted).into()))
    }
}
