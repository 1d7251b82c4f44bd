use mutrig_input::Snippet;
use serde::{Deserialize, Serialize};

use super::{Combination, Event, Limit, Limits, Observation, Scenario, Search, Trace, Violation};
use crate::Message;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GenerateRequest {
    pub scenario: Scenario,
    pub criteria: Vec<Criterion>,
    /// The number of ways to each fault for each mutant.
    pub k: u32,
    /// Each mutant's edits. Results refer to mutants by their index here.
    pub mutants: Vec<Message>,
    pub search: Search,
    /// The most inputs in the whole suite. The heaviest items then come first.
    pub steps: Option<u64>,
    /// Each names an action, a transition, a state or a requirement. The default is 1.
    pub weights: Vec<(Snippet, u32)>,
    pub limits: Limits,
}

/// Asks what given tests cover.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CoverageRequest {
    /// The criteria and all that they need, as for making a suite.
    pub goals: GenerateRequest,
    /// The inputs of each test.
    pub tests: Vec<Vec<Event>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Criterion {
    Faults,
    Mutants,
    States,
    Transitions,
    /// Extended N-switch: sequences of N + 1 transitions, told apart by the statements that ran.
    Switch(u32),
    /// MC/DC.
    Conditions,
    /// Definition-use pairs.
    DefUse,
    Requirements,
    /// Random walks.
    Random,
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
    /// Or else the model's own property that does, such as an assertion.
    #[serde(default)]
    pub property: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// 0 is the boot, and 1 follows the first input.
    pub step: u32,
    pub observation: Observation,
}

/// What is left to say once the tests have been sent in chunks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GenerateReport {
    /// Faults that the model itself reaches. If there is one, nothing else is generated.
    pub violations: Vec<Violation>,
    /// Further mutants, which are numbered after those of the request.
    pub combinations: Vec<Combination>,
    /// One for each mutant.
    pub statuses: Vec<Status>,
    /// For some mutants, by index, more about the status, such as the property that catches it.
    pub reasons: Vec<(u32, String)>,
    /// One for each criterion of the request.
    pub coverage: Vec<Coverage>,
    /// The limit that left something unknown or uncovered.
    pub limit: Option<Limit>,
    /// What else the user should know.
    pub notes: Vec<String>,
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    pub covered: u64,
    /// Leaves out the items that are listed as infeasible or unknown.
    pub total: u64,
    /// These three name items for people, the first thousand of each at most.
    pub missed: Vec<String>,
    /// Proved so.
    pub infeasible: Vec<String>,
    /// No way to them was found, and no proof that there is none.
    pub unknown: Vec<String>,
}

/// Asks which mutants could have produced each trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImitateRequest {
    pub scenario: Scenario,
    pub mutants: Vec<Message>,
    pub traces: Vec<Trace>,
    pub limits: Limits,
}
