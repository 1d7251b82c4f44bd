//! Promela, the language of SPIN: checked without a compiler, mutated and repaired.
//!
//! A model's text becomes a tree (`syntax`), and then (`compile`) automata over numbered cells
//! (`spec`). A `machine` runs those, and `check` searches their states, of which `reduce` leaves
//! many out. `verify` puts the daemon's questions to the checker, and `testing` makes a model the
//! oracle of a target.

pub mod check;
mod compile;
pub mod machine;
mod model;
pub mod mutation;
mod reduce;
mod repair;
pub mod spec;
pub mod syntax;
mod testing;
mod trail;
pub mod verify;

pub use compile::compile;
pub use model::Promela;
use mutrig_sdk::Plugin;

/// The `promela` formalism and its operators.
pub fn plugin() -> Plugin {
    Plugin::default().formalism(Promela).operators(mutation::OPERATORS)
}
