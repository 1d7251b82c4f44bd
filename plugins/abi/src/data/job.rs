use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What one long call may spend. Only `time` and `memory` may make two runs differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub threads: usize,
    pub seed: u64,
    pub time: Option<Duration>,
    /// In bytes.
    pub memory: u64,
    /// The most states that one search may store, in place of the plugin's own default.
    pub states: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { threads: 1, seed: 0, time: None, memory: 1 << 30, states: None }
    }
}

/// The limit that ended a search early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Time,
    Memory,
    States,
    /// On a target.
    Steps,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// What is being counted, such as "states explored".
    pub stage: String,
    pub done: u64,
    pub total: Option<u64>,
}
