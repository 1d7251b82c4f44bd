//! Linear temporal logic.
//!
//! [`parse`] reads a formula and leaves its atoms to the formalism. [`Automaton::refuting`] makes
//! the automaton of the runs that break it, and [`search`] looks for one among a system's [`Runs`].

mod automaton;
mod cycles;
mod formula;
mod graph;
mod model;
mod parser;
mod product;
mod runs;
mod scanner;
mod search;
mod translate;

pub use automaton::{Automaton, Transition};
pub use formula::{Connective, Formula};
pub(crate) use model::check;
pub use parser::{Property, parse};
pub use runs::{Runs, Steps};
pub use search::{Counterexample, Ending, Options, Outcome, search};
