//! The operators, and how each is spelled.

use crate::Division;

pub trait Symbol: Copy + PartialEq + 'static {
    /// VDM-SL's spelling comes before C's.
    const ALL: &[(&str, Self)];

    fn text(self) -> &'static str {
        Self::ALL.iter().find(|it| it.1 == self).map_or("", |it| it.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
    Subset,
    ProperSubset,
}

impl Symbol for Relation {
    const ALL: &[(&str, Self)] = &[
        ("=", Self::Equal),
        ("<>", Self::Unequal),
        ("<", Self::Less),
        ("<=", Self::AtMost),
        (">", Self::Greater),
        (">=", Self::AtLeast),
        ("in set", Self::In),
        ("not in set", Self::NotIn),
        ("subset", Self::Subset),
        ("psubset", Self::ProperSubset),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Abs,
    Card,
    Dunion,
    Len,
    Head,
    Tail,
    Elems,
    Inds,
    Reverse,
    Conc,
    Dom,
    Rng,
}

impl Symbol for Unary {
    const ALL: &[(&str, Self)] = &[
        ("+", Self::Plus),
        ("-", Self::Minus),
        ("abs", Self::Abs),
        ("card", Self::Card),
        ("dunion", Self::Dunion),
        ("len", Self::Len),
        ("hd", Self::Head),
        ("tl", Self::Tail),
        ("elems", Self::Elems),
        ("inds", Self::Inds),
        ("reverse", Self::Reverse),
        ("conc", Self::Conc),
        ("dom", Self::Dom),
        ("rng", Self::Rng),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide(Division),
    Power,
    Union,
    Inter,
    Difference,
    Concat,
    Munion,
    Override,
    KeepKeys,
    DropKeys,
    KeepValues,
    DropValues,
}

impl Symbol for Binary {
    const ALL: &[(&str, Self)] = &[
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("*", Self::Multiply),
        ("div", Self::Divide(Division::Div)),
        ("mod", Self::Divide(Division::Mod)),
        ("rem", Self::Divide(Division::Rem)),
        ("**", Self::Power),
        ("union", Self::Union),
        ("inter", Self::Inter),
        ("\\", Self::Difference),
        ("^", Self::Concat),
        ("munion", Self::Munion),
        ("++", Self::Override),
        ("<:", Self::KeepKeys),
        ("<-:", Self::DropKeys),
        (":>", Self::KeepValues),
        (":->", Self::DropValues),
        ("%", Self::Divide(Division::Rem)),
    ];
}

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Sum,
    Product,
    Keys,
    Values,
    Power,
}

impl Binary {
    pub fn level(self) -> Level {
        match self {
            Self::Multiply | Self::Divide(_) | Self::Inter => Level::Product,
            Self::KeepKeys | Self::DropKeys => Level::Keys,
            Self::KeepValues | Self::DropValues => Level::Values,
            Self::Power => Level::Power,
            _ => Level::Sum,
        }
    }
}
