//! From a system's moves to the steps of a test, as `docs/verdicts.md` defines them.
//!
//! - `graph`: the settled states of one system, and its answers to each input.
//! - `hops` and `alphabet`: the moves and events that those are made of.
//! - `original` and `scout`: what only the graph of the original needs.
//! - `boot`: the first step, with its set-up inputs.
//! - `settle` and `retrace`: the outputs and silent actions inside a step.
//! - `beliefs`: what a tester knows of a correct target after what it has observed.
//! - `product`: a mutant beside those beliefs.
//! - `maze`: either of those, as the searches for a fault walk it.
//!
//! All are built lazily. The boot is treated as the one input of a state that comes before all
//! others.

mod alphabet;
mod beliefs;
mod boot;
mod graph;
mod hops;
mod maze;
mod original;
mod product;
mod retrace;
mod scout;
mod settle;

pub use alphabet::has_arguments;
pub use beliefs::{Beliefs, Branch};
pub use graph::{Edge, End, Graph};
pub use hops::{Hop, UNPROMPTED};
pub use maze::Maze;
pub use original::{observed, spelled};
pub use product::{Pair, Product};
pub use retrace::Runs;

use mutrig_sdk::{Event, Observation};

/// The state, and the belief, before the boot.
pub const OFF: u32 = 0;
/// The only input that [`OFF`] enables.
pub const BOOT: u32 = u32::MAX;
/// The empty sequence of outputs.
pub const SILENCE: u32 = 0;

/// A step of a test. The first step of every test is the boot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub input: Event,
    /// What the target must show for the test to go on, where the model allows it a choice.
    pub choice: Option<Box<Observation>>,
}

impl Step {
    /// One that goes on whatever the target shows.
    pub fn sending(input: Event) -> Self {
        Self { input, choice: None }
    }
}
