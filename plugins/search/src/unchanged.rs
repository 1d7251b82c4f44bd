//! A formalism writes its [`System`] once, for mutants. The original is the mutant with no edits.

use mutrig_sdk::Event;

use crate::{Arguments, Moves, Question, System};

/// A model that is a [`System`] by way of its mutant with no edits.
pub trait Unchanged: Sync {
    /// It is made for each call, so it must cost next to nothing.
    fn unchanged(&self) -> impl System;
}

impl<M: Unchanged> System for M {
    fn initial(&self) -> Vec<u8> {
        self.unchanged().initial()
    }

    fn moves(&self, state: &[u8], moves: &mut Moves) {
        self.unchanged().moves(state, moves);
    }

    fn arguments(&self, state: &[u8], action: u32) -> Arguments {
        self.unchanged().arguments(state, action)
    }

    fn moves_on(&self, state: &[u8], event: &Event, moves: &mut Moves) {
        self.unchanged().moves_on(state, event, moves);
    }

    fn answers(&self, state: &[u8], question: Question) -> bool {
        self.unchanged().answers(state, question)
    }

    fn gap(&self, state: &[u8], question: Question) -> u64 {
        self.unchanged().gap(state, question)
    }

    fn control<'s>(&self, state: &'s [u8]) -> &'s [u8] {
        self.unchanged().control(state)
    }

    fn pumped(&self, earlier: &[u8], later: &[u8], transitions: &[u32]) -> Vec<u32> {
        self.unchanged().pumped(earlier, later, transitions)
    }
}
