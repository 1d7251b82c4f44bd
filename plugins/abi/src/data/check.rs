use serde::{Deserialize, Serialize};

use super::{Event, Limit, Limits, Scenario};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckRequest {
    /// Its faults are what to look for. With none, look for deadlock.
    pub scenario: Scenario,
    /// No reduction, and no stop at a violation.
    pub full: bool,
    pub limits: Limits,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckReport {
    pub states: u64,
    pub edges: u64,
    /// Every question has its answer, and with `full` every state was counted.
    pub complete: bool,
    pub limit: Option<Limit>,
    /// Observables that were proved to grow without bound.
    pub unbounded: Vec<u32>,
    pub violations: Vec<Violation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// `deadlock`, `fault` and so on.
    pub kind: String,
    /// Which of the scenario's faults, if it is one.
    pub fault: Option<u32>,
    /// A shortest way there, outputs and silent actions included.
    pub steps: Vec<Event>,
    /// The state at its end, for people.
    pub state: String,
}
