//! Expressions whose names have become cells.

use std::ops::Range;

use super::Width;
use crate::syntax::{Binary, Probe};

#[derive(Clone, PartialEq)]
pub enum Expr {
    Constant(i32),
    Global(u32),
    /// A cell of the running process's frame.
    Local(u32),
    Element(Box<Place>),
    /// Unary operators are written as binary ones.
    Binary(Binary, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Probe(Probe, Box<Expr>),
    Poll(Box<Pattern>),
    Pid,
    Timeout,
    NonProgress,
    Enabled(Box<Expr>),
    PcValue(Box<Expr>),
    Priority(Box<Expr>),
    /// Whether a process is at one of [`super::Spec::remote_labels`].
    At(Box<Remote>, u32),
    RemoteVariable(Box<Remote>, Box<Place>),
}

/// A cell, which indices may choose at run time.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub local: bool,
    pub offset: u32,
    pub indices: Vec<Index>,
    pub width: Width,
}

#[derive(Clone, PartialEq)]
pub struct Index {
    pub value: Expr,
    pub length: u32,
    pub stride: u32,
}

/// What a receive or a poll takes from a channel.
#[derive(Clone, PartialEq)]
pub struct Pattern {
    pub channel: Expr,
    pub fields: Vec<Field>,
    pub random: bool,
}

#[derive(Clone, PartialEq)]
pub enum Field {
    Store(Place),
    Match(Expr),
    Ignore,
}

/// The process with this pid, or else the oldest of the proctype.
#[derive(Clone, PartialEq)]
pub struct Remote {
    pub proctype: u32,
    pub pid: Option<Expr>,
}

/// As C computes it. `None` for a division by zero.
#[inline(always)]
pub fn apply(op: Binary, left: i32, right: i32) -> Option<i32> {
    Some(match op {
        Binary::Add => left.wrapping_add(right),
        Binary::Subtract => left.wrapping_sub(right),
        Binary::Multiply => left.wrapping_mul(right),
        Binary::Divide | Binary::Remainder if right == 0 => return None,
        Binary::Divide => left.wrapping_div(right),
        Binary::Remainder => left.wrapping_rem(right),
        Binary::ShiftLeft => left.wrapping_shl(right as u32),
        Binary::ShiftRight => left.wrapping_shr(right as u32),
        Binary::BitAnd => left & right,
        Binary::BitXor => left ^ right,
        Binary::BitOr => left | right,
        Binary::Less => (left < right).into(),
        Binary::AtMost => (left <= right).into(),
        Binary::Greater => (left > right).into(),
        Binary::AtLeast => (left >= right).into(),
        Binary::Equal => (left == right).into(),
        Binary::Unequal => (left != right).into(),
        Binary::And => (left != 0 && right != 0).into(),
        Binary::Or => (left != 0 || right != 0).into(),
        Binary::Implies
        | Binary::Equivalent
        | Binary::Until
        | Binary::WeakUntil
        | Binary::Release => {
            unreachable!("the compiler leaves these to formulas")
        }
    })
}

impl Expr {
    /// Computed at once if both sides are constant.
    pub fn binary(op: Binary, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (&Self::Constant(a), &Self::Constant(b)) => apply(op, a, b).map(Self::Constant),
            _ => None,
        }
        .unwrap_or_else(|| Self::Binary(op, Box::new([left, right])))
    }

    /// Visits the expression and all its parts.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        let mut walk = |part: &'a Self| part.walk(visit);
        match self {
            Self::Constant(_) | Self::Global(_) | Self::Local(_) => {}
            Self::Pid | Self::Timeout | Self::NonProgress => {}
            Self::Element(place) => place.operands().for_each(walk),
            Self::Binary(_, parts) => parts.iter().for_each(walk),
            Self::Conditional(parts) => parts.iter().for_each(walk),
            Self::Probe(_, part) | Self::Enabled(part) => walk(part),
            Self::PcValue(part) | Self::Priority(part) => walk(part),
            Self::Poll(pattern) => pattern.operands().for_each(walk),
            Self::At(remote, _) => remote.pid.iter().for_each(walk),
            Self::RemoteVariable(remote, place) => {
                remote.pid.iter().chain(place.operands()).for_each(walk);
            }
        }
    }
}

impl Place {
    pub fn read(self) -> Expr {
        match (self.indices.is_empty(), self.local) {
            (true, false) => Expr::Global(self.offset),
            (true, true) => Expr::Local(self.offset),
            (false, _) => Expr::Element(Box::new(self)),
        }
    }

    /// Every cell that it may be lies in this range.
    pub fn reach(&self) -> Range<u32> {
        let last: u32 = self.indices.iter().map(|index| (index.length - 1) * index.stride).sum();
        self.offset..self.offset + last + 1
    }

    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.indices.iter().map(|index| &index.value)
    }
}

impl Pattern {
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let matched = self.fields.iter().filter_map(|field| match field {
            Field::Match(value) => Some(value),
            _ => None,
        });
        matched.chain([&self.channel])
    }
}

impl Field {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Store(place) => Some(place),
            _ => None,
        }
    }
}
