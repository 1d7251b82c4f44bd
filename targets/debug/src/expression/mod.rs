//! C expressions: parsed and typed once, and evaluated against a halted core.

mod assignment;
mod builtin;
mod code;
mod compile;
mod lexer;
mod machine;
mod operand;
mod operators;
mod parser;
mod place;
mod scalar;

use mutrig_input::{Diagnostic, Result, Snippet, nearest};
use mutrig_target::Value;

pub use assignment::Assignments;
pub use code::Code;
pub use machine::{Batch, Failure, Machine, little_endian};
pub use parser::parse_name;
pub use place::{Home, Piece, Place};
pub use scalar::{Binary, Scalar};

use crate::firmware::{Scope, Type};
use compile::Compiler;

/// An expression that gives a value, ready for one place in the firmware.
pub struct Expression {
    pub code: Code,
    ty: Type,
}

impl Expression {
    pub fn value(text: &Snippet, scope: Scope<'_>) -> Result<Self> {
        let (code, ty) = Compiler::new(text, scope).number(&parser::parse(text, scope)?, None)?;
        Ok(Self { code, ty })
    }

    pub fn condition(text: &Snippet, scope: Scope<'_>) -> Result<Code> {
        Compiler::new(text, scope).truth(&parser::parse(text, scope)?)
    }

    pub fn evaluate(&self, machine: &mut Machine<'_>) -> crate::PortResult<Value> {
        let value = match machine.evaluate(&self.code) {
            Ok(value) => value,
            Err(Failure::NoValue(cause)) => return Ok(Value::Unreadable(cause)),
            Err(Failure::Port(error)) => return Err(error),
        };
        Ok(match &self.ty {
            Type::Number(Scalar::Bool) => Value::Bool(value != 0),
            Type::Number(Scalar::Float(_)) => match scalar::to_float(value) {
                whole if whole.fract() == 0.0 => Value::Int(whole as i128),
                other => Value::Text(other.to_string()),
            },
            Type::Enum(enumeration) => {
                match enumeration.enumerators.iter().find(|(_, known)| *known == value) {
                    Some((name, _)) => Value::Enumerator { name: name.clone(), value },
                    None => Value::Int(value),
                }
            }
            _ => Value::Int(value),
        })
    }
}

/// A diagnostic that has yet to be given its position.
#[derive(Debug)]
pub struct Problem {
    message: String,
    help: Option<String>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, candidates) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    pub fn at(self, text: &Snippet, offset: usize) -> Diagnostic {
        Diagnostic { help: self.help, ..text.error_at(offset, self.message) }
    }
}
