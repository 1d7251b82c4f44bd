//! Mutants of a model, which are edits of its text.

mod judge;
mod operators;
mod view;

pub use judge::judge;
use mutrig_sdk::views::promela::Promela;
use mutrig_sdk::{Diagnostic, Error, Message, Result, Splice};
pub use operators::OPERATORS;

use crate::syntax::Program;

/// What is mutated has its includes put in, so that a mutant's file stands alone.
fn text(program: &Program) -> &str {
    program.joined.as_deref().unwrap_or(program.files.source(0).text())
}

pub fn view(program: &Program) -> Result<Promela> {
    Ok(view::of(&program.edited(text(program))?))
}

pub fn mutant(program: &Program, edits: &Message) -> Result<Program> {
    let text = Splice::apply(text(program), &edits.decode::<Vec<Splice>>()?)?;
    program.edited(&text).map_err(invalid)
}

pub fn invalid(cause: Diagnostic) -> Error {
    Error::InvalidMutant(cause.message)
}
