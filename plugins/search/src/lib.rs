//! Searches and test generation for any transition system.
//!
//! A formalism describes itself in two ways:
//!
//! - As an [`explore::Space`] of packed states, whose every interleaving [`explore::explore`]
//!   visits as fast as it can.
//! - As a [`Model`] with [`Mutant`]s. From their moves come the steps that a target takes (`steps`),
//!   and from those [`check`], [`oracle`], [`generate`], [`coverage`] and [`imitate`]. [`behaviour`] offers
//!   them all to the daemon.

mod behaviour;
mod budget;
mod check;
mod collections;
mod colony;
mod effort;
pub mod explore;
mod generate;
mod genetic;
pub mod hardware;
mod imitate;
pub mod ltl;
mod moves;
mod oracle;
mod outline;
pub mod parallel;
mod steps;
mod system;
mod terrain;
mod unbounded;
mod unchanged;
pub mod varint;

pub use behaviour::{START, behaviour};
pub use budget::{Budget, Job, Usage};
pub use check::check;
pub use collections::{Interner, components};
pub use generate::{coverage, faulty_model, generate};
pub use imitate::imitate;
pub use moves::{Detail, Failure, Move, Moves, Note};
pub use oracle::oracle;
pub use outline::{Decision, Outline, Part};
pub use system::{Arguments, Finding, Guide, Model, Mutant, Question, System, is_stuck};
pub use unbounded::Growth;
pub use unchanged::Unchanged;
