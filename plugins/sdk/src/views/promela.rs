//! A Promela model as its text and the places in it, which is edited with [`Splice`]s.

use serde::{Deserialize, Serialize};

use crate::{Span, Splice, View};

/// An index into [`Promela::statements`].
pub type StatementId = u32;

/// What a model does. Its properties are left out: claims, formulas, and what assertions assert.
///
/// The body of an inline is here once, however often it is called.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Promela {
    /// With each `#include` replaced by its file. Every span is a range of this.
    pub text: String,
    /// The proctypes, `init`, and the inlines that they call.
    pub routines: Vec<Routine>,
    pub statements: Vec<Statement>,
    pub expressions: Vec<Expression>,
    pub channels: Vec<Channel>,
    /// The names of each set of mtypes.
    pub mtypes: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routine {
    pub name: String,
    pub body: Body,
}

/// A sequence of statements.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Body {
    /// That of an option includes its `::` and its last separator.
    pub span: Span,
    pub statements: Vec<StatementId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    pub kind: StatementKind,
    /// Without its labels.
    pub span: Span,
    pub labelled: bool,
    /// An index into [`Promela::routines`].
    pub routine: u32,
    /// Its options, or what it encloses.
    pub bodies: Vec<Body>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StatementKind {
    /// An expression that blocks while it is false.
    Guard,
    Assignment,
    Send,
    Receive,
    Run,
    Assertion,
    /// `skip`, `printf` and `printm`.
    Idle,
    /// Also `xr` and `xs`.
    Declaration,
    Else,
    /// `goto` and `break`.
    Jump,
    If,
    Do,
    /// `atomic` and `d_step`.
    Atomic,
    /// The call of an inline, or of a macro that stands for more than a simple statement.
    Call,
    /// Plain braces, `for`, `select`, `unless` and `set_priority`.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
    /// The innermost statement that it is in.
    pub statement: StatementId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExpressionKind {
    /// Just the mark of a binary operator, `++` or `--`. It may be in the body of a macro.
    Operator,
    /// `a && b` or `a || b`, with the spans of `a` and `b`.
    Connective(Span, Span),
    /// A whole guard that `!` may precede.
    Condition,
    /// `empty(c)`, `nempty(c)`, `full(c)` or `nfull(c)`, which SPIN refuses to negate.
    Probe,
    /// A number, `true`, `false`, or a macro that stands for one.
    Constant(i32),
    /// A name in one of [`Promela::mtypes`].
    Mtype,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Channel {
    pub name: String,
    /// The expression between the brackets.
    pub capacity: Span,
}

impl Promela {
    pub fn text(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    pub fn statement(&self, id: StatementId) -> &Statement {
        &self.statements[id as usize]
    }

    /// Every sequence of statements.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        let inner = self.statements.iter().flat_map(|statement| &statement.bodies);
        self.routines.iter().map(|routine| &routine.body).chain(inner)
    }
}

impl View for Promela {
    const NAME: &'static str = "promela";
    const VERSION: u32 = 1;
    type Edit = Splice;
}
