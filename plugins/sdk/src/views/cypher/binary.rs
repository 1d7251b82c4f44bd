use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binary {
    Or,
    Xor,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    StartsWith,
    EndsWith,
    Contains,
    Matches,
    In,
    Add,
    Subtract,
    Concatenate,
    Multiply,
    Divide,
    Modulo,
    Power,
}

impl Binary {
    pub const LOGICAL: [Self; 3] = [Self::And, Self::Or, Self::Xor];
    pub const COMPARISONS: [Self; 6] =
        [Self::Equal, Self::Unequal, Self::Less, Self::AtMost, Self::Greater, Self::AtLeast];
    pub const TEXTUAL: [Self; 4] =
        [Self::StartsWith, Self::EndsWith, Self::Contains, Self::Matches];
    pub const ARITHMETIC: [Self; 6] =
        [Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::Modulo, Self::Power];

    pub fn compares(self) -> bool {
        Self::COMPARISONS.contains(&self)
    }

    pub fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::Xor => Precedence::Xor,
            Self::And => Precedence::And,
            _ if self.compares() => Precedence::Comparison,
            Self::Add | Self::Subtract | Self::Concatenate => Precedence::Sum,
            Self::Multiply | Self::Divide | Self::Modulo => Precedence::Product,
            Self::Power => Precedence::Power,
            _ => Precedence::Test,
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let rest = [Self::In, Self::Concatenate].into_iter().chain(Self::ARITHMETIC);
        Self::LOGICAL.into_iter().chain(Self::COMPARISONS).chain(Self::TEXTUAL).chain(rest)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "OR",
            Self::Xor => "XOR",
            Self::And => "AND",
            Self::Equal => "=",
            Self::Unequal => "<>",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::StartsWith => "STARTS WITH",
            Self::EndsWith => "ENDS WITH",
            Self::Contains => "CONTAINS",
            Self::Matches => "=~",
            Self::In => "IN",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Concatenate => "||",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "%",
            Self::Power => "^",
        }
    }
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Or,
    Xor,
    And,
    Not,
    Comparison,
    /// `IS NULL`, `IN`, `CONTAINS` and their like.
    Test,
    Sum,
    Product,
    Power,
    Sign,
    Atom,
}

impl Precedence {
    /// What the right operand of an operator of this precedence must have.
    pub fn tighter(self) -> Self {
        use Precedence::*;
        [Xor, And, Not, Comparison, Test, Sum, Product, Power, Sign, Atom, Atom][self as usize]
    }
}
