use serde::{Deserialize, Serialize};

use super::{Binary, Filter, Labels, Name, Part, Path, Precedence, Query, Type};
use crate::{Datum, Span};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
    pub ty: Type,
    /// False only if no data can make it null.
    pub nullable: bool,
    /// If it is a count of things, the least that it can be.
    pub least: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExprKind {
    Literal(Datum),
    Parameter(String),
    /// Also the part of a sort key that repeats a column, which then goes by the column's name.
    Variable(String),
    /// The subject of a `CASE`, unwritten in `WHEN > 1`.
    Subject,
    Parenthesised(Box<Expr>),
    List(Vec<Expr>),
    /// With a subject, a map projection. `all` is its `.*`.
    Map {
        subject: Option<Box<Expr>>,
        all: bool,
        entries: Vec<Entry>,
    },
    Property(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Slice {
        list: Box<Expr>,
        from: Option<Box<Expr>>,
        to: Option<Box<Expr>>,
    },
    HasLabels(Box<Expr>, Labels),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// A comparison whose left side is a bare comparison is a chain, as in `a < b < c`.
    Binary {
        left: Box<Expr>,
        operator: Binary,
        at: Span,
        right: Box<Expr>,
    },
    /// `IS NULL` and its like. `at` is all that follows the subject.
    Is {
        subject: Box<Expr>,
        at: Span,
        negated: bool,
        test: Test,
    },
    /// The name is in lower case. `count(*)` has no arguments.
    Call {
        name: Name,
        distinct: Option<Span>,
        arguments: Vec<Expr>,
    },
    Case {
        subject: Option<Box<Expr>>,
        arms: Vec<Arm>,
        otherwise: Option<Box<Expr>>,
    },
    Loop(Box<Loop>),
    /// A pattern as a condition, as a `shortestPath`, or with a result as a comprehension.
    Pattern {
        path: Box<Path>,
        filter: Option<Filter>,
        result: Option<Box<Expr>>,
    },
    Subquery {
        form: SubqueryForm,
        keyword: Span,
        query: Box<Query>,
    },
}

/// An entry of a map. In a projection, `.key` has the subject's property as its value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub span: Span,
    pub key: Name,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Test {
    Null,
    /// The type in upper case, and its last `NOT NULL` or `!`.
    Type {
        name: Name,
        not_null: Option<Span>,
    },
    /// With its normal form.
    Normalized(String),
}

/// A `WHEN`. In a `CASE` with a subject, each condition is a value or a test of the subject.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arm {
    pub span: Span,
    pub conditions: Vec<Expr>,
    pub result: Expr,
}

/// A list comprehension, a quantifier or a `reduce`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    /// `all`, `any`, `none` or `single`, in lower case.
    pub quantifier: Option<Name>,
    /// The accumulator of a `reduce`, and its first value.
    pub accumulator: Option<(Name, Expr)>,
    pub variable: Name,
    pub list: Expr,
    pub filter: Option<Filter>,
    pub result: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SubqueryForm {
    Exists,
    Count,
    Collect,
}

const AGGREGATES: &str = "avg collect count max min percentilecont percentiledisc stdev stdevp sum";

impl Expr {
    /// Itself without its parentheses.
    pub fn bare(&self) -> &Self {
        match &self.kind {
            ExprKind::Parenthesised(inner) => inner.bare(),
            _ => self,
        }
    }

    pub fn literal(&self) -> Option<&Datum> {
        match &self.bare().kind {
            ExprKind::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&str> {
        match &self.bare().kind {
            ExprKind::Variable(name) => Some(name),
            _ => None,
        }
    }

    pub fn binary(&self) -> Option<(&Self, Binary, &Self)> {
        match &self.kind {
            ExprKind::Binary { left, operator, right, .. } => Some((left, *operator, right)),
            _ => None,
        }
    }

    pub fn call(&self) -> Option<(&str, &[Self])> {
        match &self.kind {
            ExprKind::Call { name, arguments, .. } => Some((&name.text, arguments)),
            _ => None,
        }
    }

    /// The `b` of `a < b < c`.
    pub fn chained(&self) -> Option<&Self> {
        let (left, outer, _) = self.binary()?;
        let (_, inner, middle) = left.binary()?;
        (outer.compares() && inner.compares()).then_some(middle)
    }

    /// Whether it is a test that starts with the unwritten subject of a `CASE`.
    pub fn tests_subject(&self) -> bool {
        match &self.kind {
            ExprKind::Binary { left: subject, .. } | ExprKind::Is { subject, .. } => {
                matches!(subject.kind, ExprKind::Subject)
            }
            _ => false,
        }
    }

    /// Whether it is a call of an aggregating function.
    pub fn is_aggregate(&self) -> bool {
        self.call().is_some_and(|(name, _)| AGGREGATES.split(' ').any(|known| known == name))
    }

    /// How tightly it holds together.
    pub fn precedence(&self) -> Precedence {
        match &self.kind {
            ExprKind::Binary { operator, .. } => operator.precedence(),
            ExprKind::Not(_) => Precedence::Not,
            ExprKind::Is { .. } => Precedence::Test,
            ExprKind::Negate(_) | ExprKind::HasLabels(..) => Precedence::Sign,
            _ => Precedence::Atom,
        }
    }

    /// Its outermost calls of aggregating functions, outside subqueries.
    pub fn aggregations(&self) -> Vec<&Self> {
        if self.is_aggregate() {
            return vec![self];
        }
        let children = Part::Expr(self).children();
        children.into_iter().filter_map(Part::expr).flat_map(Self::aggregations).collect()
    }

    pub fn aggregates(&self) -> bool {
        !self.aggregations().is_empty()
    }

    /// The operands of its outermost `AND`s, or else itself.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self.bare().binary() {
            Some((left, Binary::And, right)) => [left.conjuncts(), right.conjuncts()].concat(),
            _ => vec![self.bare()],
        }
    }

    /// The entries of a map, or none.
    pub fn entries(&self) -> &[Entry] {
        match &self.kind {
            ExprKind::Map { entries, .. } => entries,
            _ => &[],
        }
    }
}
