//! Checks, oracles and suites, against a plain reading of `docs/verdicts.md`.
//!
//! `MUTRIG_SEEDS=100` tries a hundred times as many random nets.

mod case;
mod check;
mod coverage;
mod negative;
mod oracle;
mod pursuit;
mod statuses;
mod system;
mod tester;

use std::collections::BTreeMap;

use case::Case;
use mutrig_sdk::testing::Collector;
use mutrig_sdk::{Limits, Method, Search};

/// The reference knows shortest ways, which the colony does not promise.
fn exact() -> Search {
    Search { method: Method::Exact, ..Search::default() }
}

fn limits(threads: usize, states: Option<u64>) -> Limits {
    Limits { threads, seed: 1, time: None, memory: 4 << 30, states }
}

/// Counts the kinds of case that a property was tried on.
#[derive(Default)]
struct Seen(BTreeMap<&'static str, u64>);

impl Seen {
    fn note(&mut self, kind: &'static str, occurred: bool) {
        *self.0.entry(kind).or_default() += u64::from(occurred);
    }
}

/// Seeds that showed rare bugs: a negative test whose choices led away from its fault, and a search
/// for a difference that was lost in an endless part of the mutant.
const RARE: [u64; 2] = [322, 4021];

/// Tries a property on random cases. All of the `kinds` that it notes must occur.
fn for_cases(count: u64, kinds: usize, property: impl Fn(&Case, &mut Seen)) {
    let mut features = Seen::default();
    for_seeds(count, kinds, |seed, seen| {
        let case = Case::random(seed);
        case.note_features(&mut features);
        property(&case, seen);
    });
    assert!(features.0.values().all(|&count| count > 0), "{:?}", features.0);
}

fn for_seeds(count: u64, kinds: usize, mut property: impl FnMut(u64, &mut Seen)) {
    let factor = std::env::var("MUTRIG_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    let mut seen = Seen::default();
    RARE.into_iter().chain(0..count * factor).for_each(|seed| property(seed, &mut seen));
    println!("{:?}", seen.0);
    assert_eq!(seen.0.len(), kinds);
    assert!(seen.0.values().all(|&count| count > 0));
}
