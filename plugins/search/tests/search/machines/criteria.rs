use mutrig_sdk::Criterion::{
    Conditions, DefUse, Random, Requirements, States, Switch, Transitions,
};
use mutrig_sdk::{Criterion, Error, Event, GenerateRequest, Limits, Snippet, Unspecified};

use super::machine::{Machine, Transition, set};
use super::reference::Items;
use super::subject::Subject;
use super::{for_sound, generate, inputs, is_deterministic, measure, random_test, request};
use crate::LIMITS;

const CRITERIA: [Criterion; 8] =
    [States, Transitions, Requirements, Switch(0), Switch(1), Switch(2), DefUse, Conditions];

#[test]
fn suites_cover_all_that_is_feasible() {
    for_sound(120, false, |subject, rng| {
        let criteria = Vec::from_iter(CRITERIA.into_iter().filter(|_| rng.bool()));
        let (report, tests) = generate(subject, &request(&criteria, &[]));
        let (tests, deterministic) = (inputs(tests), is_deterministic(subject));
        for (&criterion, coverage) in criteria.iter().zip(&report.coverage) {
            let total = Items::feasible(subject, criterion).count();
            assert_eq!((coverage.covered, coverage.total), (total, total), "{criterion:?}");
            assert!(coverage.unknown.is_empty() && report.limit.is_none());
            if deterministic {
                assert_eq!(Items::passed(&subject.machine, criterion, &tests).count(), total);
            }
            if criterion == Transitions {
                assert_eq!(
                    coverage.infeasible.len(),
                    subject.machine.transitions.len() - total as usize
                );
            }
        }
        true
    });
}

#[test]
fn given_tests_cover_what_they_pass() {
    for_sound(120, true, |subject, rng| {
        let tests = [(); 2].map(|()| random_test(subject, rng));
        let report = measure(subject, request(&CRITERIA, &[]), &tests).unwrap();
        let (sampled, deterministic) =
            (report.notes.iter().any(|it| it.contains("sampled")), is_deterministic(subject));
        for (criterion, coverage) in CRITERIA.into_iter().zip(&report.coverage) {
            assert!(coverage.total <= Items::feasible(subject, criterion).count(), "{criterion:?}");
            assert_eq!(coverage.missed.len() as u64, coverage.total - coverage.covered);
            assert!(!sampled || coverage.infeasible.is_empty());
            if deterministic {
                let passed = Items::passed(&subject.machine, criterion, &tests).count();
                assert_eq!(coverage.covered, passed, "{criterion:?}");
            }
        }
        deterministic
    });
}

#[test]
fn a_step_budget_goes_to_the_heaviest_item() {
    for_sound(100, false, |subject, rng| {
        let name = format!("t{}", rng.usize(..subject.machine.transitions.len()));
        let weights = vec![(Snippet::new("test", &name), 5)];
        let within = |steps| GenerateRequest {
            steps: Some(steps),
            weights: weights.clone(),
            ..request(&[Transitions], &[])
        };
        let shortest = (0..20).find(|&steps| {
            let (report, tests) = generate(subject, &within(steps));
            assert!(inputs(tests).concat().len() as u64 <= steps);
            !report.coverage[0].missed.contains(&name)
        });
        // A larger budget never goes to lighter items first.
        assert!(
            !generate(subject, &within(shortest.unwrap() + 1)).0.coverage[0].missed.contains(&name)
        );
        shortest > Some(0)
    });
}

/// Four places in a ring on `a`, and a way back to the first from the second on `b`.
fn ring() -> Subject {
    let arrow = |(from, action, to)| Transition { from, action, to, ..Transition::default() };
    let transitions = [(0, 0, 1), (1, 0, 2), (2, 0, 3), (3, 0, 0), (1, 1, 0)].map(arrow).into();
    Subject::new(Machine { start: 0, transitions, modulus: 1 }, false, vec![0])
}

#[test]
fn a_weight_names_an_action_a_transition_a_state_or_a_requirement() {
    let suite = |name: &str, criterion| {
        let weights = vec![(Snippet::new("test", name), 2)];
        let request = GenerateRequest { steps: Some(3), weights, ..request(&[criterion], &[]) };
        Vec::from_iter(inputs(generate(&ring(), &request).1)[0].iter().map(|input| input.action))
    };
    assert_eq!([suite("b", Transitions), suite("t2", Transitions)], [&[0, 1][..], &[0, 0, 0]]);
    assert_eq!([suite("s3", States), suite("R2", Requirements)], [[0, 0, 0]; 2]);

    let misspelt = GenerateRequest {
        weights: vec![(Snippet::new("test", "t9"), 2)],
        ..request(&[States], &[])
    };
    assert!(matches!(measure(&ring(), misspelt, &[]), Err(Error::BadInput(_))));
}

#[test]
fn a_given_test_may_send_only_what_the_model_specifies() {
    let (mut subject, disabled) = (ring(), [vec![Event::plain(1), Event::plain(0)]]);
    let report = measure(&subject, request(&[Transitions], &[]), &disabled).unwrap();
    assert_eq!(report.coverage[0].covered, 1);
    assert_eq!(report.notes, ["the model does not enable `b` at step 1 of test 1, and ignores it"]);

    assert!(matches!(
        measure(&subject, request(&[States], &[]), &[vec![set(1)]]),
        Err(Error::BadInput(_))
    ));
    subject.scenario.unspecified = Unspecified::Free;
    assert!(matches!(
        measure(&subject, request(&[States], &[]), &disabled),
        Err(Error::BadInput(_))
    ));
}

#[test]
fn random_walks_follow_the_seed_and_the_budget() {
    let walks = |seed| {
        let limits = Limits { seed, ..LIMITS };
        inputs(
            generate(
                &ring(),
                &GenerateRequest { steps: Some(120), limits, ..request(&[Random], &[]) },
            )
            .1,
        )
    };
    assert_eq!(walks(1).concat().len(), 120);
    assert!(walks(1) == walks(1) && walks(1) != walks(2));
}
