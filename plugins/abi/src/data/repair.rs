use mutrig_input::Snippet;
use serde::{Deserialize, Serialize};

use super::{Fault, File, Limit, Limits, Violation};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RepairRequest {
    /// Another checker's counterexample, to start from.
    pub trail: Option<File>,
    /// What must hold besides the model's own properties.
    pub faults: Vec<Fault>,
    pub ltl: Option<Snippet>,
    pub fair: bool,
    pub limits: Limits,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RepairReport {
    /// What is to be repaired. With none, and no limit, the model is right as it is.
    pub violation: Option<Violation>,
    /// Each is verified. The best comes first.
    pub repairs: Vec<Repair>,
    /// Why there is none.
    pub reason: Option<String>,
    /// The limit that left the model or a candidate unverified.
    pub limit: Option<Limit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repair {
    /// Such as `atomic` or `rendezvous`.
    pub kind: String,
    pub description: String,
    /// The model's file after the repair, with its own byte order mark and line ends. The daemon
    /// makes the diff.
    pub file: File,
    /// The same with the files that it includes put in, if any, for use in another directory.
    #[serde(default)]
    pub standalone: Option<File>,
}
