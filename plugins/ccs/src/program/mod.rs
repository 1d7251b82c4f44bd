//! A model that has been checked, with numbers for its names. Equal terms are one term, so that equal
//! processes are one state.

mod compile;
mod ends;
mod expression;
mod recursion;

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use mutrig_input::{Diagnostic, Position, Source};

pub use ends::End;
pub use expression::{Expr, shown};

/// An output that needs no partner.
pub const DISPLAY: &str = "display";
/// An input that needs no partner, unless the model also sends it.
const TAU: &str = "tau";

/// A mutant begins with the names of its original, so that both number them alike.
#[derive(Clone, Default)]
pub struct Names {
    pub actions: IndexSet<String>,
    pub variables: IndexSet<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Term {
    Stop,
    Call {
        definition: usize,
        arguments: Vec<Expr>,
    },
    Input {
        action: u32,
        variables: Vec<u32>,
        then: usize,
    },
    Output {
        action: u32,
        values: Vec<Expr>,
        then: usize,
    },
    Choice(Vec<usize>),
    Parallel(Vec<usize>),
    If {
        condition: Expr,
        branches: [usize; 2],
    },
    /// Each of these actions has another name outside, or with `None` stays inside.
    Scope {
        changes: Vec<(u32, Option<u32>)>,
        inner: usize,
    },
}

#[derive(Hash)]
pub struct Definition {
    pub name: String,
    pub parameters: Vec<u32>,
    pub body: usize,
}

pub struct Program {
    pub source: Source,
    pub names: Names,
    pub terms: IndexSet<Term>,
    /// For each term, the variables whose values it needs, in order.
    pub free: Vec<Vec<u32>>,
    /// For each term, where it first stands in the text.
    pub offsets: Vec<u32>,
    pub definitions: Vec<Definition>,
    pub start: usize,
    /// For each action, how many values it carries.
    pub arities: Vec<usize>,
    /// The actions that need no partner.
    pub spontaneous: Vec<u32>,
}

impl Term {
    /// The terms that it is made of.
    fn parts(&self) -> &[usize] {
        match self {
            Self::Stop | Self::Call { .. } => &[],
            Self::Input { then: part, .. }
            | Self::Output { then: part, .. }
            | Self::Scope { inner: part, .. } => std::slice::from_ref(part),
            Self::Choice(parts) | Self::Parallel(parts) => parts,
            Self::If { branches, .. } => branches,
        }
    }

    pub fn action(&self) -> Option<u32> {
        match self {
            Self::Input { action, .. } | Self::Output { action, .. } => Some(*action),
            _ => None,
        }
    }

    /// The name that an action has outside this term, if it gets out.
    pub fn outside(&self, action: u32) -> Option<u32> {
        let Self::Scope { changes, .. } = self else { return Some(action) };
        changes.iter().find(|change| change.0 == action).map_or(Some(action), |change| change.1)
    }
}

impl Program {
    pub fn position(&self, term: usize) -> Position {
        self.source.position(self.offsets[term] as usize)
    }

    pub fn error(&self, term: usize, message: impl Into<String>) -> Diagnostic {
        self.position(term).error(message)
    }

    pub fn action_name(&self, action: u32) -> &str {
        &self.names.actions[action as usize]
    }

    pub fn variable_name(&self, variable: u32) -> &str {
        &self.names.variables[variable as usize]
    }

    /// The same for programs that differ only in spaces, comments and brackets.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.terms.as_slice(), &self.definitions, self.start).hash(&mut hasher);
        hasher.finish()
    }
}
