use serde::{Deserialize, Serialize};

use super::{Expr, Filter, Name, Type};
use crate::Span;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Path {
    pub span: Span,
    pub variable: Option<Name>,
    pub selector: Option<Selector>,
    /// The span of the elements.
    pub body: Span,
    pub elements: Vec<Element>,
}

/// Chooses among the paths between the same two nodes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selector {
    /// Its words, or the name of the function.
    pub span: Span,
    /// It is written as `shortestPath(…)` or `allShortestPaths(…)`.
    pub function: bool,
    pub choice: Choice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Choice {
    Any(u64),
    Shortest(u64),
    /// All paths of the shortest lengths, of which there are so many.
    Groups(u64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Element {
    Node(Entity),
    Link(Link),
    /// A path in parentheses.
    Group {
        path: Path,
        filter: Option<Filter>,
        quantifier: Option<Repeat>,
    },
}

/// What a node or a relationship must be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entity {
    /// With its brackets. Empty for the relationship in `-->`.
    pub span: Span,
    pub variable: Option<Name>,
    /// The variable was declared before.
    pub bound: bool,
    /// The labels or types, and their span with the colon.
    pub labels: Option<(Span, Labels)>,
    /// A map or a parameter.
    pub properties: Option<Box<Expr>>,
    pub filter: Option<Filter>,
}

impl Entity {
    pub fn name(&self) -> Option<&str> {
        self.variable.as_ref().map(|name| name.text.as_str())
    }

    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref().map(|(_, labels)| labels)
    }

    /// Its type, given that of any node or of any relationship.
    pub fn labelled(&self, kind: Type) -> Type {
        let mut required = self.labels().into_iter().flat_map(Labels::required).map(String::from);
        match kind {
            Type::Node(_) => Type::Node(required.collect()),
            _ => Type::Relationship(required.next()),
        }
    }
}

/// A relationship in a pattern.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    /// From one end of the arrow to the other.
    pub span: Span,
    pub entity: Entity,
    pub direction: Direction,
    /// `*1..3`
    pub length: Option<Repeat>,
    /// `{1,3}`, `+` or `*` after the arrow.
    pub quantifier: Option<Repeat>,
}

impl Link {
    pub fn repeat(&self) -> Option<Repeat> {
        self.length.or(self.quantifier)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Right,
    Left,
    Either,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Repeat {
    pub span: Span,
    pub min: u64,
    pub max: Option<u64>,
}

/// An expression over labels or relationship types.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Labels {
    pub span: Span,
    pub kind: LabelsKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LabelsKind {
    Name(String),
    /// `%`
    Any,
    /// `$(…)`
    Dynamic(Box<Expr>),
    Parenthesised(Box<Labels>),
    Not(Box<Labels>),
    /// Joined by `&` or `:`.
    All(Vec<Labels>),
    /// Joined by `|`.
    Either(Vec<Labels>),
}

impl Labels {
    /// The names that whatever matches must have.
    pub fn required(&self) -> Vec<&str> {
        match &self.kind {
            LabelsKind::Name(name) => vec![name],
            LabelsKind::Parenthesised(inner) => inner.required(),
            LabelsKind::All(operands) => operands.iter().flat_map(Self::required).collect(),
            _ => Vec::new(),
        }
    }
}
