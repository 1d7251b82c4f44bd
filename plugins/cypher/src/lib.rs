//! Cypher queries for mutrig: their mutants, the rule for comparing answers, and data that kills.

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
