//! Statements, and the semicolons that may be left out between them.

use mutrig_input::Result;

use super::{Mode, PARENTHESES, Parser};
use crate::syntax::token::Kind;
use crate::syntax::{
    Binary, BlockKind, Branch, Expr, ExprKind, Name, Range, Receive, Reference, Sequence, Span,
    Statement, StatementKind,
};

/// The widest range of a `select` that SPIN spells out.
const MAX_LISTED: i32 = 32;

impl Parser<'_, '_> {
    pub(super) fn block(&mut self) -> Result<Sequence> {
        self.expect("{")?;
        let body = self.sequence()?;
        self.expect("}")?;
        Ok(body)
    }

    /// Passes over separators, and says whether there was one.
    pub(super) fn separators(&mut self) -> bool {
        let before = self.at;
        while self.eat(";") || self.eat("->") {}
        self.at > before
    }

    fn at_end_of_sequence(&self) -> bool {
        matches!(self.peek(), "}" | "::" | "fi" | "od" | "")
    }

    fn sequence(&mut self) -> Result<Sequence> {
        self.nested(Mode::Lines, |this| {
            let mut sequence = Vec::new();
            loop {
                sequence.push(this.step()?);
                let implied =
                    this.at_new_statement() || matches!(this.previous().text, "}" | "else");
                let called = matches!(sequence.last(), Some(last) if last.is_call());
                let separated = this.separators() || implied || called;
                if this.at_end_of_sequence() {
                    return Ok(sequence);
                } else if !separated {
                    return Err(this.expected("`;` or `->`"));
                }
            }
        })
    }

    fn step(&mut self) -> Result<Statement> {
        let mut body = self.statement()?;
        if !self.eat("unless") {
            return Ok(body);
        }
        let escape = self.statement()?;
        let (labels, span) = (std::mem::take(&mut body.labels), body.span.to(escape.span));
        let kind = StatementKind::Unless { body: body.into(), escape: escape.into() };
        Ok(self.numbered(labels, kind, span))
    }

    fn statement(&mut self) -> Result<Statement> {
        let mut labels = Vec::new();
        while self.at_name() && self.ahead(1).text == ":" && !self.proctypes.contains(self.peek()) {
            labels.push(self.word());
            self.next();
        }
        if !labels.is_empty() && (self.at_end_of_sequence() || matches!(self.peek(), ";" | "->")) {
            let span = Span { opens: false, closes: false, ..self.previous().span };
            return Ok(self.numbered(
                labels,
                StatementKind::Condition(Expr::number(1, span)),
                span,
            ));
        }
        let start = self.ahead(0).span;
        let kind = self.unlabelled()?;
        Ok(self.numbered(labels, kind, self.since(start)))
    }

    fn numbered(&mut self, labels: Vec<Name>, kind: StatementKind, span: Span) -> Statement {
        self.statements += 1;
        Statement { id: self.statements - 1, labels, kind, span }
    }

    fn unlabelled(&mut self) -> Result<StatementKind> {
        if self.at_declaration() {
            return self.declaration().map(StatementKind::Declare);
        } else if self.at_call() {
            return self.call(None);
        } else if self.peek() == "{" {
            return Ok(StatementKind::Block(BlockKind::Plain, self.block()?));
        } else if self.at_end_of_sequence() {
            return Err(self.expected("a statement"));
        }
        Ok(match self.next().text {
            "if" => StatementKind::If(self.branches("fi")?),
            "do" => StatementKind::Do(self.branches("od")?),
            "atomic" => StatementKind::Block(BlockKind::Atomic, self.block()?),
            "d_step" => StatementKind::Block(BlockKind::DStep, self.block()?),
            "else" => StatementKind::Else,
            "break" => StatementKind::Break,
            "goto" => StatementKind::Goto(self.name()?),
            "assert" => StatementKind::Assert(self.expression()?),
            "printm" => StatementKind::Printm(self.between(PARENTHESES, Self::expression)?),
            "printf" => self.between(PARENTHESES, Self::printf)?,
            "set_priority" => self.between(PARENTHESES, Self::set_priority)?,
            "select" => self.between(PARENTHESES, Self::select)?,
            "return" => StatementKind::Assign(self.result()?, self.expression()?),
            "for" => {
                let (variable, range) = self.between(PARENTHESES, Self::range)?;
                self.eat(";");
                StatementKind::For { variable, range, body: self.block()? }
            }
            word @ ("xs" | "xr") => StatementKind::Exclusive {
                sends: word == "xs",
                channels: self.list(Self::reference)?,
            },
            _ => {
                self.at -= 1;
                self.simple()?
            }
        })
    }

    fn branches(&mut self, close: &str) -> Result<Vec<Branch>> {
        let mut branches = Vec::new();
        while branches.is_empty() || !self.eat(close) {
            let start = self.ahead(0).span;
            if !self.eat("::") {
                return Err(self.expected(&format!("`::`, or `{close}` after an option")));
            }
            branches.push(Branch { body: self.sequence()?, span: self.since(start) });
        }
        Ok(branches)
    }

    /// A statement that begins like an expression.
    fn simple(&mut self) -> Result<StatementKind> {
        let expression = self.expression()?;
        let ExprKind::Reference(target) = &*expression.kind else {
            return Ok(StatementKind::Condition(expression));
        };
        let target = target.clone();
        Ok(match self.peek() {
            "=" => {
                self.next();
                match self.at_call() {
                    true => self.call(Some(target))?,
                    false => StatementKind::Assign(target, self.expression()?),
                }
            }
            "++" | "--" => {
                let token = self.next();
                let op = if token.text == "++" { Binary::Add } else { Binary::Subtract };
                let span = Span { opens: false, closes: false, ..token.span };
                let (left, right) = (Expr { span, ..expression }, Expr::number(1, span));
                let sum = ExprKind::Binary { op, at: token.spelled, left, right };
                StatementKind::Assign(target, Expr::new(sum, span))
            }
            "!" | "!!" if !self.at_new_statement() => self.send(target)?,
            "?" | "??" => self.receive(target)?,
            "(" if !self.at_new_statement() => return Err(self.unknown_inline(&target)),
            _ => StatementKind::Condition(expression),
        })
    }

    fn send(&mut self, channel: Reference) -> Result<StatementKind> {
        let sorted = self.next().text == "!!";
        let mut values = self.list(Self::expression)?;
        if self.peek() == "(" && !self.at_new_statement() {
            values.extend(self.between(PARENTHESES, |this| this.list(Self::expression))?);
        }
        Ok(StatementKind::Send { channel, values, sorted })
    }

    fn receive(&mut self, channel: Reference) -> Result<StatementKind> {
        let (random, keep) = (self.next().text == "??", self.peek() == "<");
        let fields = if keep { self.between(["<", ">"], Self::fields)? } else { self.fields()? };
        Ok(StatementKind::Receive { receive: Receive { channel, fields, random }, keep })
    }

    fn printf(&mut self) -> Result<StatementKind> {
        if self.ahead(0).kind != Kind::String {
            return Err(self.expected("a format in double quotes"));
        }
        let quoted = self.next().text;
        let values = if self.eat(",") { self.list(Self::expression)? } else { Vec::new() };
        Ok(StatementKind::Printf { format: quoted[1..quoted.len() - 1].into(), values })
    }

    fn set_priority(&mut self) -> Result<StatementKind> {
        let pid = self.expression()?;
        self.expect(",")?;
        Ok(StatementKind::SetPriority { pid, priority: self.expression()? })
    }

    fn range(&mut self) -> Result<(Reference, Range)> {
        let variable = self.reference()?;
        if self.eat("in") {
            return Ok((variable, Range::In(self.reference()?)));
        }
        let (from, to) = self.bounds()?;
        Ok((variable, Range::Between(from, to)))
    }

    fn bounds(&mut self) -> Result<(Expr, Expr)> {
        self.expect(":")?;
        let from = self.expression()?;
        self.expect("..")?;
        Ok((from, self.expression()?))
    }

    fn select(&mut self) -> Result<StatementKind> {
        // SPIN's lexer spells out a plain name with two plain numbers, but never inside an inline.
        let number = |at| self.ahead(at).text.parse::<i32>().ok();
        let listed = self.calls.is_empty()
            && !self.peek().contains('_')
            && self.ahead(5).text == ")"
            && number(2).zip(number(4)).is_some_and(|(a, b)| (0..=MAX_LISTED).contains(&(b - a)));
        let (variable, (from, to)) = (self.reference()?, self.bounds()?);
        Ok(StatementKind::Select { variable, from, to, listed })
    }
}
