//! What a model allows a target to do, once a campaign has bound its actions.

use std::collections::BTreeSet;

use mutrig_promela::Promela;
use mutrig_sdk::{Event, File, Formalism, Result, Role, Scenario, Value};

const PUMP: &str = "
    mtype = { START, STOP, RESET, RATE };
    chan commands = [1] of { mtype, byte };
    chan motor = [1] of { byte };
    byte rate; bool running;
    active proctype Operator() {
        byte wanted;
        do
        :: !running -> commands!START,0
        :: true -> commands!STOP,0
        :: commands!RESET,0
        :: select (wanted : 1 .. 2); commands!RATE,wanted
        :: motor?_
        od
    }
    active proctype Pump() {
        do
        :: commands?START,_ -> running = true; motor!rate; motor!rate + 1
        :: commands?STOP,_ -> running = false
        :: commands?RESET,_ -> rate = 0
        :: commands?RATE,rate
        :: idle: timeout -> rate = 9
        od
    }";

/// For each input, every way to answer it as `outputs / observed values`.
fn answers(
    model: &str,
    bound: &[(&str, Role)],
    inputs: &[(&str, Option<i64>)],
) -> Result<Vec<Vec<String>>> {
    let model = Promela.load(&File { name: "m.pml".into(), bytes: model.into() })?;
    let behaviour = model.behaviour()?.unwrap();
    let signature = behaviour.signature()?;
    let action = |name: &str| signature.actions.iter().position(|it| it.name == name).expect(name);
    let mut roles = vec![Role::Silent; signature.actions.len()];
    bound.iter().for_each(|&(name, role)| roles[action(name)] = role);
    let observed = (0..signature.observables.len() as u32).collect();
    let mut oracle = behaviour.oracle(&Scenario { roles, observed, ..Scenario::default() })?;
    let mut state = oracle.boot()?[0].state;
    let answer = |&(name, argument): &(&str, Option<i64>)| {
        let event = Event {
            action: action(name) as u32,
            args: argument.map(Value::Int).into_iter().collect(),
        };
        let reactions = oracle.react(state, &event)?;
        state = reactions.first().map_or(state, |reaction| reaction.state);
        let told = reactions.iter().map(|it| {
            let outputs = Vec::from_iter(it.observation.outputs.iter().flat_map(|it| &it.args));
            format!("{outputs:?} / {:?}", it.observation.values)
        });
        Ok(BTreeSet::from_iter(told).into_iter().collect())
    };
    inputs.iter().map(answer).collect()
}

#[test]
fn the_choices_of_the_environment_are_the_testers() {
    let inputs =
        ["commands!START", "commands?STOP", "commands!RATE", "idle"].map(|it| (it, Role::Input));
    let bound = [&inputs[..], &[("motor!", Role::Output)]].concat();
    let sent = [
        ("commands!RATE", Some(2)),
        ("commands!RATE", Some(3)),
        ("commands!START", Some(0)),
        ("commands!START", Some(0)),
        ("commands?STOP", Some(0)),
        ("idle", None),
    ];
    // One answer each: the unbound `RESET` is never sent, and no output is held back.
    let expected: [&[&str]; 6] = [
        &["[] / [Int(2), Bool(false)]"],
        &[],
        &["[Int(2), Int(3)] / [Int(2), Bool(true)]"],
        &[],
        &["[] / [Int(2), Bool(false)]"],
        &["[] / [Int(9), Bool(false)]"],
    ];
    assert_eq!(answers(PUMP, &bound, &sent).unwrap(), expected);
}

#[test]
fn labels_drive_a_model_of_one_process() {
    let model = "byte n; active proctype P() { do :: up: n < 1 -> n++; beep: skip :: down: n > 0 -> n-- od }";
    let bound = [("up", Role::Input), ("down", Role::Input), ("beep", Role::Output)];
    let expected: [&[&str]; 3] = [&["[] / [Int(1)]"], &[], &["[] / [Int(0)]"]];
    assert_eq!(
        answers(model, &bound, &[("up", None), ("up", None), ("down", None)]).unwrap(),
        expected
    );
}

#[test]
fn a_target_that_polls_takes_inputs_and_finishes_its_loops() {
    let model = "chan c = [1] of { byte }; byte n;
        active proctype Tester() { do :: n < 6 -> c!3 od }
        active proctype Poller() { byte k; do :: c?k -> do :: k > 0 -> k--; n++ :: else -> break od :: else -> k = 0 od }";
    let expected: [&[&str]; 3] = [&["[] / [Int(3)]"], &["[] / [Int(6)]"], &[]];
    assert_eq!(answers(model, &[("c!", Role::Input)], &[("c!", Some(3)); 3]).unwrap(), expected);
}

#[test]
fn an_input_that_nothing_sends_is_refused() {
    let model = "chan c = [0] of { bit }; active proctype P() { c?_ }";
    let error = answers(model, &[("c?", Role::Input)], &[]).unwrap_err();
    assert!(error.to_string().contains("no process sends the input `c?`"), "{error}");
}
