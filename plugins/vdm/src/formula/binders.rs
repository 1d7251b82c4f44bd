//! `let` and quantifiers, which are written out in full.

use mutrig_input::Result;

use super::Formula;
use super::compile::{Compiler, Number, Typed, beyond_counts};
use crate::syntax::{Binder, Node, Op};

#[derive(Clone)]
pub struct Bound {
    pub name: String,
    pub value: Typed,
    /// The nodes that each use of it stands for.
    pub nodes: usize,
}

impl Compiler<'_> {
    pub fn define(&mut self, name: &str, parts: &[Node]) -> Result<Typed> {
        let bound = self.bound(name, &parts[0])?;
        self.bound.push(bound);
        let body = self.typed(&parts[1]);
        self.bound.pop();
        body
    }

    pub fn quantify(&mut self, whole: &Node, binder: Binder, names: &[String]) -> Result<Formula> {
        let join = match binder {
            Binder::Forall => Formula::All,
            Binder::Exists => Formula::Any,
            _ => return Err(beyond_counts(whole)),
        };
        let choices = names.iter().zip(&whole.parts).map(|(name, set)| self.elements(name, set));
        let choices = choices.collect::<Result<Vec<_>>>()?;
        self.instances(&choices, &whole.parts[names.len()], join)
    }

    fn instances(
        &mut self,
        choices: &[Vec<Bound>],
        body: &Node,
        join: fn(Vec<Formula>) -> Formula,
    ) -> Result<Formula> {
        let Some((first, rest)) = choices.split_first() else { return self.formula(body) };
        let instance = |bound: &Bound| {
            self.count(bound.nodes, body)?;
            self.bound.push(bound.clone());
            let instance = self.instances(rest, body, join);
            self.bound.pop();
            instance
        };
        first.iter().map(instance).collect::<Result<_>>().map(join)
    }

    fn elements(&mut self, name: &str, set: &Node) -> Result<Vec<Bound>> {
        let ends = match set.op {
            Op::Set | Op::Seq => return set.parts.iter().map(|it| self.bound(name, it)).collect(),
            Op::Range => self
                .number(&set.parts[0])?
                .sum
                .as_constant()
                .zip(self.number(&set.parts[1])?.sum.as_constant()),
            _ => None,
        };
        let unfit = || set.span.error("expected a set, such as `{a, b}` or `{1, ..., 5}`");
        let (low, high) = ends.ok_or_else(unfit)?;
        self.count((high - low).clamp(0, u32::MAX.into()) as usize, set)?;
        let bound = |value| Bound {
            name: name.into(),
            value: Typed::Number(Number::constant(value)),
            nodes: 1,
        };
        Ok((low..=high).map(bound).collect())
    }

    fn bound(&mut self, name: &str, value: &Node) -> Result<Bound> {
        let (before, value) = (self.nodes, self.typed(value)?);
        Ok(Bound { name: name.into(), value, nodes: self.nodes - before })
    }
}
