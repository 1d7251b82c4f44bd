//! Expressions and formulas.

use mutrig_input::Result;

use super::{BRACKETS, Mode, PARENTHESES, Parser};
use crate::syntax::token::Kind;
use crate::syntax::{Binary, Expr, ExprKind, Field, Part, Probe, Receive, Reference, Unary};

/// A chain of operators makes a tree as deep as it is long.
const MAX_OPERATORS: usize = 2000;

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.operators = 0;
        self.inner()
    }

    /// An expression that is part of another.
    fn inner(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    fn binary(&mut self, above: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        while let Some(op) = self.operator().filter(|op| op.precedence() > above) {
            self.operators += 1;
            if self.operators > MAX_OPERATORS {
                return Err(
                    self.error(format!("the expression has over {MAX_OPERATORS} operators"))
                );
            }
            let at = self.next().spelled;
            let right = self.nested(self.mode, |this| this.binary(op.precedence()))?;
            let span = left.span.to(right.span);
            left = Expr::new(ExprKind::Binary { op, at, left, right }, span);
        }
        Ok(left)
    }

    fn operator(&self) -> Option<Binary> {
        match self.peek() {
            text if self.mode == Mode::Formula => Binary::of_formula(text),
            "-" if self.at_new_statement() => None,
            text => Binary::of_code(text),
        }
    }

    fn unary(&mut self) -> Result<Expr> {
        let (start, twice) = (self.ahead(0).span, self.peek() == "!!");
        let op = if twice { Some(Unary::Not) } else { Unary::of(self.peek()) };
        let Some(op) = op.filter(|op| self.mode == Mode::Formula || !op.is_temporal()) else {
            let kind = self.primary()?;
            return Ok(Expr::new(kind, self.since(start)));
        };
        self.next();
        // `[] a == b` is about the comparison, but `[] a U b` is about `a` alone.
        let above = if op.is_temporal() { Binary::Until.precedence() } else { u8::MAX };
        let mut operand = self.nested(self.mode, |this| this.binary(above))?;
        for _ in 0..=usize::from(twice) {
            operand = Expr::new(ExprKind::Unary(op, operand), self.since(start));
        }
        Ok(operand)
    }

    fn primary(&mut self) -> Result<ExprKind> {
        if self.at_name() {
            return self.named();
        }
        if self.at_number() {
            return self.number().map(ExprKind::Number);
        }
        if self.peek() == "(" {
            return self.between(PARENTHESES, Self::parenthesised);
        }
        let before = self.at;
        Ok(match self.next().text {
            "timeout" => ExprKind::Timeout,
            "np_" => ExprKind::NonProgress,
            "enabled" => ExprKind::Enabled(self.between(PARENTHESES, Self::inner)?),
            "pc_value" => ExprKind::PcValue(self.between(PARENTHESES, Self::inner)?),
            "get_priority" => ExprKind::GetPriority(self.between(PARENTHESES, Self::inner)?),
            "run" => ExprKind::Run {
                process: self.name()?,
                arguments: self.between(PARENTHESES, |this| match this.peek() {
                    ")" => Ok(Vec::new()),
                    _ => this.list(Self::inner),
                })?,
                priority: self.priority()?,
            },
            word if let Some(probe) = Probe::of(word) => {
                ExprKind::Probe(probe, self.between(PARENTHESES, Self::reference)?)
            }
            _ => {
                self.at = before;
                return Err(self.expected("an expression"));
            }
        })
    }

    fn parenthesised(&mut self) -> Result<ExprKind> {
        let condition = self.inner()?;
        if !self.eat("->") {
            return Ok(*condition.kind);
        }
        let then = self.inner()?;
        self.expect(":")?;
        Ok(ExprKind::Conditional { condition, then, otherwise: self.inner()? })
    }

    /// A variable, a poll of a channel, or a reference into another process.
    fn named(&mut self) -> Result<ExprKind> {
        let is_proctype = self.proctypes.contains(self.peek());
        let mut reference = self.reference()?;
        let is_process = reference.parts.len() == 1;
        Ok(match (self.peek(), self.ahead(1).text) {
            ("@", _) if is_process => {
                self.next();
                ExprKind::RemoteLabel { process: reference.parts.remove(0), label: self.name()? }
            }
            (":", _) if is_process && is_proctype => {
                self.next();
                let process = reference.parts.remove(0);
                ExprKind::RemoteVariable { process, variable: self.part()? }
            }
            ("?" | "??", "[") => {
                let random = self.next().text == "??";
                let fields = self.between(BRACKETS, Self::fields)?;
                ExprKind::Poll(Receive { channel: reference, fields, random })
            }
            _ => ExprKind::Reference(reference),
        })
    }

    fn at_number(&self) -> bool {
        matches!(self.ahead(0).kind, Kind::Number | Kind::Character)
            || matches!(self.peek(), "true" | "false" | "skip")
    }

    pub(super) fn number(&mut self) -> Result<i32> {
        let token = *self.ahead(0);
        let value = match (token.kind, token.text) {
            (_, "true" | "skip") => 1,
            (_, "false") => 0,
            (Kind::Character, _) => token.character(),
            // SPIN reads a number past 2^31 as the negative one with the same bits.
            (_, text) => (text.parse::<u32>().map(u32::cast_signed))
                .map_err(|_| self.expected("a decimal number of at most 32 bits"))?,
        };
        self.next();
        Ok(value)
    }

    pub(super) fn reference(&mut self) -> Result<Reference> {
        let start = self.ahead(0).span;
        let mut parts = vec![self.part()?];
        while self.eat(".") {
            parts.push(self.part()?);
        }
        Ok(Reference { parts, span: self.since(start) })
    }

    fn part(&mut self) -> Result<Part> {
        Ok(Part { name: self.name()?, index: self.index()? })
    }

    pub(super) fn index(&mut self) -> Result<Option<Expr>> {
        (self.peek() == "[").then(|| self.between(BRACKETS, Self::inner)).transpose()
    }

    /// The fields of a receive, in which parentheses group nothing.
    pub(super) fn fields(&mut self) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        while self.peek() != "(" {
            fields.push(self.field()?);
            if !self.eat(",") && (self.peek() != "(" || self.at_new_statement()) {
                return Ok(fields);
            }
        }
        fields.extend(self.between(PARENTHESES, Self::fields)?);
        Ok(fields)
    }

    fn field(&mut self) -> Result<Field> {
        Ok(if self.eat("eval") {
            Field::Match(self.between(PARENTHESES, Self::inner)?)
        } else if self.at_name() {
            Field::Name(self.reference()?)
        } else {
            let start = self.ahead(0).span;
            let value = if self.eat("-") { self.number()?.wrapping_neg() } else { self.number()? };
            Field::Match(Expr::number(value, self.since(start)))
        })
    }
}
