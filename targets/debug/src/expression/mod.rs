//! C expressions: parsed and typed once, and evaluated against a halted core.

mod assignment;
mod builtin;
mod code;
mod compile;
mod expand;
mod lexer;
mod machine;
mod operand;
mod operators;
mod parser;
mod place;
mod reading;
mod scalar;
mod text;
mod write;

use mutrig_input::{Diagnostic, Snippet, nearest};

pub use assignment::Assigner;
pub use code::Code;
pub use machine::{Batch, Failure, Machine, little_endian};
pub use operand::Object;
pub use parser::parse_name;
pub use place::{Home, Piece, Place};
pub use reading::Expression;
pub use scalar::{Binary, Scalar};
pub use text::Text;
pub use write::Assignments;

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
