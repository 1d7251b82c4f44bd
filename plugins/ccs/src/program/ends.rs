//! What a process may ever offer or call, whatever its values are.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;
use mutrig_input::Result;

use super::{Program, Term};

/// The most terms under different relabellings, and the most names in all relabellings.
const MAX_WORK: usize = 5_000_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct End {
    /// Its name outside the process, or else where it is restricted.
    pub action: u32,
    pub sends: bool,
    pub restricted: bool,
}

impl End {
    pub fn open(action: u32, sends: bool) -> Self {
        Self { action, sends, restricted: false }
    }
}

impl Program {
    pub fn ends(&self, term: usize) -> Result<BTreeSet<End>> {
        let actions = 0..self.names.actions.len() as u32;
        // A context gives each action its name outside, and says whether it is restricted.
        let mut contexts: IndexSet<Vec<(u32, bool)>> =
            [actions.clone().map(|it| (it, false)).collect()].into();
        let (mut ends, mut seen, mut open) = (BTreeSet::new(), HashSet::new(), vec![(term, 0)]);
        while let Some((index, mut context)) = open.pop() {
            if !seen.insert((index, context)) {
                continue;
            }
            if seen.len() + contexts.len() * actions.len() > MAX_WORK {
                return Err(self.error(index, "the relabellings combine in too many ways"));
            }
            let (term, outer) = (&self.terms[index], &contexts[context]);
            if let Some(action) = term.action() {
                let (action, restricted) = outer[action as usize];
                ends.insert(End { action, sends: matches!(term, Term::Output { .. }), restricted });
            } else if let Term::Scope { .. } = term {
                let name =
                    |action| term.outside(action).map_or((action, true), |it| outer[it as usize]);
                context = contexts.insert_full(actions.clone().map(name).collect()).0;
            } else if let Term::Call { definition, .. } = term {
                open.push((self.definition(*definition).body, context));
            }
            open.extend(term.parts().iter().map(|&part| (part, context)));
        }
        Ok(ends)
    }

    /// The definitions that may be called between one of these prefixes and the next.
    pub fn called_after(&self, prefixes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut open = Vec::from_iter(prefixes.into_iter().flat_map(|it| self.terms[it].parts()));
        let (mut called, mut seen) = (Vec::new(), HashSet::new());
        while let Some(&term) = open.pop() {
            match &self.terms[term] {
                Term::Input { .. } | Term::Output { .. } => {}
                _ if !seen.insert(term) => {}
                Term::Call { definition, .. } => {
                    called.push(*definition);
                    open.push(&self.definition(*definition).body);
                }
                other => open.extend(other.parts()),
            }
        }
        called
    }

    /// The terms that run side by side from the start.
    pub fn components(&self) -> BTreeSet<usize> {
        let (mut components, mut open) = (BTreeSet::new(), vec![self.start]);
        while let Some(term) = open.pop() {
            match &self.terms[term] {
                Term::Call { definition, .. } => open.push(self.definition(*definition).body),
                Term::Parallel(parts) => open.extend(parts),
                _ => drop(components.insert(term)),
            }
        }
        components
    }
}
