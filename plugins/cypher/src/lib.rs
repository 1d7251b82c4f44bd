//! Cypher queries for mutrig.
//!
//! - `syntax` reads a file into the view, and `typing` adds scopes and types to that.
//! - `operators` plant faults, and a `normal` form finds the mutants that are equal or equivalent.
//! - `access` says whether a rollback undoes a statement.
//! - `rule` says when two answers count as different.
//! - `data` searches for a graph that kills a mutant, steered by a `forecast` of both answers.

mod access;
mod data;
mod forecast;
mod model;
mod normal;
mod operators;
mod rule;
mod syntax;
mod text;
mod typing;

use mutrig_sdk::Plugin;
use mutrig_sdk::views::cypher as view;

/// The `cypher` formalism and its operators.
pub fn plugin() -> Plugin {
    Plugin::default().formalism(model::Cypher).operators(operators::OPERATORS)
}
