//! One method for each level of VDM-SL's precedence.

use mutrig_input::Result;

use super::lexer::Kind;
use super::parser::{Parser, Rule};
use super::{Binary, Level, Node, Op, Relation, Symbol, Unary};
use crate::Data;

/// VDM-SL that the subset leaves out.
const REFUSED: &[&str] =
    &["def", "dinter", "floor", "inverse", "iota", "lambda", "merge", "mu", "power"];

impl Parser {
    pub fn expression(&mut self) -> Result<Node> {
        // Equivalence is associative, so grouping it to the right changes nothing.
        self.right_grouped("<=>", Self::implication, Self::expression, Op::Equivalent)
    }

    /// An expression within another construct.
    pub fn inner(&mut self) -> Result<Node> {
        self.nested(Self::expression)
    }

    fn implication(&mut self) -> Result<Node> {
        self.right_grouped("=>", Self::disjunction, Self::implication, Op::Implies)
    }

    fn disjunction(&mut self) -> Result<Node> {
        self.joined(["or", "||"], Self::conjunction, Op::Or)
    }

    fn conjunction(&mut self) -> Result<Node> {
        self.joined(["and", "&&"], Self::negation, Op::And)
    }

    fn negation(&mut self) -> Result<Node> {
        let start = self.start();
        if !self.accept("not") {
            return self.relation();
        }
        let operand = self.nested(Self::negation)?;
        Ok(self.node(start, Op::Not, vec![operand]))
    }

    fn relation(&mut self) -> Result<Node> {
        let (start, left) = (self.start(), self.sum()?);
        let Some(relation) = self.accept_relation() else { return Ok(left) };
        let (right, after) = (self.sum()?, self.here());
        if self.accept_relation().is_some() {
            return Err(after.error("comparisons cannot be chained").help("join them with `and`"));
        }
        Ok(self.node(start, Op::Compare(relation), vec![left, right]))
    }

    fn accept_relation(&mut self) -> Option<Relation> {
        Relation::ALL.iter().find(|(text, _)| self.accept(text)).map(|it| it.1)
    }

    pub fn sum(&mut self) -> Result<Node> {
        self.chain(Level::Sum, Self::product, Self::product)
    }

    fn product(&mut self) -> Result<Node> {
        self.chain(Level::Product, Self::by_keys, Self::by_keys)
    }

    fn by_keys(&mut self) -> Result<Node> {
        self.chain(Level::Keys, Self::by_values, |it| it.nested(Self::by_keys))
    }

    fn by_values(&mut self) -> Result<Node> {
        self.chain(Level::Values, Self::unary, Self::unary)
    }

    fn unary(&mut self) -> Result<Node> {
        let start = self.start();
        // It binds as in C, and so more tightly than `not`.
        if self.accept("!") {
            let operand = self.nested(Self::unary)?;
            return Ok(self.node(start, Op::Not, vec![operand]));
        }
        let Some(&(_, operator)) = Unary::ALL.iter().find(|it| self.accept_prefix(it.0)) else {
            return self.chain(Level::Power, Self::application, |it| it.nested(Self::unary));
        };
        let operand = self.nested(Self::unary)?;
        Ok(self.node(start, Op::Unary(operator), vec![operand]))
    }

    pub fn application(&mut self) -> Result<Node> {
        let primary = self.primary()?;
        self.applied(primary)
    }

    /// The indices and fields that follow.
    pub fn applied(&mut self, base: Node) -> Result<Node> {
        let start = base.span.range.start;
        let mut parts = vec![base];
        let op = if self.accept(".") {
            Op::Field(self.name()?, 0)
        } else if !self.starts_line(0) && self.accept("(") {
            self.indices(&mut parts)?
        } else if self.sees(0, "[") {
            let error = self.here().error("an index stands in round brackets");
            return Err(error.help("write `s(1)` for the first element"));
        } else {
            return Ok(parts.remove(0));
        };
        let node = self.node(start, op, parts);
        self.nested(|it| it.applied(node))
    }

    fn indices(&mut self, parts: &mut Vec<Node>) -> Result<Op> {
        while !self.accept(")") {
            if parts.len() == 2 && self.accept(", ... ,") {
                parts.push(self.inner()?);
                return self.expect(")").map(|()| Op::Slice);
            }
            if parts.len() > 1 && !self.accept(",") {
                return Err(self.unexpected("`)`"));
            }
            parts.push(self.inner()?);
        }
        Ok(Op::Apply)
    }

    fn primary(&mut self) -> Result<Node> {
        let start = self.start();
        if let Some((op, parts)) = self.construct()? {
            return Ok(self.node(start, op, parts));
        }
        if self.accept("(") {
            let inner = self.inner()?;
            self.expect(")")?;
            return Ok(Node { span: self.since(start), ..inner });
        }
        if !self.sees(1, "(") && REFUSED.iter().any(|word| self.accept_prefix(word)) {
            let word = self.since(start);
            return Err(word.error(format!("`{}` is outside this subset of VDM-SL", word.text())));
        }
        let op = match self.peek(0) {
            Kind::Number(number) => Op::Number(*number),
            Kind::Name(name) => Op::Name(name.clone()),
            Kind::Quote(name) => Op::Literal(Data::quote(name)),
            Kind::Fixed(word @ ("true" | "false")) => Op::Literal(Data::Bool(*word == "true")),
            _ => return Err(self.unexpected("a name, a number or `(`")),
        };
        self.next += 1;
        Ok(self.node(start, op, Vec::new()))
    }

    fn right_grouped(&mut self, operator: &str, left: Rule, right: Rule, op: Op) -> Result<Node> {
        let (start, left) = (self.start(), left(self)?);
        if !self.accept(operator) {
            return Ok(left);
        }
        let right = self.nested(right)?;
        Ok(self.node(start, op, vec![left, right]))
    }

    fn joined(&mut self, spellings: [&str; 2], operand: Rule, op: Op) -> Result<Node> {
        let (start, mut parts) = (self.start(), vec![operand(self)?]);
        while spellings.iter().any(|operator| self.accept(operator)) {
            parts.push(operand(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { self.node(start, op, parts) })
    }

    fn chain(&mut self, level: Level, first: Rule, next: Rule) -> Result<Node> {
        let (start, mut parts, mut operators) = (self.start(), vec![first(self)?], Vec::new());
        while let Some(it) =
            Binary::ALL.iter().find(|it| it.1.level() == level && self.accept(it.0))
        {
            operators.push(it.1);
            parts.push(next(self)?);
        }
        Ok(match parts.len() {
            1 => parts.remove(0),
            _ => self.node(start, Op::Chain(operators), parts),
        })
    }
}
