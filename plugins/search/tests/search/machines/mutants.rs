use fastrand::Rng;
use mutrig_sdk::{Criterion, Event, GenerateRequest, Limits, Status};

use super::machine::{Assignment, Less, Machine, SET, Term, Transition, set};
use super::reference::{can_kill, kills};
use super::subject::Subject;
use super::{for_sound, generate, inputs, is_deterministic, measure, random, random_test, request};
use crate::LIMITS;

fn mutants(subject: &Subject, rng: &mut Rng) -> Vec<Machine> {
    (0..16).map(|_| random::mutant(rng, &subject.machine)).collect()
}

#[test]
fn statuses_are_true_and_samples_prove_nothing() {
    for samples in [false, true] {
        for_sound(120, samples, |subject, rng| {
            let mutants = mutants(subject, rng);
            let request = request(&[Criterion::Mutants], &mutants);
            let (report, tests) = generate(subject, &request);
            for ((mutant, status), index) in mutants.iter().zip(&report.statuses).zip(0..) {
                let test = tests.iter().find(|test| test.mutants.contains(&index));
                match status {
                    Status::Killed => {
                        assert!(kills(subject, mutant, &test.unwrap().inputs), "{index}")
                    }
                    Status::Equivalent => assert!(!can_kill(subject, mutant), "{index}"),
                    _ => assert!(samples && *status == Status::Unknown, "{index}"),
                }
            }
            let limits = Limits { threads: 3, ..LIMITS };
            assert_eq!(generate(subject, &GenerateRequest { limits, ..request }), (report, tests));
            true
        });
    }
}

#[test]
fn given_tests_kill_what_they_show() {
    for_sound(150, false, |subject, rng| {
        let (mutants, tests) = (mutants(subject, rng), [(); 3].map(|()| random_test(subject, rng)));
        let status = |mutant| match tests.iter().any(|test| kills(subject, mutant, test)) {
            true => Status::Killed,
            false if can_kill(subject, mutant) => Status::Survived,
            false => Status::Equivalent,
        };
        is_deterministic(subject) && {
            let report =
                measure(subject, request(&[Criterion::Mutants], &mutants), &tests).unwrap();
            assert_eq!(report.statuses, Vec::from_iter(mutants.iter().map(status)));
            true
        }
    });
}

#[test]
fn both_sides_of_a_boundary_are_sent() {
    let (guard, shows) = (vec![Less(Term::Argument, Term::Number(4))], vec![Term::Number(0)]);
    let transitions = vec![Transition { action: SET, guard, shows, ..Transition::default() }];
    let subject = Subject::new(Machine { start: 0, transitions, modulus: 1 }, true, Vec::new());
    let mut stricter = subject.machine.clone();
    stricter.transitions[0].guard[0].1 = Term::Number(3);
    let sent = inputs(generate(&subject, &request(&[Criterion::Mutants], &[stricter])).1).concat();
    assert!(sent.contains(&set(3)) && sent.contains(&set(4)), "{sent:?}");
}

#[test]
fn a_far_guard_is_reached_while_another_counter_grows() {
    let count = |action, variable| {
        let body =
            vec![Assignment { only_if: None, variable, value: Term::Variable(variable), plus: 1 }];
        Transition { action, body, ..Transition::default() }
    };
    let guard = vec![Less(Term::Number(999), Term::Variable(0))];
    let transitions = vec![
        count(0, 0),
        count(1, 1),
        Transition { action: SET, guard, to: 1, ..Transition::default() },
    ];
    let subject = Subject::new(Machine { start: 0, transitions, modulus: i64::MAX }, true, vec![0]);
    let mut later = subject.machine.clone();
    later.transitions[2].guard[0].0 = Term::Number(1000);

    let (report, tests) =
        generate(&subject, &request(&[Criterion::Mutants, Criterion::States], &[later]));
    assert_eq!(report.statuses, [Status::Killed]);
    assert_eq!(
        (report.coverage[1].covered, &report.coverage[1].unknown[..]),
        (2, &["s2".into(), "s3".into()][..])
    );
    let killing = tests.into_iter().find(|test| test.mutants == [0]).unwrap().inputs;
    assert!(killing.starts_with(&[vec![Event::plain(0); 1000], vec![set(0)]].concat()));
}
