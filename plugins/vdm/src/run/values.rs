//! Expressions of any type.

use super::{Cause, Machine, Observer, Outcome, operators};
use crate::syntax::{Binary, Binder, Node, Op, Unary};
use crate::{Data, Division, Type};

impl<O: Observer> Machine<'_, O> {
    /// The quick way for an expression that is a number.
    pub(super) fn number(&mut self, node: &Node) -> Outcome<i64> {
        match &node.op {
            Op::Literal(value) => Ok(value.int()),
            Op::Local(slot) => Ok(self.stack[*slot as usize].int()),
            Op::Variable(index) => Ok(self.variable(node, *index).int()),
            Op::Chain(chain) => {
                let mut left = self.number(&node.parts[0])?;
                for (&operator, operand) in chain.iter().zip(&node.parts[1..]) {
                    let right = self.number(operand)?;
                    self.note_signs(operand, operator, left, right);
                    left = operators::arithmetic(operator, left, right)
                        .map_err(|it| it.at(&node.span))?;
                }
                Ok(left)
            }
            _ => self.value(node).map(|value| value.int()),
        }
    }

    /// A product or a quotient may turn where one of its operands is 0.
    #[inline]
    fn note_signs(&mut self, at: &Node, operator: Binary, left: i64, right: i64) {
        if let Binary::Multiply | Binary::Divide(_) = operator {
            self.observer.compared(&at.span, right, 0);
        }
        if let Binary::Divide(Division::Mod | Division::Rem) = operator {
            self.observer.divided(&at.span, left, right);
        }
    }

    #[inline]
    fn variable(&mut self, node: &Node, index: u32) -> &Data {
        self.observer.accessed(node, false);
        &self.variables[index as usize]
    }

    pub fn value(&mut self, node: &Node) -> Outcome<Data> {
        match &node.op {
            Op::Literal(value) => Ok(value.clone()),
            Op::Local(slot) => Ok(self.stack[*slot as usize].clone()),
            Op::Variable(index) => Ok(self.variable(node, *index).clone()),
            Op::Constant(index) => Ok(self.module.constants[*index as usize].initial.clone()),
            Op::Supplied(index) => Ok((self.supply)(*index)),
            Op::Chain(_) if matches!(node.ty, Type::Int(..)) => self.number(node).map(Data::Int),
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Equivalent | Op::Compare(_) => {
                self.truth(node).map(Data::Bool)
            }
            Op::Bind(Binder::Forall | Binder::Exists | Binder::ExistsOne, _) => {
                self.truth(node).map(Data::Bool)
            }
            Op::Bind(binder, names) => self.comprehension(node, *binder, names.len()),
            Op::If | Op::Cases => match self.branch(node)? {
                Ok(body) => self.value(body),
                Err(subject) => Err(Cause::NoCase(subject).at(&node.parts[0].span)),
            },
            Op::Let(_) => {
                let value = self.value(&node.parts[0])?;
                self.with(value, |it| it.value(&node.parts[1]))
            }
            Op::Call(index) => {
                let function = &self.module.functions[*index as usize];
                let args = self.values(&node.parts)?;
                for (parameter, arg) in function.parameters.iter().zip(&args) {
                    self.conform(&parameter.ty, arg, &node.span)?;
                }
                self.call(function, args, &node.span)
            }
            _ => self.strict(node),
        }
    }

    pub(super) fn values(&mut self, nodes: &[Node]) -> Outcome<Vec<Data>> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            values.push(self.value(node)?);
        }
        Ok(values)
    }

    /// The value of a node that needs the values of all its parts. Most need no allocation.
    #[inline(never)]
    fn strict(&mut self, node: &Node) -> Outcome<Data> {
        let values: &[Data] = match &node.parts[..] {
            [only] => &[self.value(only)?],
            [first, second] => &[self.value(first)?, self.value(second)?],
            parts => &self.values(parts)?,
        };
        self.combine(node, values)
    }

    #[inline(never)]
    fn combine(&mut self, node: &Node, values: &[Data]) -> Outcome<Data> {
        let failed = |cause: Cause| cause.at(&node.span);
        let made = match &node.op {
            Op::Field(_, index) => return Ok(values[0].items()[*index].clone()),
            Op::Apply => {
                self.note_index(node, &values[0], &values[1]);
                return operators::element(&values[0], &values[1]).cloned().map_err(failed);
            }
            Op::Typed(_) | Op::Make => {
                let value = match (&node.op, node.ty.shape()) {
                    (Op::Make, Type::Record(record)) => record.make(values.to_vec()),
                    _ => values.first().cloned().unwrap_or_else(|| node.ty.default_value()),
                };
                return self.conform(&node.ty, &value, &node.span).map(|()| value);
            }
            Op::Unary(operator) => {
                if let Unary::Dunion | Unary::Conc = operator {
                    self.spend(values[0].items().iter().map(Data::size).sum(), &node.span)?;
                }
                if let Unary::Abs = operator {
                    self.observer.compared(&node.span, values[0].int(), 0);
                }
                operators::unary(*operator, &values[0]).map_err(failed)?
            }
            Op::Chain(chain) => {
                let mut left = values[0].clone();
                for (operator, right) in chain.iter().zip(&values[1..]) {
                    self.spend(left.size() + right.size(), &node.span)?;
                    left = operators::binary(*operator, &left, right).map_err(failed)?;
                }
                return Ok(left);
            }
            Op::Range => {
                let (low, high) = (values[0].int(), values[1].int());
                self.spend(high.saturating_sub(low).max(0) as usize, &node.span)?;
                return Ok(Data::set((low..=high).map(Data::Int)));
            }
            Op::Slice => {
                let (first, last) = (values[1].int().max(1), values[2].int().max(0));
                let items = values[0].items().iter().take(last as usize);
                Data::seq(items.skip(first as usize - 1).cloned())
            }
            Op::Map => operators::map(values).map_err(failed)?,
            Op::Set => Data::set(values.to_vec()),
            _ => Data::seq(values.to_vec()),
        };
        self.spend(made.size(), &node.span).map(|()| made)
    }

    pub(super) fn note_index(&mut self, at: &Node, collection: &Data, index: &Data) {
        match collection {
            Data::Seq(items) => {
                self.note(at, index, [Data::Int(1), Data::Int(items.len() as i64)].iter())
            }
            _ => self.note(at, index, collection.pairs().iter().map(|pair| &pair.0)),
        }
    }

    #[inline(never)]
    fn comprehension(&mut self, node: &Node, binder: Binder, names: usize) -> Outcome<Data> {
        let mut made = Vec::new();
        self.bind(&node.parts[..names], &mut |it| {
            if it.truth(&node.parts[names])? {
                made.extend(it.values(&node.parts[names + 1..])?);
            }
            Ok(true)
        })?;
        match binder {
            Binder::Map => operators::map(&made).map_err(|cause| cause.at(&node.span)),
            Binder::Seq => Ok(Data::seq(made)),
            _ => Ok(Data::set(made)),
        }
    }
}
