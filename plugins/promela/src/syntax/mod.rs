//! From the text of a model to its syntax tree.

mod ast;
mod files;

pub use ast::*;
pub use files::{Files, Span};
