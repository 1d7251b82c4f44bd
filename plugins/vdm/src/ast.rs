//! An expression as it was written.

use std::ops::Range;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// In bytes of the snippet.
    pub span: Range<usize>,
}

#[derive(Debug)]
pub enum ExprKind {
    Bool(bool),
    Number(i128),
    Name(String),
    Not(Box<Expr>),
    Unary(Unary, Box<Expr>),
    /// Operators of one precedence, applied from the left. A long sum is thus no deep tree.
    Arithmetic(Box<Expr>, Vec<(Arithmetic, Expr)>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Implies(Box<[Expr; 2]>),
    Equivalent(Box<[Expr; 2]>),
    Compare(Relation, Box<[Expr; 2]>),
    /// An element and a set.
    In(Box<[Expr; 2]>),
    Set(Vec<Expr>),
    /// `{low, ..., high}`
    Range(Box<[Expr; 2]>),
    /// The condition and the two branches.
    If(Box<[Expr; 3]>),
}

#[derive(Clone, Copy, Debug)]
pub enum Unary {
    Plus,
    Minus,
    Abs,
}

#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide(crate::Division),
}

#[derive(Clone, Copy, Debug)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}
