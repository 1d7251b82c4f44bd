//! From a counterexample to the edits that could rule it out.

mod blocks;
mod orderings;

use hashbrown::HashMap;

use super::edit::Edit;
use super::outline::Outline;
use crate::check::{Cause, Violation};
use crate::machine::Machine;
use crate::verify::Questions;

/// A violation in the faulty model, or in a candidate for its repair.
pub struct Counterexample<'a> {
    pub outline: &'a Outline<'a>,
    pub questions: &'a Questions,
    pub violation: &'a Violation,
    /// From the ids of the candidate's statements to those of the faulty model's.
    pub origins: &'a HashMap<u32, u32>,
}

/// The kinds of edit to propose. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Means {
    /// Only what changes a process itself, for when no order of the processes is right.
    Processes,
    Blocks,
    Rendezvous,
}

impl Counterexample<'_> {
    pub fn edits(&self, means: Means) -> Vec<Edit> {
        let mut edits = blocks::around_declarations(self.outline);
        if means >= Means::Blocks {
            edits.extend(blocks::around_interruptions(self));
        }
        if means >= Means::Rendezvous {
            edits.extend(orderings::rendezvous(self));
        }
        if means >= Means::Rendezvous || self.violation.cause == Cause::Deadlock {
            edits.extend(orderings::swaps(self));
        }
        edits.sort();
        edits.dedup();
        edits
    }

    /// The id in the faulty model of a compiled statement. `None` if an edit added it.
    fn origin(&self, statement: u32) -> Option<u32> {
        self.origins.get(&self.questions.spec.statement(statement).id?).copied()
    }

    /// The statements of the faulty model that it runs, in order.
    fn statements(&self) -> Vec<u32> {
        let moves = self.violation.moves.iter();
        let ran =
            moves.flat_map(|it| [Some(it.statement), it.receiver.map(|(_, receive)| receive)]);
        ran.filter_map(|statement| self.origin(statement?)).collect()
    }

    /// The statements that the processes stand before at its end. `None` for one that an edit added.
    pub fn awaited(&self) -> Vec<Option<u32>> {
        let spec = &self.questions.spec;
        let Ok(mut machine) = Machine::new(spec) else { return Vec::new() };
        self.violation.moves.iter().all(|made| machine.apply(made).is_ok());
        let waiting =
            machine.processes().map(|it| machine.at(it)).filter(|&at| !spec.location(at).marks.end);
        waiting
            .flat_map(|at| spec.offered(at))
            .map(|(statement, _)| self.origin(statement))
            .collect()
    }
}
