use serde::{Deserialize, Serialize};

use super::{Event, Limit, Limits, Observation, Scenario, Trace, Violation};
use crate::Message;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GenerateRequest {
    pub scenario: Scenario,
    pub criteria: Vec<Criterion>,
    /// The number of ways to each fault for each mutant.
    pub k: u32,
    /// Each mutant's edits. Results refer to mutants by their index here.
    pub mutants: Vec<Message>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Criterion {
    Faults,
    Mutants,
    States,
    Transitions,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Test {
    pub inputs: Vec<Event>,
    /// Wherever the model allows several observations, the one that leads on to the test's goal.
    pub choices: Vec<Choice>,
    /// The mutants that it exposes or, in a negative test, whose way to the fault it is.
    pub mutants: Vec<u32>,
    /// The fault that makes it a negative test.
    pub fault: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// 0 is the boot, and 1 follows the first input.
    pub step: u32,
    pub observation: Observation,
}

/// What is left to say once the tests have been sent in chunks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GenerateReport {
    /// Faults that the model itself reaches. If there is one, nothing else is generated.
    pub violations: Vec<Violation>,
    /// One for each mutant of the request.
    pub statuses: Vec<Status>,
    /// One for each criterion of the request.
    pub coverage: Vec<Coverage>,
    /// The limit that left something unknown or uncovered.
    pub limit: Option<Limit>,
}

/// Where several apply, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    /// Its edits make no valid model.
    Invalid,
    /// A test that lists it shows an observed difference.
    Killed,
    /// It reaches a fault with no observed difference.
    Survived,
    /// Proved: no test can tell it from a correct target.
    Equivalent,
    /// Proved: it reaches no fault.
    Harmless,
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub covered: u64,
    /// Leaves out the items that were proved infeasible.
    pub total: u64,
}

/// Asks which mutants could have produced each trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImitateRequest {
    pub scenario: Scenario,
    pub mutants: Vec<Message>,
    pub traces: Vec<Trace>,
    pub limits: Limits,
}
