//! The `mutrig` command, used as its users use it.

mod bad_input;
mod bindings;
mod ccs;
mod charger;
mod commands;
mod daemon;
mod examples;
mod failures;
mod init;
mod limits;
mod lockstep;
mod main_job;
mod manual;
mod names;
mod operators;
mod plugins;
mod probe;
mod processes;
mod pump;
mod reports;
mod safe;
mod scaffold;
mod schema;
mod score;
mod terminal;
mod variations;
mod verdicts;

use serde_json::Value;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// One field of each element of a list.
fn each<'a>(value: &'a Value, field: &str) -> Vec<&'a str> {
    list(value).iter().map(|element| element[field].as_str().expect(field)).collect()
}
