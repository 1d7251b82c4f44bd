//! The terms of a program. Equal terms are one term, so that equal processes are one state.

use std::ops::Index;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Expr;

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

impl Term {
    /// The terms that it is made of.
    pub(super) fn parts(&self) -> &[usize] {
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

pub struct Traits {
    /// The variables whose values the term needs, in order.
    pub free: Vec<u32>,
    /// Where it first stands in the text.
    pub offset: u32,
}

/// A mutant shares the terms of its original, and numbers its own after them.
#[derive(Default)]
pub struct Terms {
    shared: Arc<IndexMap<Term, Traits>>,
    own: IndexMap<Term, Traits>,
}

impl Terms {
    /// Makes an original's terms ready for [`Self::shared`].
    pub(super) fn share(&mut self) {
        self.shared = std::mem::take(&mut self.own).into();
    }

    pub(super) fn shared(&self) -> Self {
        Self { shared: self.shared.clone(), own: IndexMap::new() }
    }

    pub(super) fn insert(&mut self, term: Term, traits: Traits) -> usize {
        self.shared.get_index_of(&term).unwrap_or_else(|| {
            let entry = self.own.entry(term);
            let index = self.shared.len() + entry.index();
            entry.or_insert(traits);
            index
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Term> {
        self.shared.keys().chain(self.own())
    }

    pub(super) fn own(&self) -> impl Iterator<Item = &Term> {
        self.own.keys()
    }

    pub fn traits(&self, term: usize) -> &Traits {
        self.entry(term).1
    }

    fn entry(&self, term: usize) -> (&Term, &Traits) {
        let own = || self.own.get_index(term - self.shared.len());
        self.shared.get_index(term).or_else(own).expect("the term is one of these")
    }
}

impl Index<usize> for Terms {
    type Output = Term;

    fn index(&self, term: usize) -> &Term {
        self.entry(term).0
    }
}
