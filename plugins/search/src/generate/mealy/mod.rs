//! Kills the mutants of a Mealy machine: a small model in which each input has one answer, given
//! in one move.
//!
//! Such a machine has a mutant for each wrong target of each transition, and where only outputs are
//! observed each must be driven on until it shows. In a table, a step of a mutant is one look-up,
//! so there is time to try many ways and keep those that kill most.
//!
//! - `table` and `reader`: the machine, and the few cells that each mutant changes.
//! - `separators`: the shortest inputs that tell two states apart.
//! - `flock`: runs all living mutants beside a test.
//! - `planner`: writes the tests.
//!
//! Nothing is proved here. The mutants that it does not kill are searched as in any model.

mod flock;
mod planner;
mod reader;
mod separators;
mod table;

pub use flock::{Flock, Position};
pub use planner::{Planned, plan};
pub use table::Table;
