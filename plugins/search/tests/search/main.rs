//! The searches on systems that are not nets.

mod automaton;
mod explore;
mod ltl;
mod machines;
mod steps;

use std::sync::Mutex;

use mutrig_sdk::{Host, Limits, Progress, Test};

const LIMITS: Limits = Limits { threads: 1, seed: 0, time: None, memory: 1 << 30, states: None };

#[derive(Default)]
struct Collector {
    tests: Mutex<Vec<Test>>,
    cancelled: bool,
}

impl Host for Collector {
    fn cancelled(&self) -> bool {
        self.cancelled
    }

    fn progress(&self, _: &Progress) {}

    fn tests(&self, chunk: Vec<Test>) {
        self.tests.lock().unwrap().extend(chunk);
    }
}
