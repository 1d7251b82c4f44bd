//! What the daemon needs from any target, and the bindings that a campaign gives it.
//!
//! Each kind of target has a function of type [`Prepare`]. The [`Rig`] that it returns has checked
//! all it can without touching hardware, and connects to give a [`Target`].

pub mod bindings;
mod child;
mod error;
mod finding;
mod names;
mod observation;
mod permit;
mod program;
mod target;

pub use bindings::Bindings;
pub use child::Child;
pub use error::{Error, Result};
pub use finding::{Finding, Health};
pub use names::{match_names, pieces};
pub use observation::{Event, Frame, Observation, Outcome, Sample, Value};
pub use permit::Permit;
pub use program::Program;
pub use target::{
    Arrival, Debugger, FreeRun, Lines, Origins, Prepare, Rig, SnapshotId, Snapshots, Target,
};
