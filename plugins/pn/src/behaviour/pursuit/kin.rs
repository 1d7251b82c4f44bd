//! Searches that serve many mutants at once.
//!
//! Most edits both allow something and forbid something, as when an arc moves to another place. The
//! mutant with only the first half is *lenient*, and reaches a fault at least as soon. Many mutants
//! have the same one. More still differ from the original at the same few places, and are harmless
//! if the original is safe without those.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use mutrig_sdk::views::net::{PlaceId, TransitionId};
use mutrig_search::{Budget, Finding};

use crate::firing::Rule;

#[derive(PartialEq, Eq, Hash)]
pub enum Relative {
    /// The original, where this place blocks nothing.
    Without(PlaceId),
    /// The original with another rule for one transition.
    Lenient(TransitionId, Rule),
}

/// The last search of each relative.
#[derive(Default)]
pub struct Kin(Mutex<HashMap<Relative, Arc<Mutex<Option<Searched>>>>>);

#[derive(Clone)]
pub struct Searched {
    pub finding: Finding,
    pub spent: u64,
    allowed: u64,
}

impl Kin {
    /// Runs the search on a budget of its own, unless an earlier one tells as much. All threads have
    /// the same budget at one time, so it does not matter which of them asks first.
    pub fn search(
        &self,
        relative: Relative,
        budget: &Budget,
        search: impl FnOnce(&Budget) -> Finding,
    ) -> Searched {
        let entry = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(relative)
            .or_default()
            .clone();
        let mut last = entry.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|last| last.finding == Finding::Unknown && last.allowed < budget.work());
        let searched = last.get_or_insert_with(|| {
            let own = budget.afresh();
            Searched { finding: search(&own), spent: own.spent(), allowed: own.work() }
        });
        searched.clone()
    }
}
