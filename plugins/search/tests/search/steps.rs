use mutrig_sdk::Role::{Input, Output};
use mutrig_sdk::Status::{Equivalent, Harmless, Killed, Survived};
use mutrig_sdk::{
    Criterion, Error, Event, GenerateReport, GenerateRequest, ImitateRequest, Message, Observation,
    Role, Test, Trace, Value,
};
use mutrig_search::{Job, check, generate, imitate, oracle};

use crate::automaton::{Arrow, Automaton, BAD};
use crate::{Collector, LIMITS};

const UNLOCK: u32 = 0;
const OPEN: u32 = 1;
const CLOSE: u32 = 2;
const BEEP: u32 = 3;
const ROLES: [Role; 4] = [Input, Input, Input, Output];
const DOOR: [Arrow; 4] = [(0, UNLOCK, 1), (1, BEEP, 2), (2, OPEN, 3), (3, CLOSE, 2)];

/// The door with one arrow replaced, or one more.
fn door_with(index: usize, arrow: Arrow) -> Vec<Arrow> {
    let mut arrows = DOOR.to_vec();
    arrows.splice(index..DOOR.len().min(index + 1), [arrow]);
    arrows
}

fn events(actions: &[u32]) -> Vec<Event> {
    actions.iter().copied().map(Event::plain).collect()
}

fn shows(state: i64) -> Observation {
    Observation { outputs: Vec::new(), values: vec![Value::Int(state)] }
}

fn suite(
    model: &Automaton,
    mutants: &[Vec<Arrow>],
    criterion: Criterion,
    k: u32,
) -> (GenerateReport, Vec<Test>) {
    let (scenario, mutants) =
        (model.scenario.clone(), mutants.iter().map(Message::encode).collect());
    let request = GenerateRequest {
        scenario,
        criteria: vec![criterion],
        k,
        mutants,
        limits: LIMITS,
        ..Default::default()
    };
    let host = Collector::default();
    let report = generate(model, &request, &Job::new(LIMITS, &host)).unwrap();
    (report, host.tests.into_inner().unwrap())
}

#[test]
fn negative_tests_are_the_shortest_ways() {
    let mutants =
        [door_with(4, (3, OPEN, BAD)), door_with(4, (7, OPEN, BAD)), door_with(3, (3, CLOSE, 0))];
    let (report, tests) = suite(&Automaton::new(&DOOR, &ROLES), &mutants, Criterion::Faults, 2);
    assert_eq!(report.statuses, [Killed, Equivalent, Harmless]);
    let ways = Vec::from_iter(tests.into_iter().map(|test| test.inputs));
    assert_eq!(ways, [events(&[UNLOCK, OPEN, OPEN]), events(&[UNLOCK, OPEN, CLOSE, OPEN, OPEN])]);
}

#[test]
fn a_fault_that_nothing_shows_survives() {
    let mut model = Automaton::new(&DOOR, &ROLES);
    model.scenario.observed.clear();
    let (report, _) = suite(&model, &[door_with(2, (2, OPEN, BAD))], Criterion::Mutants, 1);
    assert_eq!(report.statuses, [Survived]);
}

#[test]
fn one_test_serves_several_mutants() {
    let mutants = [door_with(4, (3, UNLOCK, 2)), door_with(3, (3, CLOSE, 0))];
    let (report, tests) = suite(&Automaton::new(&DOOR, &ROLES), &mutants, Criterion::Mutants, 1);
    assert_eq!((report.statuses, &tests[0].mutants[..]), (vec![Killed; 2], &[0, 1][..]));
}

#[test]
fn an_ignored_input_is_also_shown_to_take_effect() {
    let mutants = [door_with(4, (0, OPEN, BAD))];
    let (_, tests) = suite(&Automaton::new(&DOOR, &ROLES), &mutants, Criterion::Faults, 1);
    let inputs = Vec::from_iter(tests.into_iter().map(|test| test.inputs));
    assert_eq!(inputs, [events(&[OPEN]), events(&[UNLOCK, OPEN])]);
}

#[test]
fn a_model_that_never_settles_is_bad_input() {
    let mut oracle = oracle(Automaton::new(&door_with(1, (1, BEEP, 1)), &ROLES));
    let reactions =
        oracle.boot().and_then(|boot| oracle.react(boot[0].state, &Event::plain(UNLOCK)));
    assert!(matches!(reactions, Err(Error::BadInput(_))));
}

fn set_up(arrows: &[Arrow]) -> Automaton {
    let mut model = Automaton::new(arrows, &ROLES);
    model.scenario.setup = events(&[CLOSE, UNLOCK]);
    model
}

#[test]
fn the_boot_takes_in_the_setup() {
    let boot = oracle(set_up(&DOOR)).boot().unwrap();
    assert_eq!(Vec::from_iter(boot.into_iter().map(|it| it.observation)), [shows(2)]);

    let (host, faulty) = (Collector::default(), set_up(&door_with(2, (2, OPEN, BAD))));
    let report = check(&faulty, false, &Job::new(LIMITS, &host)).unwrap();
    assert_eq!(report.violations[0].steps, events(&[UNLOCK, BEEP, OPEN]));
}

#[test]
fn mutants_are_set_up_too() {
    let model = set_up(&DOOR);
    let mutants =
        [door_with(2, (2, OPEN, BAD)), door_with(0, (0, UNLOCK, 2)), door_with(4, (0, CLOSE, 3))];
    let (report, tests) = suite(&model, &mutants, Criterion::Faults, 1);
    assert_eq!(
        (report.statuses, &tests[0].inputs),
        (vec![Killed, Equivalent, Harmless], &events(&[OPEN]))
    );
    let (report, _) = suite(&model, &mutants, Criterion::Mutants, 1);
    assert_eq!(report.statuses, [Killed, Equivalent, Killed]);

    let request = ImitateRequest {
        scenario: model.scenario.clone(),
        mutants: mutants.iter().map(Message::encode).collect(),
        traces: vec![Trace { inputs: Vec::new(), observations: vec![shows(3)] }],
        limits: LIMITS,
    };
    assert_eq!(imitate(&model, &request, &Job::new(LIMITS, &Collector::default())).unwrap(), [[2]]);
}
