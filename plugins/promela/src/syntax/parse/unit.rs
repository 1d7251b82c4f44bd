//! What stands at the top of a model.

use mutrig_input::Result;

use super::{BRACES, BRACKETS, Mode, PARENTHESES, Parser};
use crate::syntax::token::Kind;
use crate::syntax::{Expr, Name, Process, Role, Unit};

/// Of proctypes, claims, formulas and types together.
const MAX_DEFINITIONS: usize = 2000;

impl<'a> Parser<'_, 'a> {
    pub fn units(mut self) -> Result<Vec<Unit>> {
        let mut units = Vec::new();
        let (mut formulas, mut claims, mut definitions) = (0, 0, 0);
        loop {
            self.separators();
            let start = self.ahead(0).span;
            let unit = match self.peek() {
                "" => return Ok(units),
                "inline" => {
                    self.define_inline()?;
                    continue;
                }
                "ltl" => self.ltl(&mut formulas)?,
                "typedef" => self.typedef()?,
                "mtype" if self.at_mtype_names() => self.mtype()?,
                "active" | "proctype" | "D_proctype" | "init" | "never" | "trace" | "notrace" => {
                    Unit::Process(self.process(&mut claims)?.into())
                }
                _ if self.at_declaration() => Unit::Variables(self.declaration()?),
                _ => return Err(self.expected("a declaration, a proctype or `init`")),
            };
            definitions += usize::from(!matches!(unit, Unit::Variables(_)));
            if definitions > MAX_DEFINITIONS {
                let message =
                    format!("there are over {MAX_DEFINITIONS} proctypes, formulas and types");
                return Err(self.files.error(start, message));
            }
            units.push(unit);
        }
    }

    /// A formula that is the whole text, in a model with these proctypes.
    pub fn lone_formula(mut self, proctypes: impl Iterator<Item = &'a str>) -> Result<Expr> {
        self.proctypes.extend(proctypes);
        let formula = self.formula()?;
        match self.ahead(0).kind {
            Kind::End => Ok(formula),
            _ => Err(self.expected("an operator")),
        }
    }

    fn formula(&mut self) -> Result<Expr> {
        let formula = self.nested(Mode::Formula, Self::expression)?;
        self.separators();
        Ok(formula)
    }

    fn ltl(&mut self, unnamed: &mut usize) -> Result<Unit> {
        let mut name = self.word();
        if self.at_name() {
            name = self.word();
        } else {
            name.text = format!("ltl_{unnamed}");
            *unnamed += 1;
        }
        Ok(Unit::Ltl { name, formula: self.between(BRACES, Self::formula)? })
    }

    fn typedef(&mut self) -> Result<Unit> {
        self.next();
        let (text, name) = (self.peek(), self.name()?);
        let fields = self.between(BRACES, Self::declarations)?;
        self.typedefs.insert(text);
        Ok(Unit::Typedef { name, fields })
    }

    fn at_mtype_names(&self) -> bool {
        let after = if self.ahead(1).text == ":" { 3 } else { 1 };
        matches!(self.ahead(after).text, "=" | "{")
    }

    fn mtype(&mut self) -> Result<Unit> {
        self.next();
        let set = self.eat(":").then(|| self.name()).transpose()?;
        self.eat("=");
        self.expect("{")?;
        let mut names = vec![self.name()?];
        while !self.eat("}") {
            if !self.eat(",") {
                names.push(self.name()?);
            }
        }
        Ok(Unit::Mtype { set, names })
    }

    fn process(&mut self, claims: &mut usize) -> Result<Process> {
        let start = self.ahead(0).span;
        let mut active = matches!(self.peek(), "active" | "init").then(|| Expr::number(1, start));
        if self.eat("active") && self.peek() == "[" {
            active = Some(self.between(BRACKETS, Self::expression)?);
        }
        let role = match (self.peek(), self.ahead(0).span == start) {
            ("proctype", _) => Role::Proctype,
            ("D_proctype", _) => Role::Deterministic,
            ("init", true) => Role::Init,
            ("never", true) => Role::Never,
            ("trace", true) => Role::Trace,
            ("notrace", true) => Role::Notrace,
            _ => return Err(self.expected("`proctype`")),
        };
        let keyword = self.word();
        let (name, parameters) = match role {
            Role::Proctype | Role::Deterministic => {
                (self.name()?, self.between(PARENTHESES, Self::declarations)?)
            }
            Role::Never if self.at_name() => (self.word(), Vec::new()),
            Role::Never => (Name { text: format!("never_{claims}"), ..keyword }, Vec::new()),
            _ => (keyword, Vec::new()),
        };
        *claims += usize::from(role == Role::Never);
        let priority = self.priority()?;
        let provided = self.eat("provided").then(|| self.between(PARENTHESES, Self::expression));
        let (provided, body) = (provided.transpose()?, self.block()?);
        let span = self.since(start);
        Ok(Process { role, name, active, parameters, priority, provided, body, span })
    }

    pub(super) fn priority(&mut self) -> Result<Option<i32>> {
        self.eat("priority").then(|| self.number()).transpose()
    }
}
