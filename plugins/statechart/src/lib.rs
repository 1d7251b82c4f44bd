//! State diagrams for mutrig: their files, their mutants and their behaviour.

#[macro_use]
mod pattern;

mod behaviour;
mod drawing;
mod edit;
mod format;
mod listing;
mod model;
mod names;
mod operators;
mod promela;
mod read;
mod rules;
mod vdmpp;
mod write;

use format::Format;
use mutrig_sdk::Plugin;
pub use read::read;

/// The `statechart` formalism and its operators.
pub fn plugin() -> Plugin {
    let plugin = Plugin::default().formalism(model::StateDiagrams);
    plugin.operators(operators::OPERATORS).operators(operators::code::operators())
}
