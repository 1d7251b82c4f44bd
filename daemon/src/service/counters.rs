//! What the daemon counts for its metrics.

use std::sync::atomic::{AtomicU64, Ordering};

use mutrig_proto::Outcome;

pub const OUTCOMES: [Outcome; 4] =
    [Outcome::Clean, Outcome::Finding, Outcome::BadInput, Outcome::Incomplete];

/// Since the daemon started.
#[derive(Default)]
pub struct Counters {
    /// By outcome.
    pub finished: [AtomicU64; OUTCOMES.len() + 1],
    pub tests: AtomicU64,
    pub rig_errors: AtomicU64,
    pub store_errors: AtomicU64,
}

pub fn count(counter: &AtomicU64, amount: u64) {
    counter.fetch_add(amount, Ordering::Relaxed);
}
