//! Petri nets for mutrig: their files, their mutants and their behaviour.

mod behaviour;
mod drawing;
pub mod edit;
pub mod firing;
mod format;
mod model;
mod operators;
mod read;
mod write;

pub use behaviour::signature;
pub use drawing::drawing;
pub use format::Format;
use mutrig_sdk::Plugin;
pub use operators::{OPERATORS, sampling_note};
pub use read::{Draft, pnml, read};
pub use write::{promela, vdmpp, write};

/// The `pn` formalism and its operators.
pub fn plugin() -> Plugin {
    Plugin::default().formalism(model::PetriNets).operators(OPERATORS)
}
