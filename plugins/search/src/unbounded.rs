//! Proves that a system has no end of states.

use std::collections::BTreeSet;

use mutrig_sdk::{CheckReport, Limit};

use crate::collections::{Interner, Tree};
use crate::{Budget, Job, Moves, System, Usage};

/// The longest loop that is looked for.
const LOOP: usize = 256;
/// The states after which a search is first suspected of having no end.
const FIRST_SUSPICION: u64 = 1_000;
/// The most states of an unbounded system that are searched, unless the job says otherwise.
const UNBOUNDED_STATES: u64 = 1_000_000;

/// Watches a search grow, and spends a small share of its effort on proving that it has no end.
pub struct Growth<'a, S> {
    system: &'a S,
    job: &'a Job<'a>,
    most: u64,
    suspicion: u64,
    unbounded: Vec<u32>,
}

impl<'a, S: System> Growth<'a, S> {
    /// For a search that may store `most` states.
    pub fn new(system: &'a S, most: u64, job: &'a Job<'a>) -> Self {
        Self { system, job, most, suspicion: FIRST_SUSPICION, unbounded: Vec::new() }
    }

    /// How many states the search may store, now that it has so many.
    pub fn most_states(&mut self, states: u64) -> u64 {
        if states >= self.suspicion {
            self.suspicion = 8 * states;
            self.prove(20_000 + states / 8);
        }
        self.most
    }

    fn prove(&mut self, work: u64) {
        if self.unbounded.is_empty() {
            self.unbounded = unbounded(self.system, &Budget::whole(self.job, u64::MAX, work));
            if !self.unbounded.is_empty() {
                self.most = self.most.min(self.job.states_or(UNBOUNDED_STATES));
            }
        }
    }

    /// Says what grows without bound, if a limit ended the search.
    pub fn conclude(mut self, report: &mut CheckReport) {
        if matches!(report.limit, Some(Limit::States | Limit::Memory)) {
            // A longer look may find more observables than the first proof did.
            let found = std::mem::take(&mut self.unbounded);
            self.prove(200_000);
            report.unbounded =
                if found.len() > self.unbounded.len() { found } else { self.unbounded };
        }
    }
}

/// The observables that are proved, within the budget, to grow without bound as the moves
/// interleave.
fn unbounded(system: &impl System, budget: &Budget) -> Vec<u32> {
    let mut states = Interner::default();
    let mut tree = Tree::new([states.insert(&system.initial()).0]);
    let (mut moves, mut work, mut grown) = (Moves::default(), 0, BTreeSet::new());
    while let Some((index, state)) = tree.visit() {
        if !budget.allows(Usage { states: states.count().into(), work, bytes: states.bytes() }) {
            break;
        }
        if let Some((_, observables)) = pump(system, &states, &tree, index, &mut work) {
            grown.extend(observables);
        }
        moves.load(system, &states[state]);
        work += moves.work(&states[state]);
        for (made, next) in moves.iter() {
            tree.reach(states.insert(next).0, Some((index, made.transition)));
        }
    }
    grown.into_iter().collect()
}

/// The length of the shortest loop that ends at the node and can be repeated for ever, and what
/// grows in it. The tree's nodes are states, and its edges transitions.
pub(crate) fn pump(
    system: &impl System,
    states: &Interner<u8>,
    tree: &Tree<u32, u32>,
    index: u32,
    work: &mut u64,
) -> Option<(usize, Vec<u32>)> {
    let later = &states[tree.node(index)];
    let mut transitions = [0; LOOP];
    tree.ancestors(index).zip((0..LOOP).rev()).find_map(|((ancestor, transition), start)| {
        *work += 1;
        transitions[start] = transition;
        let grown = system.pumped(&states[tree.node(ancestor)], later, &transitions[start..]);
        (!grown.is_empty()).then_some((LOOP - start, grown))
    })
}
