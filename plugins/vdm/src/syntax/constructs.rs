//! What begins with a word or a bracket of its own: branches, binders and collections.

use mutrig_input::Result;

use super::parser::{Parser, Rule};
use super::{Binder, Node, Op};
use crate::Data;

pub type Construct = (Op, Vec<Node>);

const QUANTIFIERS: &[(&str, Binder)] =
    &[("forall", Binder::Forall), ("exists", Binder::Exists), ("exists1", Binder::ExistsOne)];

impl Parser {
    pub fn construct(&mut self) -> Result<Option<Construct>> {
        if let Some(&(_, binder)) = QUANTIFIERS.iter().find(|it| self.accept_prefix(it.0)) {
            self.bind(binder, Vec::new()).map(Some)
        } else if self.accept("{") {
            self.braces().map(Some)
        } else if self.accept("[") {
            self.collection("]", Op::Seq, Binder::Seq).map(Some)
        } else {
            self.control(Self::inner, true)
        }
    }

    /// `if`, `cases` or `let`, around expressions or around statements.
    pub fn control(&mut self, body: Rule, needs_else: bool) -> Result<Option<Construct>> {
        if self.accept("if") {
            self.conditional(body, needs_else).map(Some)
        } else if self.accept_prefix("cases") {
            self.cases(body).map(Some)
        } else if self.accept_prefix("let") {
            self.definitions(body).map(Some)
        } else {
            Ok(None)
        }
    }

    /// What follows `if` or `elseif`.
    fn conditional(&mut self, body: Rule, needs_else: bool) -> Result<Construct> {
        let condition = self.inner()?;
        // A statement may be C's `if (c) a; else b;`.
        if needs_else || self.sees(0, "then") || !condition.span.text().starts_with('(') {
            self.expect("then")?;
        }
        let mut parts = vec![condition, body(self)?];
        if self.sees(1, "else") {
            self.accept(";");
        }
        let start = self.start();
        if self.accept("elseif") {
            let (op, rest) = self.nested(|it| it.conditional(body, needs_else))?;
            parts.push(self.node(start, op, rest));
        } else if needs_else || self.sees(0, "else") {
            self.expect("else")?;
            parts.push(body(self)?);
        }
        Ok((Op::If, parts))
    }

    fn cases(&mut self, body: Rule) -> Result<Construct> {
        let mut parts = vec![self.inner()?];
        self.expect(":")?;
        loop {
            let (start, others) = (self.start(), self.accept("others"));
            let mut alternative = if others { Vec::new() } else { self.commas(Self::inner)? };
            self.expect("->")?;
            alternative.push(body(self)?);
            parts.push(self.node(start, Op::Alternative, alternative));
            if others || !self.accept(",") {
                return self.expect("end").map(|()| (Op::Cases, parts));
            }
        }
    }

    /// What follows `let`, or a comma in it.
    fn definitions(&mut self, body: Rule) -> Result<Construct> {
        let name = self.name()?;
        let value = if self.accept(":") { self.typed("=")? } else { self.after("=")? };
        let start = self.start();
        let rest = if self.accept(",") {
            let (op, parts) = self.nested(|it| it.definitions(body))?;
            self.node(start, op, parts)
        } else {
            self.expect("in")?;
            body(self)?
        };
        Ok((Op::Let(name), vec![value, rest]))
    }

    /// The symbol or word, and then an expression.
    pub fn after(&mut self, text: &str) -> Result<Node> {
        self.expect(text)?;
        self.inner()
    }

    /// What follows `{`.
    fn braces(&mut self) -> Result<Construct> {
        if self.accept("|-> }") {
            return Ok((Op::Map, Vec::new()));
        }
        self.collection("}", Op::Set, Binder::Set)
    }

    fn collection(&mut self, closer: &str, mut op: Op, mut binder: Binder) -> Result<Construct> {
        if self.accept(closer) {
            return Ok((op, Vec::new()));
        }
        let mut parts = vec![self.inner()?];
        if binder == Binder::Set && self.sees(0, "|->") {
            (op, binder) = (Op::Map, Binder::Map);
            parts.push(self.after("|->")?);
        }
        if self.accept("|") {
            (op, parts) = self.bind(binder, parts)?;
        } else if binder == Binder::Set && self.accept(", ...") {
            op = Op::Range;
            parts.push(self.after(",")?);
        } else {
            while self.accept(",") {
                parts.push(self.inner()?);
                if binder == Binder::Map {
                    parts.push(self.after("|->")?);
                }
            }
        }
        self.expect(closer).map(|()| (op, parts))
    }

    /// `x, y in set a, z in seq b & condition`. A comprehension needs no condition.
    fn bind(&mut self, binder: Binder, made: Vec<Node>) -> Result<Construct> {
        let (mut names, mut parts) = (Vec::new(), Vec::new());
        self.commas(|it| {
            names.extend(it.commas(Self::name)?);
            let collection = it.after(if it.sees(1, "seq") { "in seq" } else { "in set" })?;
            if names.len() > 16 {
                return Err(collection.span.error("more than 16 names are bound here"));
            }
            // Each name has a copy of the collection, so nesting would double the tree each time.
            let binds = collection.nodes().any(|node| matches!(node.op, Op::Bind(..)));
            if binds && names.len() > parts.len() + 1 {
                let error = collection.span.error("several names cannot share this collection");
                return Err(error.help("name it with `let` first"));
            }
            parts.resize(names.len(), collection);
            Ok(())
        })?;
        if binder == Binder::ExistsOne && names.len() > 1 {
            return Err(parts[1].span.error("`exists1` binds only one name"));
        }
        parts.push(match made.is_empty() || self.sees(0, "&") {
            true => self.after("&")?,
            false => self.implied(Op::Literal(Data::Bool(true))),
        });
        parts.extend(made);
        Ok((Op::Bind(binder, names), parts))
    }

    /// What the text leaves unsaid, and so has an empty span.
    pub fn implied(&self, op: Op) -> Node {
        Node::new(op, Vec::new(), self.here().at(self.start()..self.start()))
    }
}
