//! The walk of one ant.

use fastrand::Rng;
use hashbrown::HashSet;
use mutrig_sdk::Result;

use super::trails::Trails;
use super::tuning::Tuning;
use crate::Budget;
use crate::steps::OFF;
use crate::terrain::{Arc, Map, Terrain};

/// The gap may mislead, so ants differ in their greed.
pub const GREEDS: [f64; 4] = [1.5, 3.0, 3.0, 30.0];
/// How much an ant prefers an arc to a node where no ant has been.
const UNSEEN: f64 = 2.0;

pub struct Ant<'a, T> {
    pub map: &'a mut Map<T>,
    pub trails: &'a Trails,
    pub tuning: &'a Tuning,
    /// How much it prefers an arc that narrows the gap, and again the one that narrows it most.
    pub greed: f64,
    pub random: &'a mut Rng,
    pub budget: &'a Budget<'a>,
}

impl<T: Terrain> Ant<'_, T> {
    /// Walks on from the node, and returns the best one that it came to.
    pub fn walk(&mut self, mut node: u32) -> Result<u32> {
        let stamina = self.tuning.stamina(self.random);
        let (mut best, mut tired, mut visited) = (node, 0, HashSet::new());
        for _ in self.map.depth(node)..self.tuning.depth() {
            if tired == stamina || !self.budget.allows(self.map.usage()) {
                break;
            }
            let landmarks = self.map.landmarks.len();
            self.map.expand(node)?;
            visited.insert(node);
            let Some((arc @ (_, next), on_trail)) = self.choose(node, &visited) else { break };
            self.map.take(node, arc);
            let nearer = self.map.gap(next) < self.map.gap(best);
            let hopeful = nearer || on_trail || self.map.landmarks.len() > landmarks;
            tired = if hopeful { 0 } else { tired + 1 };
            (node, best) = (next, if nearer { next } else { best });
        }
        Ok(best)
    }

    /// Sends the inputs of a way with a random change, as far as they are enabled, and walks on from the
    /// best node that they lead through.
    pub fn vary(&mut self, way: &[Arc]) -> Result<u32> {
        let mut inputs = Vec::from_iter(way.iter().map(|&(input, _)| input));
        let first = self.random.usize(..way.len());
        let mut node = way[first].1;
        inputs.drain(..=first);
        // Steps that undo each other, or that belong together, have to go at once.
        while !inputs.is_empty() && self.random.bool() {
            let reach = 1 << self.random.u32(..=inputs.len().ilog2() + 1);
            inputs.remove(self.random.usize(..reach.min(inputs.len())));
        }
        if node == OFF || self.random.bool() {
            inputs.splice(..0, self.choose(node, &HashSet::new()).map(|((input, _), _)| input));
        }
        let mut best = node;
        for input in inputs {
            self.map.expand(node)?;
            let Some(&arc) = self.map.arcs(node).iter().find(|arc| arc.0 == input) else {
                continue;
            };
            self.map.take(std::mem::replace(&mut node, arc.1), arc);
            best = std::cmp::min_by_key(node, best, |&node| self.map.gap(node));
            if self.map.depth(node) >= self.tuning.depth() || !self.budget.allows(self.map.usage())
            {
                break;
            }
        }
        self.walk(best)
    }

    /// The next arc, and whether it is on a trail.
    fn choose(&mut self, node: u32, visited: &HashSet<u32>) -> Option<(Arc, bool)> {
        self.map.work += self.map.arcs(node).len() as u64 / 2;
        let map = &*self.map;
        let (laid, untrodden) =
            (self.trails.from(map.terrain.control(node)), self.tuning.pheromone());
        let least = map.arcs(node).iter().map(|arc| map.gap(arc.1)).min()?;
        let (mut chosen, mut total) = (None, 0.0);
        for &(input, next) in map.arcs(node).iter().filter(|arc| !visited.contains(&arc.1)) {
            if map.gap(next) == 0 {
                return Some(((input, next), true));
            }
            let (gap, here) = (map.gap(next), map.gap(node));
            let nearer =
                self.greed.powi(here.cmp(&gap) as i32 + i32::from(gap < here && gap == least));
            let unseen = if map.is_expanded(next) { 1.0 } else { UNSEEN };
            let weight = (untrodden + laid(input)) * nearer * unseen;
            total += weight;
            if self.random.f64() * total <= weight {
                chosen = Some(((input, next), laid(input) > untrodden && map.is_expanded(next)));
            }
        }
        chosen
    }
}
