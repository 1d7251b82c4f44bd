use std::collections::{BTreeMap, BTreeSet};

use mutrig_sdk::{Criterion, Test};

use super::case::Case;
use super::for_cases;
use super::system::{OFF, System};
use super::tester::{self, Belief, Pair, off};

/// The longest ways, in steps, that the reference lists.
const DEPTH: usize = 12;

/// A mutant on its way to a fault.
struct Walk<'a> {
    case: &'a Case,
    mutant: &'a System,
    fault: usize,
}

impl Walk<'_> {
    fn arrived(&self, pairs: &BTreeSet<Pair>) -> bool {
        pairs.iter().any(|pair| self.mutant.at_fault(&pair.target, self.fault))
    }

    /// A way ends at its first fault, and has no input that is of no use to it.
    fn send(&self, pairs: &BTreeSet<Pair>, input: u32) -> Option<BTreeSet<Pair>> {
        let mut next = BTreeSet::new();
        for pair in pairs.iter().filter(|it| !self.mutant.at_fault(&it.target, self.fault)) {
            if !self.case.is_free() {
                let ends = self.mutant.react(&pair.target, input)?.ends.into_iter();
                next.extend(ends.map(|it| Pair {
                    target: it.state,
                    belief: Belief::new(),
                    ..off()
                }));
            } else if self.case.model.may_be_sent(&pair.belief, input) {
                next.extend(self.case.tester(self.mutant).send(pair, input, None)?);
            }
        }
        next.retain(|pair| pair.target != OFF);
        Some(next)
    }

    fn follows(&self, test: &Test) -> Option<bool> {
        let send = |pairs, (input, _)| self.send(&pairs, input);
        Some(self.arrived(&tester::steps(test).try_fold([off()].into(), send)?))
    }

    /// The numbers of inputs of the `k` shortest ways, as far as they are below [`DEPTH`].
    fn shortest(&self, k: usize) -> Option<Vec<usize>> {
        let mut level = BTreeMap::from([(BTreeSet::from([off()]), 1)]);
        let mut lengths = Vec::new();
        while let Some(length) =
            Some(lengths.len()).filter(|&it| it < DEPTH && lengths.iter().sum::<usize>() < k)
        {
            let mut next = BTreeMap::<_, usize>::new();
            for (pairs, sequences) in &level {
                for input in self.mutant.alphabet(&pairs.first().unwrap().target) {
                    *next.entry(self.send(pairs, input)?).or_default() += sequences;
                }
            }
            next.remove(&BTreeSet::new());
            lengths
                .insert(length, next.iter().filter(|it| self.arrived(it.0)).map(|it| it.1).sum());
            level = Some(next).filter(|it| it.len() < 200)?;
        }
        Some(
            lengths
                .into_iter()
                .enumerate()
                .flat_map(|(it, n)| std::iter::repeat_n(it, n))
                .take(k)
                .collect(),
        )
    }
}

#[test]
fn negative_tests_are_the_k_shortest_ways_of_their_mutants() {
    for_cases(120, 6, |case, seen| {
        if !case.is_sound() {
            return;
        }
        let k = 1 + case.seed as usize % 4;
        let (report, tests) = case.generate(&[Criterion::Faults], k as u32, 1).unwrap();
        for (mutant, index) in case.mutants.iter().zip(0..) {
            let finite = mutant.system.states().complete;
            for fault in case.faults() {
                let walk = Walk { case, mutant: &mutant.system, fault };
                let own =
                    |it: &&Test| it.fault == Some(fault as u32) && it.mutants.contains(&index);
                let ways: Vec<&Test> = tests.iter().filter(own).collect();
                let context = || format!("{ways:?}, k = {k}, {}", case.describe(Some(mutant)));
                for way in &ways {
                    assert_ne!(walk.follows(way), Some(false), "{}", context());
                    let ends = case.tester(&mutant.system).run(way);
                    assert!(ends.is_none_or(|ends| walk.arrived(&ends)), "{}", context());
                }
                let distinct = BTreeSet::from_iter(ways.iter().map(|it| &it.inputs));
                assert!(distinct.len() == ways.len() && ways.len() <= k, "{}", context());

                let Some(expected) = walk.shortest(k) else { continue };
                let mut lengths = Vec::from_iter(ways.iter().map(|it| it.inputs.len()));
                lengths.retain(|&length| length < DEPTH);
                lengths.sort_unstable();
                let excused = !finite && report.limit.is_some() && expected.starts_with(&lengths);
                assert!(lengths == expected || excused, "{expected:?} {}", context());
                seen.note("no way", expected.is_empty());
                seen.note("fewer than k ways", (1..k).contains(&expected.len()));
                seen.note("ways of several lengths", lengths.first() < lengths.last());
                seen.note("long way", lengths.first() > Some(&3));
                seen.note("way of an unbounded mutant", !finite && !lengths.is_empty());
                seen.note("way with a choice", ways.iter().any(|it| !it.choices.is_empty()));
            }
        }
        let effective = tests.iter().filter(|it| it.fault.is_some()).flat_map(|it| &it.mutants);
        assert_eq!(report.coverage[0].covered as usize, effective.collect::<BTreeSet<_>>().len());
    });
}
