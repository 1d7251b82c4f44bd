//! How near a mutant comes to a fault.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mutrig_sdk::Result;

use crate::Budget;
use crate::steps::OFF;
use crate::terrain::{Map, Terrain};

/// Less is better.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fitness {
    /// The least of any state that was seen.
    pub gap: u64,
    /// A mutant that stirs more of the model may have opened a way that the gap does not show.
    pub stirred: Reverse<usize>,
    /// The state with that gap, which tells apart mutants that come equally near by other ways.
    pub nearest: Vec<u8>,
}

impl Fitness {
    pub const WORST: Self = Self { gap: u64::MAX, stirred: Reverse(0), nearest: Vec::new() };

    /// Searches within the budget: landmarks first, and then the nearest states.
    pub fn of(terrain: impl Terrain, budget: &Budget) -> Result<Self> {
        let mut map = Map::new(terrain);
        let mut queue = BinaryHeap::from([(true, Reverse(map.rank(OFF)), OFF)]);
        while let Some((_, _, node)) = queue.pop() {
            if !map.goals.is_empty() || !budget.allows(map.usage()) {
                break;
            }
            if !map.is_expanded(node) {
                let known = map.landmarks.len();
                map.expand(node)?;
                let entry = |&(_, next): &_| {
                    (map.landmarks[known..].contains(&next), Reverse(map.rank(next)), next)
                };
                queue.extend(map.arcs(node).iter().map(entry));
            }
        }
        let (gap, nearest) = (map.gap(map.lead), map.terrain.state(map.lead).to_vec());
        Ok(Self { gap, stirred: Reverse(map.features.varied()), nearest })
    }

    pub fn rank(&self) -> (u64, Reverse<usize>) {
        (self.gap, self.stirred)
    }
}
