//! A fault's expression over the places.

use mutrig_sdk::views::net::PlaceId;
use mutrig_vdm::{Formula, Interval, MAX_VALUE};

use super::pursuit::Safety;

pub struct Fault {
    /// False for a deadlock, which is a question of its own.
    pub formula: Formula,
    pub places: Vec<PlaceId>,
    pub safety: Safety,
}

impl Fault {
    pub fn new(formula: Formula) -> Self {
        Self { places: formula.variables(), formula, safety: Safety::default() }
    }

    #[inline]
    pub fn holds(&self, count: impl Fn(PlaceId) -> i64) -> bool {
        if self.places.iter().all(|&place| count(place) <= MAX_VALUE) {
            return self.formula.holds(&count);
        }
        self.may_hold(|place| Interval::exactly(count(place).into()))
    }

    pub fn may_hold(&self, counts: impl Fn(PlaceId) -> Interval) -> bool {
        self.formula.judge(&counts) != Some(false)
    }
}
