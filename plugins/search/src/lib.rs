//! Searches and test generation for any transition system.
//!
//! A formalism describes itself in two ways:
//!
//! - As an [`explore::Space`] of packed states, whose every interleaving [`explore::explore`]
//!   visits as fast as it can.
//! - As a [`Model`] with [`Mutant`]s. From their moves come the steps that a target takes (`steps`),
//!   and from those [`check`], [`oracle`], [`generate`] and [`imitate`].

mod budget;
mod check;
mod collections;
pub mod explore;
mod generate;
mod imitate;
mod oracle;
mod parallel;
mod steps;
mod system;
mod unbounded;

pub use budget::Job;
use budget::{Budget, Usage};
pub use check::check;
pub use collections::Interner;
pub use generate::{Finding, faulty_model, generate, plain_way};
pub use imitate::imitate;
pub use oracle::oracle;
pub use system::{Guide, Model, Move, Moves, Mutant, Question, System};
pub use unbounded::Growth;
