//! Ant colony search for a short way to a fault. `docs/search.md` describes it.

mod ant;
mod check;
mod trails;
mod tuning;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use mutrig_sdk::{Colony, Result};

use crate::Budget;
use crate::steps::OFF;
use crate::terrain::{Map, Terrain};
use ant::{Ant, GREEDS};
pub use check::{check, glance};
use trails::Trails;
use tuning::Tuning;

/// Where an ant sets out.
#[derive(Clone, Copy)]
enum Caste {
    /// From the initial state.
    Forager,
    /// From a landmark.
    Scout,
    /// From any state whose moves no ant has seen.
    Surveyor,
    /// From such a state that is near the start.
    Pioneer,
    /// From the end of the best way or, once that is a goal, along it with a change.
    Follower,
}

const CASTES: [Caste; 6] = [
    Caste::Forager,
    Caste::Scout,
    Caste::Follower,
    Caste::Surveyor,
    Caste::Follower,
    Caste::Pioneer,
];

/// Sends ants over the map, whose goals are then what they found. False if the budget ended it.
pub fn forage<T: Terrain>(
    map: &mut Map<T>,
    given: Colony,
    seed: u64,
    budget: &Budget,
) -> Result<bool> {
    let (mut tuning, mut trails) = (Tuning::new(given), Trails::default());
    let (mut random, mut camps) = (Rng::with_seed(seed), Camps::default());
    let mut castes = std::iter::repeat(CASTES).flatten();
    while !tuning.is_over() {
        let (record, mut best) = (map.rank(map.lead), OFF);
        for caste in castes.by_ref().take(tuning.ants() as usize) {
            let Some(unexplored) = map.unexplored(tuning.depth(), &mut random) else {
                return Ok(true);
            };
            if !budget.allows(map.usage()) {
                return Ok(false);
            }
            let lead = map.way(map.lead);
            map.work += 4 + lead.len() as u64 / 4;
            let start = match caste {
                Caste::Forager => Some(OFF),
                Caste::Scout => Some(camps.next(map, tuning.depth())),
                Caste::Follower if !tuning.found => Some(map.lead),
                Caste::Follower => None,
                Caste::Surveyor => Some(unexplored),
                Caste::Pioneer => {
                    let others = [(); 8].map(|()| map.unexplored(tuning.depth(), &mut random));
                    others.into_iter().flatten().min_by_key(|&node| map.depth(node))
                }
            };
            let greed = GREEDS[random.usize(..GREEDS.len())];
            let (trails, tuning, random) = (&trails, &tuning, &mut random);
            let mut ant = Ant { map, trails, tuning, greed, random, budget };
            let end = match start {
                Some(node) => ant.walk(node)?,
                None => ant.vary(&lead)?,
            };
            best = std::cmp::min_by_key(best, end, |&node| map.rank(node));
        }
        let way = map.way(best).into_iter();
        trails
            .update(tuning.evaporation(), way.map(|(input, at)| (map.terrain.control(at), input)));
        tuning.update(map, map.rank(map.lead) < record);
    }
    Ok(true)
}

/// The landmarks as places for ants to start from: the least used first, and then the most hopeful.
#[derive(Default)]
struct Camps {
    queue: BinaryHeap<(Reverse<(u32, u64)>, u32)>,
    known: usize,
}

impl Camps {
    /// One that is nearer to the start than `depth`.
    fn next<T: Terrain>(&mut self, map: &Map<T>, depth: u32) -> u32 {
        let new = &map.landmarks[std::mem::replace(&mut self.known, map.landmarks.len())..];
        self.queue.extend(new.iter().map(|&node| (Reverse((0, map.gap(node))), node)));
        while let Some((Reverse((uses, gap)), node)) = self.queue.pop() {
            if map.depth(node) < depth {
                self.queue.push((Reverse((uses + 1, gap)), node));
                return node;
            }
        }
        OFF
    }
}
