//! A weighted sum of counts that must rise to reach a target, and how fast it can.
//!
//! Any sum of a target's inequalities makes one, and all that follows from it is exact. So an error
//! in the multipliers can weaken a bound, but never make it false.

use mutrig_sdk::Role;
use mutrig_sdk::views::net::PlaceId;

use super::targets::Inequality;
use crate::behaviour::variant::Variant;
use crate::firing::Rule;

/// The largest multiplier, once they are all made whole.
const LARGEST: f64 = (1 << 24) as f64;
const LARGEST_DENOMINATOR: u32 = 256;

pub struct Potential {
    /// In the order of the places.
    weights: Vec<(PlaceId, i128)>,
    /// What the sum is at least, anywhere in the target.
    goal: i128,
    /// The most that it rises by one input.
    pace: i128,
}

impl Potential {
    /// `None` if it can rise without any input, or without limit.
    pub fn new(net: &Variant, rows: &[Inequality], multipliers: &[(usize, f64)]) -> Option<Self> {
        let mut weights = vec![0; net.original.net().places.len()];
        let (mut goal, scale) = (0, common_denominator(multipliers));
        for &(row, multiplier) in multipliers {
            let times = i128::from((multiplier * scale).round().clamp(0.0, LARGEST) as i64);
            goal += times * i128::from(rows[row].least);
            for &(place, weight) in &rows[row].weights {
                weights[place as usize] += times * i128::from(weight);
            }
        }
        let mut pace = 0;
        for rule in net.rules() {
            let rise = rise(rule, |place| weights[place as usize])?;
            if rise > 0 && net.original.scenario.roles[rule.action as usize] != Role::Input {
                return None;
            }
            pace = pace.max(rise);
        }
        let weights = (0..).zip(weights).filter(|&(_, weight)| weight != 0).collect();
        Some(Self { weights, goal, pace })
    }

    /// The least number of inputs from the marking to the target. `None` if there is no way.
    pub fn distance(&self, count: impl Fn(PlaceId) -> i64) -> Option<u32> {
        let terms = self.weights.iter().map(|&(place, weight)| weight * i128::from(count(place)));
        match self.goal - terms.sum::<i128>() {
            ..=0 => Some(0),
            _ if self.pace == 0 => None,
            lack => Some(((lack - 1) / self.pace + 1).min((u32::MAX / 4).into()) as u32),
        }
    }

    pub fn size(&self) -> usize {
        self.weights.len()
    }

    /// Whether this potential of the original keeps a mutant from the target as well.
    pub fn bars(&self, mutant: &Variant) -> bool {
        let weight = |place| {
            let index = self.weights.binary_search_by_key(&place, |it| it.0);
            index.map_or(0, |index| self.weights[index].1)
        };
        let never_raises = |rule| rise(rule, weight).is_some_and(|rise| rise <= 0);
        mutant.pairs().filter_map(|(_, after)| after).all(never_raises)
            && self.distance(|place| mutant.initial_count(place)).is_none()
    }
}

/// The most that a rule adds to a weighted sum, if there is a limit.
fn rise(rule: &Rule, weight: impl Fn(PlaceId) -> i128) -> Option<i128> {
    rule.changes().try_fold(0, |sum, link| match weight(link.place) {
        0 => Some(sum),
        ..0 if link.clears => None,
        weight => Some(sum + weight * i128::from(link.gain())),
    })
}

/// A factor that makes the multipliers whole, or else large enough for rounding to matter little.
fn common_denominator(multipliers: &[(usize, f64)]) -> f64 {
    let largest = multipliers.iter().fold(1.0, |largest, it| it.1.max(largest));
    let whole = |value: f64| (value - value.round()).abs() < 1e-5;
    let scale = multipliers.iter().try_fold(1.0, |scale, &(_, multiplier)| {
        let mut scales = (1..=LARGEST_DENOMINATOR).map(|times| scale * f64::from(times));
        scales.find(|scale| whole(multiplier * scale))
    });
    scale.unwrap_or(f64::MAX).min(LARGEST / largest)
}
