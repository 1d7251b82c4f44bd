use mutrig_input::Result;

use super::constructs::Construct;
use super::parser::Parser;
use super::{Node, Op};

const REFUSED: &[&str] = &["atomic", "def", "return", "trap"];

impl Parser {
    /// Statements up to `)` or the end, each ended by `;` or by its line.
    pub fn block(&mut self) -> Result<Node> {
        let (start, mut parts) = (self.start(), Vec::new());
        while !self.at_end() && !self.sees(0, ")") {
            let at = self.start();
            if self.accept_prefix("dcl") {
                let (op, rest) = self.declare()?;
                parts.push(self.node(at, op, rest));
            } else {
                parts.push(self.statement()?);
                self.end_statement()?;
            }
        }
        Ok(self.node(start, Op::Block, parts))
    }

    fn end_statement(&mut self) -> Result<()> {
        let ended = self.accept(";") || self.at_end() || self.sees(0, ")") || self.starts_line(0);
        if ended { Ok(()) } else { Err(self.unexpected("`;`")) }
    }

    /// What follows `dcl`, or a comma in it. The name lasts to the end of the block.
    fn declare(&mut self) -> Result<Construct> {
        let name = self.name()?;
        self.expect(":")?;
        let (value, start) = (self.typed(":=")?, self.start());
        let rest = if self.accept(",") {
            let (op, parts) = self.nested(Self::declare)?;
            self.node(start, op, parts)
        } else {
            self.end_statement()?;
            self.nested(Self::block)?
        };
        Ok((Op::Declare(name), vec![value, rest]))
    }

    fn body(&mut self) -> Result<Node> {
        self.nested(Self::statement)
    }

    fn statement(&mut self) -> Result<Node> {
        let start = self.start();
        let (op, parts) = if let Some(control) = self.control(Self::body, false)? {
            control
        } else if self.accept("(") {
            let block = self.nested(Self::block)?;
            self.expect(")")?;
            (block.op, block.parts)
        } else if self.sees(1, ":=") {
            self.assignment()?
        } else if self.accept("skip") {
            (Op::Skip, Vec::new())
        } else if self.accept("while") {
            (Op::While, vec![self.inner()?, self.loop_body()?])
        } else if self.accept("for") {
            self.for_loop()?
        } else if let Some(word) = REFUSED.iter().find(|word| self.sees(0, word)) {
            return Err(self.here().error(format!("`{word}` is outside this subset of VDM-SL")));
        } else if self.sees_assignment() {
            self.assignment()?
        } else {
            self.output()?
        };
        Ok(self.node(start, op, parts))
    }

    /// Tells `a(i) := 1` from the output `a(i)`.
    fn sees_assignment(&mut self) -> bool {
        let start = self.next;
        let target = self.attempt(Self::target).is_some();
        let found = target && [":=", "=", "++"].iter().any(|symbol| self.sees(0, symbol));
        self.next = start;
        found || self.sees(1, "[")
    }

    fn target(&mut self) -> Result<Node> {
        let (start, name) = (self.start(), self.name()?);
        self.applied(self.node(start, Op::Name(name), Vec::new()))
    }

    fn assignment(&mut self) -> Result<Construct> {
        let target = self.target()?;
        let value = self.after(":=")?;
        Ok((Op::Assign, vec![target, value]))
    }

    /// `beep`, `^beep(1)` or `sent(len: n + 1)`
    fn output(&mut self) -> Result<Construct> {
        self.accept("^");
        let name = self.name().map_err(|_| self.unexpected("a statement"))?;
        let argument = |it: &mut Self| match it.sees(1, ":") {
            true => Ok((Some(it.name()?), it.after(":")?)),
            false => Ok((None, it.inner()?)),
        };
        let called = !self.starts_line(0) && self.accept("(");
        let arguments = if called { self.until(")", argument)? } else { Vec::new() };
        let (labels, parts) = arguments.into_iter().unzip();
        Ok((Op::Emit((name, labels).into(), 0), parts))
    }

    fn for_loop(&mut self) -> Result<Construct> {
        if self.sees(0, "all") && !self.sees(1, "=") && !self.sees(1, "in") {
            self.next += 1;
        }
        let name = self.name()?;
        if self.accept("in set") || self.accept("in") {
            return Ok((Op::Each(name), vec![self.inner()?, self.loop_body()?]));
        }
        let (first, last) = (self.after("=")?, self.after("to")?);
        let step = if self.accept("by") { self.inner()? } else { self.implied(Op::Number(1)) };
        Ok((Op::For(name), vec![first, last, step, self.loop_body()?]))
    }

    fn loop_body(&mut self) -> Result<Node> {
        self.expect("do")?;
        self.body()
    }
}
