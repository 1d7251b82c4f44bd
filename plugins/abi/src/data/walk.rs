use serde::{Deserialize, Serialize};

use super::{Event, Limits, Scenario, Value};

/// Asks where tests lead a correct target, to show that in a report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct WalkRequest {
    pub scenario: Scenario,
    /// The inputs of each test whose steps are wanted.
    pub shown: Vec<Vec<Event>>,
    /// The inputs of each test that counts towards coverage.
    pub counted: Vec<Vec<Event>>,
    pub limits: Limits,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Walk {
    /// A drawing refers to these two by index.
    pub states: Vec<Passed>,
    pub transitions: Vec<Passed>,
    /// For each test to be shown, the boot and then a stop for each input.
    pub ways: Vec<Vec<Stop>>,
    /// How many tests were counted before the time was up.
    pub counted: u64,
}

/// A state or a transition.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Passed {
    pub name: String,
    /// Where it is in the model's file, if it is a statement.
    pub line: Option<u32>,
    /// How many of the counted tests pass it.
    pub tests: u64,
}

/// One step of the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stop {
    /// Those that fire. An ignored input has none.
    pub transitions: Vec<u32>,
    /// Those that are active afterwards.
    pub states: Vec<u32>,
    pub outputs: Vec<Event>,
    /// The observables that get a new value. Before the boot, each is 0.
    pub changes: Vec<(u32, Value)>,
}
