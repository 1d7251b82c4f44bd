use mutrig_input::Result;

use super::{Checker, fits, mismatch, names, operators, types, unwanted};
use crate::syntax::{Binder, Node, Op};
use crate::{Data, Type};

/// Checks the body of an `if`, a `cases` or a `let`.
pub type Body<'b, 'a> = &'b mut dyn FnMut(&mut Checker<'a>, &mut Node) -> Result<()>;

impl<'a> Checker<'a> {
    pub fn expression(&mut self, node: &mut Node) -> Result<()> {
        let ty = match node.op.clone() {
            Op::Number(number) => {
                let number = i64::try_from(number);
                let number = number.map_err(|_| node.span.error("this number is 2^63 or more"))?;
                node.op = Op::Literal(Data::Int(number));
                Type::INT
            }
            Op::Literal(Data::Quote(quote)) => Type::union([quote]),
            Op::Literal(_) => Type::Bool,
            Op::Name(name) => self.name(node, &name)?,
            Op::Apply => self.apply(node)?,
            Op::Typed(written) => {
                let ty = self.resolve(*written)?;
                node.parts.iter_mut().try_for_each(|value| self.expect(value, &ty))?;
                ty
            }
            Op::Bind(binder, names) => self.binder(binder, &names, &mut node.parts)?,
            Op::If | Op::Cases | Op::Let(_) => {
                let mut ty = Type::Any;
                self.control(node, &mut |checker, body| {
                    checker.expression(body)?;
                    ty.join(&body.ty).map(|joined| ty = joined).ok_or_else(|| mismatch(body, &ty))
                })?;
                ty
            }
            _ => self.parts(node).and_then(|()| combine(node))?,
        };
        node.ty = types::modest(ty, &node.span)?;
        Ok(())
    }

    pub fn parts(&mut self, node: &mut Node) -> Result<()> {
        node.parts.iter_mut().try_for_each(|part| self.expression(part))
    }

    /// `if`, `cases` or `let`, around expressions or around statements.
    pub fn control(&mut self, node: &mut Node, body: Body<'_, 'a>) -> Result<()> {
        let (first, rest) = node.parts.split_at_mut(1);
        let first = &mut first[0];
        self.expression(first)?;
        match &node.op {
            Op::Let(name) => {
                self.bind(name, &first.ty);
                body(self, &mut rest[0])?;
                self.locals.pop();
                Ok(())
            }
            Op::Cases => rest.iter_mut().try_for_each(|alternative| {
                let last = alternative.parts.len() - 1;
                let (patterns, chosen) = alternative.parts.split_at_mut(last);
                patterns.iter_mut().try_for_each(|pattern| self.expect(pattern, &first.ty))?;
                body(self, &mut chosen[0])
            }),
            _ => {
                fits(first, &Type::Bool)?;
                rest.iter_mut().try_for_each(|branch| body(self, branch))
            }
        }
    }

    /// Checks a set or a sequence to go through, and gives the type of its elements.
    pub fn collection(&mut self, node: &mut Node) -> Result<Type> {
        self.expression(node)?;
        match node.ty.shape() {
            Type::Set(element) | Type::Seq(element) => Ok((**element).clone()),
            _ => Err(unwanted(node, "a set or a sequence")),
        }
    }

    fn binder(&mut self, binder: Binder, names: &[String], parts: &mut [Node]) -> Result<Type> {
        let (collections, rest) = parts.split_at_mut(names.len());
        let types = collections.iter_mut().map(|it| self.collection(it));
        let types = types.collect::<Result<Vec<_>>>()?;
        let ordered =
            matches!(collections[0].ty.shape(), Type::Seq(_)) || types[0].meets(&Type::INT);
        if binder == Binder::Seq && !(ordered && names.len() == 1) {
            let message = "a sequence is made from one sequence, or from one set of numbers";
            return Err(collections[0].span.error(message));
        }
        names.iter().zip(&types).for_each(|(name, ty)| self.bind(name, ty));
        rest.iter_mut().try_for_each(|part| self.expression(part))?;
        fits(&rest[0], &Type::Bool)?;
        self.locals.truncate(self.locals.len() - names.len());
        Ok(match binder {
            Binder::Set => Type::set(rest[1].ty.clone()),
            Binder::Seq => Type::seq(rest[1].ty.clone()),
            Binder::Map => Type::map(rest[1].ty.clone(), rest[2].ty.clone()),
            _ => Type::Bool,
        })
    }
}

/// The type of a node whose parts are checked.
fn combine(node: &mut Node) -> Result<Type> {
    let parts = &node.parts;
    let all = |parts: &[Node], ty| parts.iter().try_for_each(|part| fits(part, &ty));
    Ok(match &node.op {
        Op::Field(name, _) => return names::field(node, &name.clone()),
        Op::Compare(relation) => operators::relation(*relation, &parts[0], &parts[1])?,
        Op::Unary(operator) => operators::unary(*operator, &parts[0])?,
        Op::Chain(chain) => {
            let mut left = Node::new(Op::Skip, Vec::new(), parts[0].span.clone());
            left.ty = parts[0].ty.clone();
            for (operator, right) in chain.iter().zip(&parts[1..]) {
                left.ty = operators::binary(*operator, &left, right)?;
            }
            left.ty
        }
        Op::Set => Type::set(joined(parts.iter())?),
        Op::Seq => Type::seq(joined(parts.iter())?),
        Op::Map => {
            Type::map(joined(parts.iter().step_by(2))?, joined(parts.iter().skip(1).step_by(2))?)
        }
        Op::Range => all(parts, Type::INT).map(|()| Type::set(Type::INT))?,
        Op::Slice => {
            fits(&parts[0], &Type::seq(Type::Any))?;
            all(&parts[1..], Type::INT).map(|()| parts[0].ty.shape().clone())?
        }
        _ => all(parts, Type::Bool).map(|()| Type::Bool)?,
    })
}

fn joined<'a>(mut nodes: impl Iterator<Item = &'a Node>) -> Result<Type> {
    nodes.try_fold(Type::Any, |ty, node| ty.join(&node.ty).ok_or_else(|| mismatch(node, &ty)))
}
