//! Proves that guards and invariants leave only a few of a large domain's values.

use super::Question;
use super::space::Point;
use crate::formula::{complement, union};
use crate::run::Machine;
use crate::syntax::{Binary, Node, Op, Relation};
use crate::{Data, Interval, Type};

/// Ascending, with gaps between them.
type Values = Vec<Interval>;

/// At least the points that enable a rule, unless they may be more than the limit.
pub fn enabling(question: Question, limit: usize) -> Option<Vec<Point>> {
    let space = question.space;
    let mut all = space.is_flat().then(Vec::new)?;
    for &rule in question.rules {
        let mut points = vec![space.plain(0)];
        for (slot, axis) in space.axes.iter().enumerate() {
            let mut longer = Vec::new();
            for point in points {
                let unknown = Unknown { question, args: space.tuple(&point), slot };
                let guard =
                    question.program.rule(rule).guard.iter().map(|it| unknown.values(it, true));
                let range = vec![Interval::new(axis.low.into(), axis.high.into())];
                let limits = guard.chain(invariants(question, &space.parameters[slot].ty));
                for interval in intersection(limits.chain([range])) {
                    let values = (interval.low? as i64..=interval.high? as i64).take(limit + 1);
                    longer.extend(
                        values.map(|it| [&point[..slot], &[it], &point[slot + 1..]].concat()),
                    );
                    (longer.len() <= limit).then_some(())?;
                }
            }
            points = longer;
        }
        all.append(&mut points);
        all.sort();
        all.dedup();
    }
    (all.len() <= limit).then_some(all)
}

fn invariants(question: Question, mut ty: &Type) -> Vec<Values> {
    let unknown = Unknown { question, args: vec![ty.default_value()], slot: 0 };
    let mut limits = Vec::new();
    while let Type::Named(named) = ty {
        let invariant = named.invariant.map(|it| &question.program.module.functions[it as usize]);
        limits.extend(invariant.map(|it| unknown.values(&it.body, true)));
        ty = &named.base;
    }
    limits
}

fn intersection(parts: impl Iterator<Item = Values>) -> Values {
    complement(&union(parts.flat_map(|part| complement(&part)).collect()))
}

/// One parameter. Those before it have their values, and those after it are still open.
struct Unknown<'a> {
    question: Question<'a>,
    args: Vec<Data>,
    slot: usize,
}

impl Unknown<'_> {
    /// At least those for which the condition can be as wanted.
    fn values(&self, node: &Node, wanted: bool) -> Values {
        let parts = node.parts.iter().map(|part| self.values(part, wanted));
        match node.op {
            Op::Not => self.values(&node.parts[0], !wanted),
            Op::And | Op::Or if matches!(node.op, Op::And) == wanted => intersection(parts),
            Op::And | Op::Or => union(parts.flatten().collect()),
            _ => match self.satisfying(node) {
                Some(values) if wanted => values,
                Some(values) => complement(&values),
                None => vec![Interval::ALL],
            },
        }
    }

    /// Exactly those for which the condition holds.
    fn satisfying(&self, node: &Node) -> Option<Values> {
        if self.is_settled(node) {
            let holds = self.evaluate(node, 0)? == Data::Bool(true);
            return Some(if holds { vec![Interval::ALL] } else { Vec::new() });
        }
        let (Op::Compare(relation), [left, right]) = (&node.op, &node.parts[..]) else {
            return None;
        };
        let number = |node, at| self.evaluate(node, at).map(|value| i128::from(value.int()));
        let member = matches!(relation, Relation::In | Relation::NotIn);
        let gap = |at| Some(number(left, at)? - if member { 0 } else { number(right, at)? });
        let settled_or_sum = if member { self.is_settled(right) } else { self.is_sum(right) };
        if !(matches!(left.ty.shape(), Type::Int(..)) && self.is_sum(left) && settled_or_sum) {
            return None;
        }
        let gaps = match (member, &right.op) {
            (false, _) => relation.differences()?,
            (true, Op::Range) => {
                vec![Interval::new(number(&right.parts[0], 0)?, number(&right.parts[1], 0)?)]
            }
            (true, _) => {
                let set = self.evaluate(right, 0)?;
                set.items().iter().map(|it| Interval::exactly(it.int().into())).collect()
            }
        };
        let (start, slope) = (Interval::exactly(-gap(0)?), gap(1)? - gap(0)?);
        let values = union(union(gaps).iter().map(|it| it.plus(start).scaled(slope)).collect());
        (slope.abs() == 1)
            .then(|| if *relation == Relation::NotIn { complement(&values) } else { values })
    }

    fn is_settled(&self, node: &Node) -> bool {
        let open = self.slot..self.args.len();
        !node.nodes().any(|it| matches!(it.op, Op::Local(slot) if open.contains(&(slot as usize))))
    }

    /// Whether it only adds and subtracts the parameter and what is settled.
    fn is_sum(&self, node: &Node) -> bool {
        match &node.op {
            Op::Local(slot) => *slot as usize <= self.slot,
            Op::Chain(chain)
                if chain.iter().all(|it| matches!(it, Binary::Add | Binary::Subtract)) =>
            {
                node.parts.iter().all(|part| self.is_sum(part))
            }
            _ => self.is_settled(node),
        }
    }

    fn evaluate(&self, node: &Node, at: i64) -> Option<Data> {
        let Question { program, store, supply, .. } = self.question;
        let mut args = self.args.clone();
        args[self.slot] = Data::Int(at);
        Machine::new(&program.module, store.values(), &args, supply, &mut ()).value(node).ok()
    }
}
