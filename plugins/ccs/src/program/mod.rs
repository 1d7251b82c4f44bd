//! A model that has been checked, with numbers for its names.

mod compile;
mod ends;
mod expression;
mod recursion;
mod terms;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use mutrig_input::{Diagnostic, Position, Source};

pub use ends::End;
pub use expression::{Expr, shown};
pub use terms::Term;
use terms::Terms;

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

#[derive(Clone, PartialEq, Hash)]
pub struct Definition {
    pub parameters: Vec<u32>,
    pub body: usize,
}

pub struct Program {
    pub source: Arc<Source>,
    pub names: Arc<Names>,
    pub terms: Terms,
    definitions: Arc<IndexMap<String, Definition>>,
    /// In a mutant that shares all else with its original, the one definition that it has anew.
    redefined: Option<(usize, Definition)>,
    pub start: usize,
    /// For each action, how many values it carries.
    pub arities: Arc<[usize]>,
    /// The actions that need no partner.
    pub spontaneous: Vec<u32>,
}

impl Program {
    pub fn definition(&self, index: usize) -> &Definition {
        match &self.redefined {
            Some((redefined, definition)) if *redefined == index => definition,
            _ => &self.definitions[index],
        }
    }

    pub fn redefined(&self) -> Option<usize> {
        self.redefined.as_ref().map(|it| it.0)
    }

    pub fn position(&self, term: usize) -> Position {
        self.source.position(self.terms.traits(term).offset as usize)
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

    /// The same for programs that differ only in spaces, comments and brackets. There is none if a
    /// definition was replaced by its like.
    pub fn fingerprint(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        match &self.redefined {
            Some((index, new)) if *new == self.definitions[*index] => return None,
            Some(new) => (new, Vec::from_iter(self.terms.own())).hash(&mut hasher),
            None => {
                let terms = Vec::from_iter(self.terms.iter());
                (terms, self.definitions.as_slice(), self.start).hash(&mut hasher);
            }
        }
        Some(hasher.finish())
    }
}
