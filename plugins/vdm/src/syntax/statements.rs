use mutrig_input::Result;

use super::constructs::Construct;
use super::parser::Parser;
use super::{Binary, Node, Op, Relation};
use crate::Division;

const REFUSED: &[&str] = &["atomic", "def", "return", "trap"];

/// C's assignments that compute with the old value.
const UPDATES: &[(&str, Binary)] = &[
    ("++", Binary::Add),
    ("--", Binary::Subtract),
    ("+=", Binary::Add),
    ("-=", Binary::Subtract),
    ("*=", Binary::Multiply),
    ("%=", Binary::Divide(Division::Rem)),
];

impl Parser {
    /// Statements up to a closing bracket or the end, each ended by `;`, `}` or its line.
    pub fn block(&mut self) -> Result<Node> {
        let (start, mut parts) = (self.start(), Vec::new());
        while !self.ends_block() {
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

    fn ends_block(&self) -> bool {
        self.at_end() || self.sees(0, ")") || self.sees(0, "}")
    }

    fn end_statement(&mut self) -> Result<()> {
        let braced = self.since(0).text().ends_with('}');
        let ended = self.accept(";") || self.ends_block() || self.starts_line(0) || braced;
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
        } else if let Some((_, closer)) =
            [("(", ")"), ("{", "}")].into_iter().find(|it| self.accept(it.0))
        {
            let block = self.nested(Self::block)?;
            self.expect(closer)?;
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
        let mut symbols = [":=", "=", "=="].into_iter().chain(UPDATES.iter().map(|it| it.0));
        let found = target && symbols.any(|symbol| self.sees(0, symbol));
        self.next = start;
        found || self.sees(1, "[")
    }

    fn target(&mut self) -> Result<Node> {
        let (start, name) = (self.start(), self.name()?);
        self.applied(self.node(start, Op::Name(name), Vec::new()))
    }

    fn assignment(&mut self) -> Result<Construct> {
        let (start, target) = (self.start(), self.target()?);
        let value = if let Some(&(symbol, operator)) = UPDATES.iter().find(|it| self.accept(it.0)) {
            let by =
                if symbol.ends_with('=') { self.inner()? } else { self.implied(Op::Number(1)) };
            self.node(start, Op::Chain(vec![operator]), vec![target.clone(), by])
        } else if self.accept("=") {
            self.inner().and_then(unchained)?
        } else {
            self.after(":=")?
        };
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

/// In `a = b = false`, C assigns twice where VDM-SL would compare.
fn unchained(value: Node) -> Result<Node> {
    let compares = |it: &&Node| {
        let between = || it.span.at(it.parts[0].span.range.end..it.parts[1].span.range.start);
        matches!(it.op, Op::Compare(Relation::Equal)) && between().text().trim() == "="
    };
    let first =
        value.nodes().find(compares).filter(|it| it.span.range.start == value.span.range.start);
    match first.map(|it| it.span.error("assignments cannot be chained")) {
        Some(error) => Err(error.help("assign one by one, or write `==` to compare")),
        None => Ok(value),
    }
}
