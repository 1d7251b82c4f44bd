//! A system of CCS processes. Its edits are [`Splice`]s of its text.
//!
//! Processes and expressions refer to their parts by index, and each comes after its parts.

use serde::{Deserialize, Serialize};

use crate::{Span, Splice, Value, View};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ccs {
    pub text: String,
    pub definitions: Vec<Definition>,
    pub bindings: Vec<Binding>,
    /// The initial process.
    pub start: usize,
    pub processes: Vec<Process>,
    pub expressions: Vec<Expression>,
}

impl View for Ccs {
    const NAME: &'static str = "ccs";
    const VERSION: u32 = 1;
    type Edit = Splice;
}

impl Ccs {
    /// The text in a span. A name is given by its span alone.
    pub fn at(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub span: Span,
    pub name: Span,
    pub parameters: Vec<Span>,
    pub body: usize,
}

/// `(bind action "to")`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub action: Span,
    pub to: String,
    /// That of the string, with its quotes.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    /// Without the brackets around it.
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Stop,
    Call {
        name: Span,
        arguments: Vec<usize>,
    },
    Prefix {
        prefix: Prefix,
        then: usize,
    },
    Choice(Vec<usize>),
    Parallel(Vec<usize>),
    If {
        condition: usize,
        then: usize,
        otherwise: usize,
    },
    Restrict {
        process: usize,
        actions: Vec<Span>,
    },
    /// Each pair is a new name and the old one.
    Relabel {
        process: usize,
        pairs: Vec<[Span; 2]>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prefix {
    /// Without the colon.
    pub span: Span,
    pub colon: Span,
    pub action: Span,
    pub data: Data,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Data {
    /// The variables that it binds.
    Input(Vec<Span>),
    /// The expressions that it sends.
    Output(Vec<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expression {
    /// Without the brackets around it.
    pub span: Span,
    pub operation: Operation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    Literal(Value),
    Variable,
    Not(usize),
    Negate(usize),
    Binary { sign: Sign, at: Span, operands: [usize; 2] },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sign {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Plus,
    Minus,
    Times,
    Divide,
    /// It has the sign of the dividend.
    Remainder,
    /// It has the sign of the divisor.
    Modulo,
}

impl Sign {
    pub fn compares(self) -> bool {
        use Sign::*;
        matches!(self, Equal | Unequal | Less | AtMost | Greater | AtLeast)
    }
}
