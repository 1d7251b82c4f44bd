//! Bounds the distance from a marking to a fault by the state equation: whatever fires, the marking
//! changes by the sum of its effects.

use std::collections::VecDeque;

use mutrig_sdk::Role;
use mutrig_search::{Guide, Question};

use super::potential::Potential;
use super::simplex::Simplex;
use super::targets::{Inequality, Target, deadlock};
use crate::behaviour::variant::Variant;
use crate::firing::Marking;

/// The most numbers in all the tableaux of one compass.
const MOST_NUMBERS: usize = 4_000_000;
/// The potentials that are kept for each target.
const KEPT: usize = 12;
/// A needle solves its equation freely so many times, and from then on once in so many calls.
const FREE_SOLVES: u32 = 64;
const CALLS_PER_SOLVE: u32 = 16;
/// The numbers of a tableau that make one unit of work.
const NUMBERS_PER_WORK: usize = 64;

pub struct Compass<'a> {
    net: &'a Variant<'a>,
    /// One for each target that may be reachable. `None` where nothing can be said.
    needles: Option<Vec<Needle>>,
}

/// Points to one target.
struct Needle {
    rows: Vec<Inequality>,
    simplex: Simplex,
    /// The most recently useful first.
    potentials: VecDeque<Potential>,
    /// Those of the last potential.
    multipliers: Vec<(usize, f64)>,
    /// Each call adds one, and each solving takes [`CALLS_PER_SOLVE`].
    credit: u32,
}

impl<'a> Compass<'a> {
    pub fn new(net: &'a Variant<'a>, question: Question) -> Self {
        let dead;
        let targets: Vec<&Target> = match question {
            Question::Deadlock => {
                dead = deadlock(net);
                vec![&dead]
            }
            Question::Fault(fault) => {
                net.original.faults[fault as usize].open_targets(net).collect()
            }
        };
        let (places, transitions) =
            (net.original.net().places.len(), net.original.rules().all.len());
        let numbers: usize = targets.iter().map(|it| (it.len() + places) * transitions).sum();
        let useful = numbers <= MOST_NUMBERS
            && !net.is_abstract()
            && targets.iter().all(|it| !it.is_empty());
        let needles = useful.then(|| targets.into_iter().map(|it| Needle::new(net, it)).collect());
        Self { net, needles }
    }

    /// A potential that keeps the net from the target for ever, if the state equation has one.
    pub fn barrier(net: &Variant, target: &Target) -> Option<Potential> {
        let places = net.original.net().places.len();
        if (target.len() + places) * net.original.rules().all.len() > MOST_NUMBERS {
            return None;
        }
        let potential = Needle::new(net, target).solve(net, |place| net.initial_count(place));
        potential.filter(|potential| potential.bars(net))
    }
}

impl Guide for Compass<'_> {
    fn distance(&mut self, state: &[u8], expected: u32, work: &mut u64) -> Option<u32> {
        let Some(needles) = &mut self.needles else { return Some(0) };
        let (marking, mut nearest) = (self.net.original.marking(state), None::<u32>);
        for needle in needles {
            let distance = needle.distance(self.net, marking, expected);
            *work += 1 + (std::mem::take(&mut needle.simplex.work) / NUMBERS_PER_WORK) as u64;
            match distance {
                Some(distance) if distance <= expected => return Some(0),
                _ => nearest = nearest.into_iter().chain(distance).min(),
            }
        }
        nearest
    }
}

impl Needle {
    fn new(net: &Variant, target: &Target) -> Self {
        let places = || (0..).zip(&net.original.net().places).filter(|it| net.sees(it.0));
        let mut rows: Vec<_> = places().map(|(place, _)| Inequality::at_least(place, 0)).collect();
        let capacities = places().filter_map(|(place, it)| Some((place, it.capacity?.into())));
        rows.extend(capacities.map(|(place, capacity)| Inequality::at_most(place, capacity)));
        rows.extend_from_slice(target);

        // A reset counts as the least that it takes, and a free drain takes the rest.
        let rules: Vec<_> =
            net.rules().filter(|it| it.changes().any(|it| net.sees(it.place))).collect();
        let drains: Vec<_> =
            rules.iter().flat_map(|it| it.changes()).filter(|it| it.clears).collect();
        let is_input = |action: u32| net.original.scenario.roles[action as usize] == Role::Input;
        let costs = rules.iter().map(|rule| f64::from(is_input(rule.action)));
        let costs: Vec<f64> = costs.chain(drains.iter().map(|_| 0.0)).collect();

        let terms = rows.iter().enumerate().flat_map(|(row, inequality)| {
            inequality.weights.iter().map(move |&(place, weight)| (place, row, weight))
        });
        let mut terms: Vec<_> = terms.collect();
        terms.sort_unstable();
        let mut simplex = Simplex::new(rows.len(), &costs);
        let mut add = |column, place: u32, gain: i64| {
            let rest = &terms[terms.partition_point(|term| term.0 < place)..];
            for &(_, row, weight) in rest.iter().take_while(|term| term.0 == place) {
                simplex.add_factor(row, column, (weight * gain) as f64);
            }
        };
        for (column, rule) in rules.iter().enumerate() {
            rule.changes().for_each(|link| add(column, link.place, link.gain()));
        }
        (rules.len()..).zip(drains).for_each(|(column, link)| add(column, link.place, -1));
        simplex.work += 64 * (rows.len() + costs.len());
        let credit = FREE_SOLVES * CALLS_PER_SOLVE;
        Self { rows, simplex, potentials: VecDeque::new(), multipliers: Vec::new(), credit }
    }

    /// Solves the equation only if no known potential shows more than the expected distance.
    fn distance(&mut self, net: &Variant, marking: Marking, expected: u32) -> Option<u32> {
        let count = |place| marking.count(place);
        self.credit += 1;
        for index in 0..self.potentials.len() {
            self.simplex.work += 4 * self.potentials[index].size();
            let distance = self.potentials[index].distance(count);
            if distance.is_none_or(|distance| distance > expected) {
                self.potentials.swap(index, index / 2);
                return distance;
            }
        }
        let Some(credit) = self.credit.checked_sub(CALLS_PER_SOLVE) else { return Some(0) };
        self.credit = credit;
        let Some(potential) = self.solve(net, count) else { return Some(0) };
        let distance = potential.distance(count);
        self.potentials.truncate(KEPT - 1);
        self.potentials.push_front(potential);
        distance
    }

    /// The best potential at the marking, unless that is the same as last time.
    fn solve(&mut self, net: &Variant, count: impl Fn(u32) -> i64) -> Option<Potential> {
        for (index, row) in self.rows.iter().enumerate() {
            let terms =
                row.weights.iter().map(|&(place, weight)| weight as f64 * count(place) as f64);
            self.simplex.set_offset(index, terms.sum::<f64>() - row.least as f64);
        }
        let multipliers = self.simplex.solve();
        if multipliers == self.multipliers {
            return None;
        }
        self.multipliers = multipliers;
        self.simplex.work += 16 * (self.rows.len() + net.original.rules().all.len());
        Potential::new(net, &self.rows, &self.multipliers)
    }
}
