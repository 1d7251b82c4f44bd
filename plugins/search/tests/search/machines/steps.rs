use std::collections::HashSet;

use fastrand::Rng;
use mutrig_sdk::{Criterion, Error, Event, ImitateRequest, Message, Trace};
use mutrig_search::{Job, check, imitate, oracle};

use super::machine::{DOMAIN, Machine, SET, SHOW, TAU, set};
use super::reference::{runs, states};
use super::subject::Subject;
use super::{for_sound, generate, random, random_test, request};
use crate::{Collector, LIMITS};

#[test]
fn the_oracle_answers_for_any_argument() {
    for_sound(200, true, |subject, rng| {
        let mut oracle = oracle(subject.clone());
        let (mut id, mut state) = (oracle.boot().unwrap()[0].state, subject.machine.first());
        for input in random_test(subject, rng) {
            let mut expected = runs(&subject.machine, state, Some(&input));
            expected.retain(|run| run.fired().next().is_some());
            let reactions = oracle.react(id, &input).unwrap();
            let shown: HashSet<_> = reactions.iter().map(|it| it.observation.clone()).collect();
            assert_eq!(shown, expected.iter().filter_map(|run| run.observation(subject)).collect());
            if let ([reaction], [run, ..]) = (&reactions[..], &expected[..]) {
                (id, state) = (reaction.state, run.end.unwrap());
            }
        }
        let two = Event { action: SET, args: [set(0).args, set(0).args].concat() };
        [set(DOMAIN.end), two]
            .iter()
            .for_each(|it| assert!(matches!(oracle.react(id, it), Err(Error::BadInput(_)))));
        true
    });
}

#[test]
fn a_run_time_error_is_a_violation_with_its_path() {
    let (host, mut found) = (Collector::default(), 0);
    for (seed, samples) in (0..400).zip([false, true].into_iter().cycle()) {
        let subject = random::subject(&mut Rng::with_seed(seed), samples);
        let (report, distance) = (
            check(&subject, false, &Job::new(LIMITS, &host)).unwrap(),
            states(&subject).remove(&None),
        );
        assert_eq!(
            generate(&subject, &request(&[Criterion::States], &[])).0.violations,
            report.violations
        );
        let Some(violation) = report.violations.first() else {
            assert!(distance.is_none() || samples && !report.complete, "seed {seed}");
            assert_eq!(report.complete, report.notes.is_empty());
            continue;
        };
        let sent =
            Vec::from_iter(violation.steps.iter().filter(|it| ![SHOW, TAU].contains(&it.action)));
        let step = |states: Vec<Option<_>>, &input| {
            let all =
                states.into_iter().flatten().flat_map(|it| runs(&subject.machine, it, Some(input)));
            all.map(|run| run.end).collect()
        };
        assert!(
            sent.iter().fold(vec![Some(subject.machine.first())], step).contains(&None),
            "seed {seed}"
        );
        assert!(violation.shortest || samples);
        assert!(!violation.shortest || Some(sent.len()) == distance, "seed {seed}");
        found += 1;
    }
    assert!(found > 10, "{found}");
}

/// Whether the machine can show the trace. A crash ends it with no observation.
fn can_show(subject: &Subject, machine: &Machine, trace: &Trace) -> bool {
    let inputs = [None].into_iter().chain(trace.inputs.iter().map(Some));
    let step = |states: Vec<Option<_>>, (step, input)| {
        let all = states.into_iter().flatten().flat_map(|state| runs(machine, state, input));
        let alike =
            all.filter(|run| run.observation(subject).as_ref() == trace.observations.get(step));
        Vec::from_iter(alike.map(|run| run.end))
    };
    !inputs.enumerate().fold(vec![Some(machine.first())], step).is_empty()
}

#[test]
fn a_target_is_like_the_mutants_that_can_show_its_trace() {
    for_sound(150, true, |subject, rng| {
        let mutants: Vec<Machine> =
            (0..12).map(|_| random::mutant(rng, &subject.machine)).collect();
        let (mut trace, mut state) = (Trace::default(), mutants[0].first());
        for input in [None].into_iter().chain(random_test(subject, rng).into_iter().map(Some)) {
            let run = rng.choice(runs(&mutants[0], state, input.as_ref())).unwrap();
            trace.inputs.extend(input);
            trace.observations.extend(run.observation(subject));
            let Some(next) = run.end else { break };
            state = next;
        }
        let alike = (0..mutants.len() as u32)
            .filter(|&it| can_show(subject, &mutants[it as usize], &trace));
        let request = ImitateRequest {
            scenario: subject.scenario.clone(),
            mutants: mutants.iter().map(Message::encode).collect(),
            traces: vec![trace.clone()],
            limits: LIMITS,
        };
        let found = imitate(subject, &request, &Job::new(LIMITS, &Collector::default())).unwrap();
        assert_eq!(found, [Vec::from_iter(alike)]);
        true
    });
}
