//! State diagrams for mutrig.
//!
//! `read` makes a chart of a file in any `format`. `operators` propose changes to it, `edit` makes
//! mutants of those, and `write` puts a mutant back into that format. `behaviour` compiles a chart
//! with the `listing` of its code, for the searches and for the exports to `promela` and `vdmpp`.

#[macro_use]
mod pattern;

mod behaviour;
mod drawing;
mod edit;
mod format;
mod hierarchy;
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
use read::read;

/// The `statechart` formalism and its operators.
pub fn plugin() -> Plugin {
    let plugin = Plugin::default().formalism(model::StateDiagrams);
    plugin.operators(operators::OPERATORS).operators(operators::code::operators())
}
