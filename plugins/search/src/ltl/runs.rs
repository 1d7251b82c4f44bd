//! What a formalism tells the search for a bad run.

use mutrig_sdk::Result;

use crate::collections::Span;

/// States, as strings of bytes, and the steps between them. The search asks about each state once.
pub trait Runs {
    fn initial(&mut self) -> Result<Vec<u8>>;
    /// Adds every step that the state enables.
    fn steps(&mut self, state: &[u8], steps: &mut Steps) -> Result<()>;
    /// For partial-order reduction: adds some of the state's steps, or else none. They must change
    /// no atom, and be independent of all that can happen before one of them does. The search sees
    /// to it that no step is put off for ever, and never asks where reduction would be unsound.
    fn ample(&mut self, _state: &[u8], _steps: &mut Steps) -> Result<()> {
        Ok(())
    }
    fn holds(&mut self, state: &[u8], atom: u32) -> Result<bool>;
}

/// The steps of one state.
#[derive(Default)]
pub struct Steps {
    /// Each with its label, its processes and the state that it leads to.
    steps: Vec<(u32, Span, Span)>,
    processes: Vec<u32>,
    bytes: Vec<u8>,
    pub(super) failed: bool,
    pub(super) partial: bool,
}

impl Steps {
    /// Adds a step. Its `label` comes back in a counterexample, and `processes` are those that
    /// take part in it, which matters to fairness alone.
    pub fn push(&mut self, label: u32, processes: &[u32], to: &[u8]) {
        let processes = Span::append(&mut self.processes, processes.iter().copied());
        self.steps.push((label, processes, Span::append(&mut self.bytes, to.iter().copied())));
    }

    /// Says that reaching this state is a violation in itself, as where an assertion fails.
    pub fn fail(&mut self) {
        self.failed = true;
    }

    /// Says that the state may have more steps than these, so that the search proves nothing.
    pub fn give_up(&mut self) {
        self.partial = true;
    }

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.processes.clear();
        self.bytes.clear();
        (self.failed, self.partial) = (false, false);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &[u32], &[u8])> {
        let steps = self.steps.iter();
        steps.map(|&(label, processes, to)| {
            (label, processes.of(&self.processes), to.of(&self.bytes))
        })
    }
}
