use std::collections::{BTreeSet, HashSet};

use mutrig_sdk::{Criterion, Role, Test};

use super::case::Case;
use super::for_cases;
use super::system::{End, OFF, System};
use super::tester::{self, Belief, Tester};
use crate::reference::{Marking, successors};

/// All that a correct target may do in the test without leaving its way.
fn passed(case: &Case, test: &Test) -> Vec<End> {
    let context = || format!("{test:?} {}", case.describe(None));
    let (mut belief, mut passed) = (Belief::from([OFF]), Vec::new());
    for (input, choice) in tester::steps(test) {
        assert!(case.model.may_be_sent(&belief, input), "{}", context());
        let mut ends = case.model.allowed(&belief, input).unwrap();
        ends.retain(|end| choice.is_none_or(|choice| *choice == end.observation));
        let observations: HashSet<_> = ends.iter().map(|it| &it.observation).collect();
        assert!(observations.len() == 1, "a choice is missing or impossible: {}", context());
        belief = ends.iter().map(|it| it.state.clone()).collect();
        passed.extend(ends);
    }
    passed
}

/// The numbers of states and of transitions.
fn counts(ends: &[End]) -> [u64; 2] {
    let states = BTreeSet::from_iter(ends.iter().map(|it| &it.state));
    [states.len() as u64, ends.iter().fold(0, |all, it| all | it.fired).count_ones().into()]
}

#[test]
fn coverage_counts_what_the_tests_pass_through() {
    for_cases(120, 3, |case, seen| {
        let model = &case.model;
        let pairs = case.tester(model).explore(|_| true);
        if !case.is_sound() || !pairs.complete {
            return;
        }
        let mut feasible = Vec::new();
        for pair in pairs.distances.keys() {
            let inputs = model.alphabet(&pair.target).into_iter();
            for input in inputs.filter(|&it| model.may_be_sent(&pair.belief, it)) {
                feasible.extend(model.allowed(&pair.belief, input).unwrap());
            }
        }
        let criteria = [Criterion::States, Criterion::Transitions];
        let (report, tests) = case.generate(&criteria, 1, 1).unwrap();
        let covered = counts(&Vec::from_iter(tests.iter().flat_map(|it| passed(case, it))));
        let total = counts(&feasible);
        let reported = report.coverage.iter().map(|it| [it.covered, it.total]);
        assert!(reported.eq([0, 1].map(|it| [covered[it], total[it]])), "{}", case.describe(None));
        let dead = model.net.transitions.len() - total[1] as usize;
        assert_eq!(report.coverage[1].infeasible.len(), dead, "{}", case.describe(None));
        assert_eq!(covered, total, "{tests:?} {}", case.describe(None));
        seen.note("infeasible transition", total[1] < model.net.transitions.len() as u64);
        seen.note("several tests", tests.len() > 1);
        seen.note("choice", tests.iter().any(|it| !it.choices.is_empty()));
    });
}

#[test]
fn each_input_that_is_sent_is_seen_to_take_effect() {
    for_cases(80, 1, |case, seen| {
        if !case.is_sound() || case.is_free() {
            return;
        }
        let (_, tests) = case.generate(&[Criterion::Faults, Criterion::Mutants], 1, 1).unwrap();
        let signature = case.behaviour.signature().unwrap();
        let sent = BTreeSet::from_iter(tests.iter().flat_map(|it| &it.inputs).map(|it| it.action));
        for input in sent.into_iter().filter(|&it| !signature.actions[it as usize].inert) {
            let mut deaf = System::new(case.model.net.clone(), case.model.scenario.clone());
            deaf.deaf_to = Some(input);
            let tester = Tester { model: &deaf, target: &case.model };
            if tester.can_expose() == Some(true) {
                let shown = tests.iter().any(|test| tester.exposes(test) == Some(true));
                assert!(shown, "input {input}, {tests:?} {}", case.describe(None));
                seen.note("effect", true);
            }
        }
    });
}

#[test]
fn each_input_is_sent_just_before_every_action_that_enables_it() {
    for_cases(200, 1, |case, seen| {
        let System { net, scenario, .. } = &case.model;
        let is_plain = scenario.roles.iter().all(|&role| role == Role::Input)
            && scenario.observed.len() == net.places.len();
        if !is_plain || case.is_free() || !case.is_sound() {
            return;
        }
        // Each action of the marking, with the visible inputs that it would enable.
        let enabling = |from: &Marking| {
            let steps = if *from == OFF { Vec::new() } else { successors(net, from) };
            let mut pairs = BTreeSet::new();
            for (action, to) in &steps {
                let next = successors(net, to).into_iter().filter(|(_, end)| end != to);
                let new = next.filter(|(input, _)| steps.iter().all(|(old, _)| old != input));
                pairs.extend(new.map(|(input, _)| (*action, input)));
            }
            pairs
        };
        let mut wanted =
            BTreeSet::from_iter(case.model.states().distances.keys().flat_map(enabling));
        seen.note("enabling", !wanted.is_empty());
        for test in case.generate(&[Criterion::Mutants], 1, 1).unwrap().1 {
            let mut belief = Belief::from([OFF]);
            for (input, choice) in tester::steps(&test) {
                for pairs in belief.iter().map(enabling) {
                    wanted.retain(|pair| pair.1 != input || !pairs.contains(pair));
                }
                let ends = case.model.allowed(&belief, input).unwrap().into_iter();
                let chosen = ends.filter(|end| choice.is_none_or(|it| *it == end.observation));
                belief = chosen.map(|end| end.state).collect();
            }
        }
        assert_eq!(wanted, BTreeSet::new(), "{}", case.describe(None));
    });
}
