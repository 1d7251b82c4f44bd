//! From text to trees, by recursive descent.

mod constructs;
mod declarations;
mod expressions;
mod lexer;
mod parser;
mod statements;
mod symbols;
mod tree;
mod types;

use mutrig_input::{Result, Snippet};

pub(crate) use declarations::{Declaration, Declared};
pub use lexer::quote;
use parser::Parser;
pub use symbols::{Binary, Level, Relation, Symbol, Unary};
pub use tree::{Binder, Node, Op, Span};
pub use types::{Field, Form, Written};

pub fn expression(text: &Snippet) -> Result<Node> {
    Parser::whole(text, Parser::expression)
}

/// `None` if the text is blank.
pub fn guard(text: &Snippet) -> Result<Option<Node>> {
    Parser::whole(text, |it| (!it.at_end()).then(|| it.expression()).transpose())
}

/// `None` if the text is blank.
pub fn action(text: &Snippet) -> Result<Option<Node>> {
    Parser::whole(text, |it| (!it.at_end()).then(|| it.block()).transpose())
}

pub fn parameters(text: &Snippet) -> Result<Vec<Field>> {
    Parser::whole(text, |it| if it.at_end() { Ok(Vec::new()) } else { it.parameters() })
}

pub(crate) fn declarations(block: &crate::Declarations) -> Result<Vec<Declaration>> {
    Parser::whole(&block.text, |it| match &block.variable {
        Some(name) => Ok(vec![it.variable(name)?]),
        None => it.declarations(),
    })
}
