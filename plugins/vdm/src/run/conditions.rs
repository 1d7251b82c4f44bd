//! Expressions that are true or false, and the branches that they choose.

use super::{Machine, Observer, Outcome};
use crate::syntax::{Binder, Node, Op, Relation};
use crate::{Data, Type};

/// Says whether to go on to the next binding.
pub type Visit<'v, M> = &'v mut dyn FnMut(&mut M) -> Outcome<bool>;

impl<O: Observer> Machine<'_, O> {
    pub fn truth(&mut self, node: &Node) -> Outcome<bool> {
        let parts = &node.parts[..];
        let truth = match &node.op {
            Op::Not => !self.truth(&parts[0])?,
            Op::And => !self.any(parts, false)?,
            Op::Or => self.any(parts, true)?,
            Op::Implies => !self.truth(&parts[0])? || self.truth(&parts[1])?,
            Op::Equivalent => self.truth(&parts[0])? == self.truth(&parts[1])?,
            Op::Compare(relation) => self.compare(node, *relation)?,
            Op::Bind(binder, names) => self.quantify(*binder, names.len(), parts)?,
            _ => self.value(node)? == Data::Bool(true),
        };
        self.observer.judged(node, truth);
        Ok(truth)
    }

    /// Whether one of the conditions is as wanted. Those after it are not evaluated.
    fn any(&mut self, parts: &[Node], wanted: bool) -> Outcome<bool> {
        for (index, part) in parts.iter().enumerate() {
            if self.truth(part)? == wanted {
                if O::EAGER {
                    parts[index + 1..].iter().for_each(|skipped| drop(self.truth(skipped)));
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn compare(&mut self, node: &Node, relation: Relation) -> Outcome<bool> {
        let (left, right) = (&node.parts[0], &node.parts[1]);
        let order = match relation {
            Relation::In => return self.member(node),
            Relation::NotIn => return self.member(node).map(|it| !it),
            Relation::Subset | Relation::ProperSubset => {
                let (small, large) = (self.value(left)?, self.value(right)?);
                self.spend(small.size(), &node.span)?;
                let proper = relation == Relation::Subset || small.size() < large.size();
                return Ok(proper && small.items().iter().all(|item| large.has(item)));
            }
            _ if matches!(left.ty.shape(), Type::Int(..)) => {
                let (a, b) = (self.number(left)?, self.number(right)?);
                self.observer.compared(&node.span, a, b);
                a.cmp(&b)
            }
            _ => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                self.spend(a.size(), &node.span)?;
                a.cmp(&b)
            }
        };
        Ok(match relation {
            Relation::Less => order.is_lt(),
            Relation::AtMost => order.is_le(),
            Relation::Greater => order.is_gt(),
            Relation::AtLeast => order.is_ge(),
            _ => order.is_eq() == (relation == Relation::Equal),
        })
    }

    /// A set that is written out need not be made.
    fn member(&mut self, node: &Node) -> Outcome<bool> {
        let (element, set) = (self.value(&node.parts[0])?, &node.parts[1]);
        match set.op {
            Op::Range => {
                let (low, high) = (self.number(&set.parts[0])?, self.number(&set.parts[1])?);
                self.observer.compared(&set.parts[0].span, element.int(), low);
                self.observer.compared(&set.parts[1].span, element.int(), high);
                Ok((low..=high).contains(&element.int()))
            }
            Op::Set => {
                set.parts.iter().try_fold(false, |found, it| Ok(found | self.equals(&element, it)?))
            }
            _ => {
                let set = self.value(set)?;
                self.note(node, &element, set.items().iter());
                Ok(set.has(&element))
            }
        }
    }

    fn equals(&mut self, value: &Data, node: &Node) -> Outcome<bool> {
        let other = self.value(node)?;
        self.note(node, value, [&other].into_iter());
        Ok(*value == other)
    }

    /// Tells the observer that it matters whether the value is one of the others.
    pub(super) fn note<'d>(
        &mut self,
        at: &Node,
        value: &Data,
        others: impl Iterator<Item = &'d Data>,
    ) {
        if O::EAGER
            && let Data::Int(value) = *value
        {
            others.for_each(|other| self.observer.compared(&at.span, value, other.int()));
        }
    }

    fn quantify(&mut self, binder: Binder, names: usize, parts: &[Node]) -> Outcome<bool> {
        let wanted = binder != Binder::Forall;
        let enough = 1 + u32::from(binder == Binder::ExistsOne);
        let mut found = 0;
        self.bind(&parts[..names], &mut |it| {
            found += u32::from(it.truth(&parts[names])? == wanted);
            Ok(found < enough)
        })?;
        Ok(found == u32::from(wanted))
    }

    /// Visits each way to bind one name to an element of each collection.
    pub(super) fn bind(&mut self, collections: &[Node], visit: Visit<Self>) -> Outcome<()> {
        let values = self.values(collections)?;
        self.bind_rest(&values, &collections[0], visit).map(drop)
    }

    fn bind_rest(&mut self, collections: &[Data], at: &Node, visit: Visit<Self>) -> Outcome<bool> {
        let Some((first, rest)) = collections.split_first() else { return visit(self) };
        for item in first.items() {
            self.spend(1, &at.span)?;
            if !self.with(item.clone(), |it| it.bind_rest(rest, at, visit))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The body that an `if` or a `cases` chooses, or else the value that chose none.
    pub(super) fn branch<'n>(&mut self, node: &'n Node) -> Outcome<Result<&'n Node, Data>> {
        if let Op::If = node.op {
            let chosen = if self.truth(&node.parts[0])? { 1 } else { 2 };
            return Ok(node.parts.get(chosen).ok_or(Data::Bool(false)));
        }
        let subject = self.value(&node.parts[0])?;
        for (body, patterns) in node.parts[1..].iter().filter_map(|it| it.parts.split_last()) {
            let mut matched = patterns.is_empty();
            for pattern in patterns {
                matched = matched || self.equals(&subject, pattern)?;
            }
            if matched {
                return Ok(Ok(body));
            }
        }
        Ok(Err(subject))
    }
}
