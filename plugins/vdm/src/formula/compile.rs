//! Resolves names, checks types, and proves that no arithmetic can overflow or divide by zero.

use mutrig_input::{Diagnostic, Result};

use super::binders::Bound;
use super::{Division, Formula, Interval, MAX_VALUE, Scope, Sum, Term};
use crate::syntax::{Binary, Node, Op, Relation, Unary};
use crate::{Data, quote};

/// Leaves room in an `i128` for the difference of two values, and for one more.
const MAX_MAGNITUDE: i128 = 1 << 125;
/// Sets that hold variables repeat their element, which could otherwise grow exponentially.
const MAX_NODES: usize = 2_000_000;
const MAX_TERM_DEPTH: usize = 200;

pub fn compile(expression: &Node, scope: &Scope) -> Result<Formula> {
    Compiler { scope, bound: Vec::new(), nodes: 0 }.formula(expression)
}

pub struct Compiler<'a> {
    scope: &'a Scope<'a>,
    pub bound: Vec<Bound>,
    pub nodes: usize,
}

#[derive(Clone)]
pub enum Typed {
    Bool(Formula),
    Number(Number),
}

#[derive(Clone)]
pub struct Number {
    pub sum: Sum,
    /// Neither the sum nor any partial result is larger.
    magnitude: i128,
    /// How deeply its terms are nested.
    depth: usize,
}

impl Number {
    pub fn constant(value: i128) -> Self {
        Self { sum: value.into(), magnitude: value.abs(), depth: 0 }
    }
}

impl Compiler<'_> {
    pub fn formula(&mut self, expression: &Node) -> Result<Formula> {
        let Typed::Bool(formula) = self.typed(expression)? else {
            let text = expression.span.text();
            let error = expression.span.error("expected a condition, but this is a number");
            return Err(error.help(format!("compare it, as in `{text} >= 1`")));
        };
        Ok(formula)
    }

    fn formulas(&mut self, expressions: &[Node]) -> Result<Vec<Formula>> {
        expressions.iter().map(|expression| self.formula(expression)).collect()
    }

    pub fn number(&mut self, expression: &Node) -> Result<Number> {
        match self.typed(expression)? {
            Typed::Number(number) => Ok(number),
            Typed::Bool(_) => {
                Err(expression.span.error("expected a number, but this is a condition"))
            }
        }
    }

    pub fn count(&mut self, nodes: usize, at: &Node) -> Result<()> {
        self.nodes += nodes;
        if self.nodes > MAX_NODES {
            return Err(at.span.source.error("the expression is too large"));
        }
        Ok(())
    }

    pub fn typed(&mut self, whole: &Node) -> Result<Typed> {
        self.count(1, whole)?;
        let number = |number| Ok(Typed::Number(number));
        let parts = &whole.parts[..];
        Ok(Typed::Bool(match &whole.op {
            Op::Literal(Data::Bool(true)) => Formula::All(Vec::new()),
            Op::Literal(Data::Bool(false)) => Formula::Any(Vec::new()),
            Op::Not => !self.formula(&parts[0])?,
            Op::And => Formula::All(self.formulas(parts)?),
            Op::Or => Formula::Any(self.formulas(parts)?),
            Op::Implies => Formula::Any(vec![!self.formula(&parts[0])?, self.formula(&parts[1])?]),
            Op::Equivalent => {
                Formula::Same([self.formula(&parts[0])?, self.formula(&parts[1])?].into())
            }
            Op::Compare(Relation::In) => self.member(&parts[0], &parts[1])?,
            Op::Compare(Relation::NotIn) => !self.member(&parts[0], &parts[1])?,
            Op::Compare(relation) => self.compare(&parts[0], *relation, &parts[1])?,
            Op::If => return self.conditional(whole, parts),
            Op::Bind(binder, names) => self.quantify(whole, *binder, names)?,
            Op::Let(name) => return self.define(name, parts),
            Op::Number(value) => return number(Number::constant(*value)),
            Op::Name(name) => return self.name(whole, name),
            Op::Unary(operator) => return number(self.unary(*operator, &parts[0])?),
            Op::Chain(operators) => return number(self.arithmetic(operators, parts)?),
            Op::Set | Op::Range => return Err(whole.span.error("a set can only follow `in set`")),
            _ => return Err(beyond_counts(whole)),
        }))
    }

    fn name(&mut self, at: &Node, name: &str) -> Result<Typed> {
        if let Some(bound) = self.bound.iter().rfind(|it| it.name == name).cloned() {
            return self.count(bound.nodes, at).map(|()| bound.value);
        }
        let Some(variable) = self.scope.resolve(name) else {
            let error = at.span.error(format!("unknown name `{name}`"));
            return Err(match self.scope.nearest(name) {
                Some(nearest) => error.help(format!("did you mean `{}`?", quote(nearest))),
                None => error,
            });
        };
        let sum = Sum { linear: vec![(variable, 1)], ..Sum::default() };
        Ok(Typed::Number(Number { sum, magnitude: MAX_VALUE.into(), depth: 0 }))
    }

    fn compare(&mut self, left: &Node, relation: Relation, right: &Node) -> Result<Formula> {
        let left = match relation {
            Relation::Equal | Relation::Unequal => self.typed(left)?,
            _ => Typed::Number(self.number(left)?),
        };
        let left = match left {
            Typed::Number(left) => left.sum,
            Typed::Bool(left) => {
                let same = Formula::Same([left, self.formula(right)?].into());
                return Ok(if matches!(relation, Relation::Equal) { same } else { !same });
            }
        };
        let differences = relation.differences().ok_or_else(|| beyond_counts(right))?;
        Ok(Formula::within(Sum::weighted([(left, 1), (self.number(right)?.sum, -1)]), differences))
    }

    fn member(&mut self, element: &Node, set: &Node) -> Result<Formula> {
        let ranges: Vec<_> = match set.op {
            Op::Set => set.parts.iter().map(|member| (member, member)).collect(),
            Op::Range => vec![(&set.parts[0], &set.parts[1])],
            _ => return Err(set.span.error("expected a set, such as `{1, 2}` or `{1, ..., 5}`")),
        };
        let (mut fixed, mut choices) = (Vec::new(), Vec::new());
        for (low, high) in ranges {
            match (self.number(low)?.sum.as_constant(), self.number(high)?.sum.as_constant()) {
                (Some(low), Some(high)) => fixed.push(Interval::new(low, high)),
                _ => choices.push(Formula::All(vec![
                    self.compare(element, Relation::AtLeast, low)?,
                    self.compare(element, Relation::AtMost, high)?,
                ])),
            }
        }
        let fixed = Formula::within(self.number(element)?.sum, fixed);
        if choices.is_empty() {
            return Ok(fixed);
        }
        choices.push(fixed);
        Ok(Formula::Any(choices))
    }

    fn conditional(&mut self, whole: &Node, parts: &[Node]) -> Result<Typed> {
        let condition = self.formula(&parts[0])?;
        Ok(match self.typed(&parts[1])? {
            Typed::Bool(then) => {
                Typed::Bool(Formula::If([condition, then, self.formula(&parts[2])?].into()))
            }
            Typed::Number(a) => {
                let b = self.number(&parts[2])?;
                let (magnitude, depth) = (a.magnitude.max(b.magnitude), a.depth.max(b.depth));
                let term = Term::If(condition, a.sum, b.sum);
                Typed::Number(self.term(whole, term, magnitude, depth)?)
            }
        })
    }

    fn unary(&mut self, operator: Unary, operand: &Node) -> Result<Number> {
        let it = self.number(operand)?;
        match operator {
            Unary::Plus => Ok(it),
            Unary::Minus => Ok(Number { sum: Sum::weighted([(it.sum, -1)]), ..it }),
            Unary::Abs => self.term(operand, Term::Abs(it.sum), it.magnitude, it.depth),
            _ => Err(beyond_counts(operand)),
        }
    }

    fn arithmetic(&mut self, operators: &[Binary], parts: &[Node]) -> Result<Number> {
        let mut left = self.number(&parts[0])?;
        // Merging these once, at the end, keeps a long sum from taking quadratic time.
        let mut added = Vec::new();
        for (operator, operand) in operators.iter().zip(&parts[1..]) {
            let right = self.number(operand)?;
            left.depth = left.depth.max(right.depth);
            match *operator {
                Binary::Add | Binary::Subtract => {
                    left.magnitude = self.fitting(operand, left.magnitude + right.magnitude)?;
                    let sign = if matches!(operator, Binary::Add) { 1 } else { -1 };
                    added.push((right.sum, sign));
                }
                Binary::Multiply => {
                    let magnitude = left.magnitude.max(1).saturating_mul(right.magnitude.max(1));
                    let term = Term::Product(left.sum, right.sum);
                    left = self.term(operand, term, magnitude, left.depth)?;
                }
                Binary::Divide(division) => {
                    let Some(divisor) = right.sum.as_constant().filter(|&it| it != 0) else {
                        return Err(operand.span.error("a divisor must be a constant, and not 0"));
                    };
                    let magnitude =
                        if division == Division::Div { left.magnitude } else { right.magnitude };
                    let term = Term::Division(division, left.sum, divisor);
                    left = self.term(operand, term, magnitude, left.depth)?;
                }
                _ => return Err(beyond_counts(operand)),
            }
        }
        added.insert(0, (left.sum, 1));
        Ok(Number { sum: Sum::weighted(added), ..left })
    }

    fn term(&self, at: &Node, term: Term, magnitude: i128, depth: usize) -> Result<Number> {
        if depth == MAX_TERM_DEPTH {
            return Err(at.span.error(format!("more than {depth} operations are nested here")));
        }
        let magnitude = self.fitting(at, magnitude)?;
        Ok(Number { sum: term.into(), magnitude, depth: depth + 1 })
    }

    fn fitting(&self, at: &Node, magnitude: i128) -> Result<i128> {
        if magnitude > MAX_MAGNITUDE {
            let error = at.span.error("this arithmetic could overflow");
            return Err(error.help("multiply at most three names, and use smaller numbers"));
        }
        Ok(magnitude)
    }
}

pub fn beyond_counts(at: &Node) -> Diagnostic {
    at.span.error("this cannot stand in a fault of a net without variables")
}
