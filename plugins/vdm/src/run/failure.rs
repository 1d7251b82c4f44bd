//! What can go wrong at run time.

use std::fmt;

use mutrig_input::Diagnostic;

use crate::{Data, Span, Type};

/// What running code gives.
pub type Outcome<T> = Result<T, Box<Failure>>;

#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: Cause,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("the result overflows 64 bits")]
    Overflow,
    #[error("division by zero")]
    DivisionByZero,
    #[error("the exponent is below zero")]
    NegativeExponent,
    #[error("a `nat` would be {0}, which is below zero")]
    BelowZero(i64),
    #[error("{0} is not in `{1}`")]
    OutOfRange(Data, Type),
    #[error("{0} breaks the invariant of `{1}`")]
    TypeInvariant(Data, String),
    #[error("the invariant is broken")]
    Invariant,
    #[error("the precondition does not hold")]
    Precondition,
    #[error("there is nothing at {0}")]
    BadIndex(Data),
    #[error("the sequence is empty")]
    Empty,
    #[error("the key {0} has two values")]
    Clash(Data),
    #[error("no case matches {0}")]
    NoCase(Data),
    #[error("it does not end within {} steps", super::MAX_STEPS)]
    Endless,
    #[error("calls nest too deeply")]
    TooDeep,
}

impl Cause {
    #[cold]
    pub(crate) fn at(self, span: &Span) -> Box<Failure> {
        Box::new(Failure { cause: self, span: span.clone() })
    }

    /// What a violation calls it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Overflow => "overflow",
            Self::DivisionByZero => "division-by-zero",
            Self::BelowZero(_) | Self::OutOfRange(..) | Self::NegativeExponent => "range",
            Self::TypeInvariant(..) | Self::Invariant | Self::Precondition => "invariant",
            Self::BadIndex(_) | Self::Empty | Self::Clash(_) | Self::NoCase(_) => "undefined",
            Self::Endless | Self::TooDeep => "endless",
        }
    }
}

impl Failure {
    pub fn diagnostic(&self) -> Diagnostic {
        self.span.error(format!("in `{}`, {}", self.span.line(), self.cause))
    }
}

impl From<Box<Failure>> for Diagnostic {
    fn from(failure: Box<Failure>) -> Self {
        failure.diagnostic()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic().fmt(f)
    }
}

impl std::error::Error for Failure {}
