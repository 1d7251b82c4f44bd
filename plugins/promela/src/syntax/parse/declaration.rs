//! Declarations of variables, parameters and fields.

use mutrig_input::Result;

use super::{BRACES, BRACKETS, Parser};
use crate::syntax::{Initial, Type, Variable, Visibility};

impl Parser<'_, '_> {
    pub(super) fn at_declaration(&self) -> bool {
        let word = self.peek();
        visibility(word).is_some() || built_in(word).is_some() || self.typedefs.contains(word)
    }

    /// Declarations up to a closing bracket.
    pub(super) fn declarations(&mut self) -> Result<Vec<Variable>> {
        let mut variables = Vec::new();
        while !matches!(self.peek(), ")" | "}") {
            variables.extend(self.declaration()?);
            self.separators();
        }
        Ok(variables)
    }

    pub(super) fn declaration(&mut self) -> Result<Vec<Variable>> {
        let visibility = visibility(self.peek()).inspect(|_| self.at += 1);
        let ty = self.ty()?;
        self.list(|this| {
            let name = this.name()?;
            let bits = this.eat(":").then(|| this.number()).transpose()?;
            Ok(Variable {
                name,
                ty: ty.clone(),
                visibility: visibility.unwrap_or(Visibility::Plain),
                bits: bits.map(i32::unsigned_abs),
                length: this.index()?,
                initial: this.eat("=").then(|| this.initial()).transpose()?,
            })
        })
    }

    fn ty(&mut self) -> Result<Type> {
        if self.typedefs.contains(self.peek()) {
            return Ok(Type::Typedef(self.word()));
        }
        let ty = built_in(self.peek()).ok_or_else(|| self.expected("a type"))?;
        self.next();
        Ok(match ty {
            Type::Mtype(_) if self.eat(":") => Type::Mtype(Some(self.name()?)),
            ty => ty,
        })
    }

    fn initial(&mut self) -> Result<Initial> {
        Ok(match self.peek() {
            "{" => Initial::List(self.between(BRACES, |this| this.list(Self::expression))?),
            "[" => {
                let capacity = self.between(BRACKETS, Self::expression)?;
                self.expect("of")?;
                let fields = self.between(BRACES, |this| this.list(Self::ty))?;
                Initial::Channel { capacity, fields }
            }
            _ => Initial::Value(self.expression()?),
        })
    }
}

fn visibility(word: &str) -> Option<Visibility> {
    match word {
        "hidden" => Some(Visibility::Hidden),
        "show" => Some(Visibility::Show),
        "local" => Some(Visibility::Local),
        _ => None,
    }
}

fn built_in(word: &str) -> Option<Type> {
    match word {
        "bit" => Some(Type::Bit),
        "bool" => Some(Type::Bool),
        "byte" | "pid" => Some(Type::Byte),
        "short" => Some(Type::Short),
        "int" => Some(Type::Int),
        "unsigned" => Some(Type::Unsigned),
        "chan" => Some(Type::Chan),
        "mtype" => Some(Type::Mtype(None)),
        _ => None,
    }
}
