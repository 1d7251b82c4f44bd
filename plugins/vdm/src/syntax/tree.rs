//! One tree for expressions and statements. The checker resolves its names and types in place.

use std::ops::Range;
use std::sync::Arc;

use mutrig_input::{Diagnostic, Snippet};

use super::{Binary, Relation, Unary, Written};
use crate::{Data, Type};

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub parts: Vec<Node>,
    /// With any brackets around it.
    pub span: Span,
    pub ty: Type,
}

/// What a node does with its parts.
#[derive(Clone, Debug)]
pub enum Op {
    /// The checker makes a literal of it.
    Number(i128),
    Literal(Data),
    /// The checker makes one of the next four of it.
    Name(String),
    Variable(u32),
    Supplied(u32),
    Constant(u32),
    /// A parameter or a bound name, by its place on the stack.
    Local(u32),

    Not,
    And,
    Or,
    Implies,
    Equivalent,
    Compare(Relation),
    Unary(Unary),
    /// The operators between the parts, applied from the left. A long sum is thus no deep tree.
    Chain(Vec<Binary>),

    Set,
    /// `{low, ..., high}`
    Range,
    Seq,
    /// Keys and values take turns.
    Map,
    /// A record of the node's type.
    Make,
    /// A sequence or a map, and an index. Until it is checked, also a call.
    Apply,
    /// `sequence(first, ..., last)`
    Slice,
    /// The checker finds the index.
    Field(String, usize),
    Call(u32),
    /// Its part, or else the default value, which must be of the type.
    Typed(Box<Written>),
    /// A collection for each name, a condition, and what a comprehension makes.
    Bind(Binder, Vec<String>),

    /// A condition and two branches. A statement may lack the second.
    If,
    /// A subject, and then alternatives.
    Cases,
    /// Patterns, of which `others` has none, and a body.
    Alternative,
    /// A value and a body.
    Let(String),

    /// As `Let`, but the name can be assigned to.
    Declare(String),
    Block,
    Skip,
    Assign,
    While,
    /// The first value, the last, the step and a body.
    For(String),
    /// A collection and a body.
    Each(String),
    /// An output's name and the labels of its arguments. The checker finds the index.
    Emit(Box<(String, Vec<Option<String>>)>, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    Forall,
    Exists,
    ExistsOne,
    Set,
    Seq,
    Map,
}

/// A stretch of code.
#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Snippet>,
    /// In bytes of the source.
    pub range: Range<usize>,
}

impl Node {
    pub fn new(op: Op, parts: Vec<Self>, span: Span) -> Self {
        Self { op, parts, span, ty: Type::Any }
    }

    /// Itself and all below it, in the order of the text.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.parts.iter().rev());
            Some(next)
        })
    }

    /// How deeply its evaluation nests.
    pub fn height(&self) -> usize {
        let own = if let Op::Bind(_, names) = &self.op { 2 + 2 * names.len() } else { 1 };
        own + self.parts.iter().map(Self::height).max().unwrap_or(0)
    }

    pub fn is_connective(&self) -> bool {
        matches!(self.op, Op::Not | Op::And | Op::Or | Op::Implies | Op::Equivalent)
    }

    /// The name at the root of what is assigned to: `a` in `a(i).x`.
    pub fn root(&self) -> &Self {
        match self.op {
            Op::Apply | Op::Field(..) => self.parts[0].root(),
            _ => self,
        }
    }
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// The text on one line, with single spaces.
    pub fn line(&self) -> String {
        self.text().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error_at(self.range.start, message)
    }

    pub(crate) fn at(&self, range: Range<usize>) -> Self {
        Self { source: self.source.clone(), range }
    }
}

impl PartialEq for Span {
    /// Whether it is the very same code, and not just the same text.
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && Arc::ptr_eq(&self.source, &other.source)
    }
}
