//! Runs tests on a target and judges them by the model.
//!
//! The [`Referee`] says what the model allows, the [`Judge`] holds a step against that, the [`Runner`] takes the target along one path of
//! inputs, and a [`Course`] walks a whole suite as a tree and gives the verdicts. Failures are then
//! grouped by [`Symptom`] and explained.

mod activity;
mod boot;
mod delivery;
mod explain;
mod judge;
mod referee;
mod runner;
mod seen;
mod share;
mod shrink;
mod suite;
mod suspects;
mod symptom;
#[cfg(test)]
mod tests;
mod tree;
mod watch;

pub use activity::Activity;
pub use boot::boot;
pub use delivery::witnesses;
pub use explain::explain_failures;
pub use judge::{Judge, Step};
pub use referee::Referee;
pub use runner::Runner;
pub use share::Share;
pub use suite::{Course, STAGE, settle};
pub use symptom::Symptom;
pub use watch::watched_bindings;
