//! The built-in operators. Each looks at one part of a query at a time.
//!
//! They need not mind scopes, types or duplicates, since the model sifts their mutants.

mod clauses;
mod conditions;
mod description;
mod identifiers;
mod labels;
mod merges;
mod nulls;
mod paths;
mod patterns;
mod projections;
mod site;
mod values;
mod writes;

use mutrig_sdk::{Mutations, Operator, Result};
use site::Site;

use crate::view::Script;

/// A name, a summary, and the function that plants the faults at one site.
#[derive(Clone)]
pub struct QueryOperator(&'static str, &'static str, fn(&mut Site));

/// Of two equal mutants the first is kept, so particular operators come before general ones.
#[rustfmt::skip]
pub const OPERATORS: [QueryOperator; 61] = [
    QueryOperator("change-direction", "A relationship is matched the other way, or either way", patterns::change_direction),
    QueryOperator("drop-label", "A node need not have a label", labels::drop_label),
    QueryOperator("drop-type", "A relationship's type is left out", labels::drop_type),
    QueryOperator("change-length", "A path may be longer or shorter", paths::change_length),
    QueryOperator("toggle-optional", "MATCH gains or loses OPTIONAL", patterns::toggle_optional),
    QueryOperator("drop-property-test", "A pattern does not test a property", patterns::drop_property_test),
    QueryOperator("split-or-join-match", "Patterns may, or may not, share a relationship", patterns::split_or_join),
    QueryOperator("unbind-variable", "A pattern is not tied to an earlier node", patterns::unbind_variable),
    QueryOperator("swap-shortest", "One shortest path, all of them, or any path", paths::swap_shortest),
    QueryOperator("change-label-expression", "A label expression has another operator, or less", labels::change_expression),
    QueryOperator("change-quantifier", "A quantified path repeats more or less often", paths::change_quantifier),
    QueryOperator("change-selector", "A selector keeps more or fewer paths", paths::change_selector),
    QueryOperator("change-inline-where", "A WHERE in a pattern is dropped, or applied late", paths::change_inline_where),

    QueryOperator("toggle-distinct", "RETURN or WITH gains or loses DISTINCT", projections::toggle_distinct),
    QueryOperator("change-paging", "SKIP or LIMIT is dropped, or they are swapped", projections::change_paging),
    QueryOperator("change-order", "A sort key is reversed, dropped or moved", projections::change_order),
    QueryOperator("change-case", "CASE loses a branch, or swaps two results", values::change_case),
    QueryOperator("swap-quantifier", "all, any, none and single are confused", conditions::swap_quantifier),
    QueryOperator("swap-aggregate", "Another aggregate, or one with or without DISTINCT", projections::swap_aggregate),
    QueryOperator("change-union", "UNION gains or loses ALL, or loses a branch", clauses::change_union),
    QueryOperator("drop-where", "A filter is forgotten", clauses::drop_where),
    QueryOperator("move-where", "A filter crosses OPTIONAL MATCH or LIMIT", clauses::move_where),
    QueryOperator("change-grouping", "WITH groups by one key more or fewer", projections::change_grouping),
    QueryOperator("drop-import", "A subquery does not import a variable", clauses::drop_import),
    QueryOperator("drop-with-variable", "WITH does not pass a variable on", projections::drop_variable),
    QueryOperator("change-subquery-test", "EXISTS is negated, or wants exactly one row", clauses::change_subquery_test),
    QueryOperator("toggle-optional-call", "CALL gains or loses OPTIONAL", clauses::toggle_optional_call),

    QueryOperator("swap-comparison", "Another comparison, or a constant", conditions::swap_comparison),
    QueryOperator("swap-connective", "Another of AND, OR and XOR, one operand, or a constant", conditions::swap_connective),
    QueryOperator("shift-index", "An index is off by one, or a slice loses a bound", values::shift_index),
    QueryOperator("nudge-number", "A number is off by one, or negated", values::nudge_number),
    QueryOperator("swap-rounding", "abs, ceil, floor, round and sign are confused", values::swap_rounding),
    QueryOperator("swap-arithmetic", "Another arithmetic operator, or one operand", values::swap_arithmetic),
    QueryOperator("swap-string-test", "Another test of a string", conditions::swap_string_test),
    QueryOperator("toggle-not", "A condition gains or loses NOT", conditions::toggle_not),
    QueryOperator("drop-list-element", "The list after IN loses an element", conditions::drop_list_element),
    QueryOperator("regroup-condition", "AND and OR are bracketed otherwise", conditions::regroup),
    QueryOperator("swap-function", "A function's sibling is called, or none", values::swap_function),
    QueryOperator("change-map-projection", "A map projection has fewer or more entries", values::change_map_projection),

    QueryOperator("flip-null-test", "IS NULL and IS NOT NULL are confused", nulls::flip_test),
    QueryOperator("mask-null", "A column shows something else in place of null", nulls::mask),
    QueryOperator("admit-null", "Null passes a comparison", nulls::admit),
    QueryOperator("vary-null-condition", "A comparison becomes a test for null", nulls::vary_condition),
    QueryOperator("change-coalesce", "coalesce loses an argument, or swaps two", nulls::change_coalesce),
    QueryOperator("change-type-test", "A type test is negated, or treats null otherwise", nulls::change_type_test),

    QueryOperator("drop-write", "A write is forgotten", writes::drop_write),
    QueryOperator("swap-merge", "MERGE, CREATE and MATCH are confused", merges::swap_merge),
    QueryOperator("move-merge-key", "A property moves between MERGE's key and SET", merges::move_key),
    QueryOperator("swap-merge-action", "ON CREATE, ON MATCH and plain SET are confused", merges::swap_action),
    QueryOperator("merge-whole-path", "A path is merged whole, and not part by part", merges::merge_whole_path),
    QueryOperator("swap-set-mode", "SET replaces properties where it should add, or the reverse", writes::swap_set_mode),
    QueryOperator("toggle-detach", "DELETE gains or loses DETACH", writes::toggle_detach),
    QueryOperator("reverse-written", "A relationship is written the other way", writes::reverse),
    QueryOperator("drop-written", "A label or a property is not written", writes::drop_written),
    QueryOperator("shorten-list", "FOREACH or UNWIND misses elements", writes::shorten_list),

    QueryOperator("swap-variable", "Another variable of the same kind", identifiers::swap_variable),
    QueryOperator("swap-key", "Another property of a like type", identifiers::swap_key),
    QueryOperator("swap-label", "Another label", identifiers::swap_label),
    QueryOperator("swap-type", "Another type of relationship", identifiers::swap_type),
    QueryOperator("swap-parameter", "Another parameter of a like type", identifiers::swap_parameter),
    QueryOperator("swap-constant", "Another constant of the same type", identifiers::swap_constant),
];

impl Operator for QueryOperator {
    type View = Script;

    const SIFTED: bool = true;

    fn name(&self) -> &str {
        self.0
    }

    fn summary(&self) -> &str {
        self.1
    }

    fn mutate(&self, script: &Script) -> Result<Mutations<Script>> {
        let statements = script.statements.iter();
        Ok(statements.flat_map(|statement| Site::visit(script, statement, self.2)).collect())
    }
}
