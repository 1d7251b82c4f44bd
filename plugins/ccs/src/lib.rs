//! Value-passing CCS for mutrig.
//!
//! `syntax` reads a file into the view that `operators` and `drawing` work on. `program` checks and
//! compiles that view, `run` gives its states and steps, and `behaviour` offers those to the searches
//! and to a live program.

mod behaviour;
mod drawing;
mod model;
mod operators;
mod program;
mod run;
mod syntax;

use mutrig_sdk::Plugin;
pub use operators::OPERATORS;

/// The `ccs` formalism and its operators.
pub fn plugin() -> Plugin {
    Plugin::default().formalism(model::Calculus).operators(OPERATORS)
}
