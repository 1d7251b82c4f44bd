//! A running process, with its calls and conditions unfolded down to the prefixes.

use std::rc::Rc;

use mutrig_sdk::Value;

use super::Mishap;
use super::unfold::{Scope, evaluate};
use crate::program::{Program, Term};

pub const MAX_PARTS: usize = 5000;
const MAX_DEPTH: usize = 500;
pub const TOO_LARGE: &str = "a state has more than 5000 parts, or nests deeper than 500";

#[derive(Clone)]
pub enum Process {
    Stop,
    Prefix(Leaf),
    Choice(Rc<[Process]>),
    /// A process keeps its place for as long as it lives, which is how fairness knows it.
    Parallel(Rc<[Process]>),
    /// Within the restriction or relabelling of this term.
    Scoped(usize, Rc<Process>),
}

#[derive(Clone)]
pub struct Leaf {
    pub term: usize,
    /// Those of the term's free variables.
    pub values: Rc<[Value]>,
}

impl Leaf {
    pub fn scope(&self, program: &Program) -> Scope {
        program
            .terms
            .traits(self.term)
            .free
            .iter()
            .copied()
            .zip(self.values.iter().cloned())
            .collect()
    }

    pub fn sent(&self, program: &Program) -> Result<Vec<Value>, Mishap> {
        match &program.terms[self.term] {
            Term::Output { values, .. } => evaluate(self.term, values, &self.scope(program)),
            _ => Ok(Vec::new()),
        }
    }
}

impl Process {
    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Stop)
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Stop | Self::Prefix(_) => &[],
            Self::Choice(parts) | Self::Parallel(parts) => parts,
            Self::Scoped(_, inner) => std::slice::from_ref(inner),
        }
    }

    /// The terms of the prefixes that it waits at.
    pub fn prefixes(&self) -> Vec<usize> {
        match self {
            Self::Prefix(leaf) => vec![leaf.term],
            _ => self.parts().iter().flat_map(Self::prefixes).collect(),
        }
    }

    pub fn require_small(&self) -> Result<(), Mishap> {
        self.size(0).filter(|&size| size <= MAX_PARTS).map(drop).ok_or(Mishap::TooLarge)
    }

    fn size(&self, depth: usize) -> Option<usize> {
        let own = (depth <= MAX_DEPTH).then_some(1)?;
        self.parts().iter().try_fold(own, |size, part| Some(size + part.size(depth + 1)?))
    }

    pub fn choice(branches: Vec<Self>) -> Self {
        let mut flat = Vec::new();
        for branch in branches {
            match branch {
                Self::Stop => {}
                Self::Choice(inner) => flat.extend_from_slice(&inner),
                other => flat.push(other),
            }
        }
        if flat.len() > 1 { Self::Choice(flat.into()) } else { flat.pop().unwrap_or(Self::Stop) }
    }

    /// A part that has split keeps its place for its first half, and the others take the places of
    /// processes that have ended. So a system that keeps starting short tasks is finite.
    pub fn parallel(mut parts: Vec<Self>) -> Self {
        let mut newcomers = Vec::new();
        for part in &mut parts {
            if let Self::Parallel(inner) = part {
                newcomers.extend_from_slice(&inner[1..]);
                *part = inner[0].clone();
            }
        }
        let mut newcomers = newcomers.into_iter().filter(|it| !it.has_ended());
        for (place, newcomer) in parts.iter_mut().filter(|it| it.has_ended()).zip(&mut newcomers) {
            *place = newcomer;
        }
        parts.extend(newcomers);
        while parts.pop_if(|last| last.has_ended()).is_some() {}
        if parts.is_empty() { Self::Stop } else { Self::Parallel(parts.into()) }
    }

    pub fn scoped(program: &Program, scope: usize, inner: Self) -> Self {
        // Recursion through a scope would pile it up, though once is as good as twice.
        let redundant = |within: usize| {
            let Term::Scope { changes, .. } = &program.terms[scope] else { return false };
            let within = &program.terms[within];
            let Term::Scope { changes: first, .. } = within else { return false };
            changes.iter().all(|&(old, _)| {
                within.outside(old) != Some(old) && first.iter().all(|change| change.1 != Some(old))
            })
        };
        match inner {
            Self::Stop => Self::Stop,
            Self::Scoped(within, _) if redundant(within) => inner,
            _ => Self::Scoped(scope, inner.into()),
        }
    }

    /// The process after some of its leaves have moved on, or `None` if none has.
    pub fn replaced(
        &self,
        program: &Program,
        next: &mut impl FnMut(&Leaf) -> Result<Option<Self>, Mishap>,
    ) -> Result<Option<Self>, Mishap> {
        Ok(match self {
            Self::Stop => None,
            Self::Prefix(leaf) => next(leaf)?,
            Self::Choice(branches) => {
                branches.iter().find_map(|it| it.replaced(program, next).transpose()).transpose()?
            }
            Self::Parallel(parts) => {
                let mut changed = None;
                for (place, part) in parts.iter().enumerate() {
                    if let Some(part) = part.replaced(program, next)? {
                        changed.get_or_insert_with(|| parts.to_vec())[place] = part;
                    }
                }
                changed.map(Self::parallel)
            }
            Self::Scoped(scope, inner) => {
                inner.replaced(program, next)?.map(|inner| Self::scoped(program, *scope, inner))
            }
        })
    }
}
