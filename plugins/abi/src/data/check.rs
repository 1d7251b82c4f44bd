use mutrig_input::{Position, Snippet};
use serde::{Deserialize, Serialize};

use super::{Event, Limit, Limits, Scenario, Search};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckRequest {
    /// Its faults are what to look for. With neither those nor a formula, look for deadlock and
    /// check the model's own properties.
    pub scenario: Scenario,
    /// A formula that must hold, or the name of one in the model.
    pub ltl: Option<Snippet>,
    /// Only cycles count in which each process that stays enabled moves.
    pub fair: bool,
    /// Look for cycles that pass no progress label.
    pub non_progress: bool,
    /// No reduction, no stop at a violation and no claims.
    pub full: bool,
    pub search: Search,
    /// Give the first violation a [`Violation::trail`].
    pub trail: bool,
    pub limits: Limits,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckReport {
    pub states: u64,
    pub edges: u64,
    /// Every question has its answer, and with `full` every state was counted.
    pub complete: bool,
    pub limit: Option<Limit>,
    /// Observables that were proved to grow without bound.
    pub unbounded: Vec<u32>,
    pub violations: Vec<Violation>,
    /// What else the user should know, such as that arguments were only sampled.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Violation {
    /// `deadlock`, `fault`, `assertion`, `ltl`, `error` and so on.
    pub kind: String,
    /// Which of the scenario's faults, if it is one.
    pub fault: Option<u32>,
    /// What is violated or went wrong, such as a formula's name or `division by zero`.
    pub message: Option<String>,
    /// Where that is in the model.
    pub at: Option<Position>,
    /// The way there, outputs and silent actions included.
    pub steps: Vec<Event>,
    /// In place of `steps`, for a model whose steps are statements.
    pub statements: Vec<Executed>,
    /// The steps from this index on repeat for ever. With none left, the last state stays.
    pub cycle: Option<u32>,
    /// No shorter way exists, and that is proved.
    pub shortest: bool,
    /// The state at its end, for people.
    pub state: String,
    /// The messages on the way, as lines of a chart.
    pub chart: Vec<String>,
    /// The way as a file that the formalism's own checker replays.
    pub trail: Option<String>,
}

/// One statement on the way to a violation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Executed {
    pub process: String,
    pub text: String,
    pub at: Position,
    /// What it changed or printed, for people.
    pub effect: String,
}
