//! Exported classes answer generated suites just as the oracle does.

use mutrig_sdk::testing::Collector;
use mutrig_sdk::{
    Criterion, Event, File, GenerateRequest, Model, Observation, Role, Signature, Test, Value,
};
use mutrig_vdm::vdmpp::{block, identifier};

const MODELS: &[(&str, &str)] = &[
    ("paper.puml", include_str!("models/paper.puml")),
    ("player.puml", include_str!("models/player.puml")),
    ("pair.scxml", include_str!("models/pair.scxml")),
    ("odd.dot", include_str!("models/odd.dot")),
    ("queue.epn.toml", include_str!("models/queue.epn.toml")),
    ("mutex.net", include_str!("models/mutex.net")),
];

fn load(name: &str, text: &str) -> Box<dyn Model> {
    let plugin = match name.rsplit('.').next() {
        Some("toml") => mutrig_epn::plugin(),
        Some("net") => mutrig_pn::plugin(),
        _ => mutrig_statechart::plugin(),
    };
    plugin.formalisms[0].load(&File { name: name.into(), bytes: text.into() }).unwrap()
}

/// A collection or a record has no field to name its quotes by, so the models show none with any.
fn literal(value: &Value) -> String {
    match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Text(text) if text.starts_with(['[', '{']) => text.clone(),
        Value::Text(text) => format!("<{}>", identifier(text)),
    }
}

fn arguments(event: &Event) -> String {
    Vec::from_iter(event.args.iter().map(literal)).join(", ")
}

/// The condition that the object `it` shows this, after all the outputs so far.
fn shows(class: &str, signature: &Signature, observed: &[u32], seen: &Observation) -> String {
    let value = |(&observable, value): (&u32, _)| {
        let name = identifier(&signature.observables[observable as usize]);
        let call = if class.contains(&format!("pure {name} :")) { "()" } else { "" };
        format!(" and it.{name}{call} = {}", literal(value))
    };
    let output = |it: &Event| {
        let name =
            format!("{:?}", signature.actions[it.action as usize].name).replace('门', r"\u95e8");
        format!("mk_({name}, [{}])", arguments(it))
    };
    let outputs = Vec::from_iter(seen.outputs.iter().map(output)).join(", ");
    let outputs =
        class.contains("public outputs").then(|| format!(" and it.outputs = [{outputs}]"));
    observed.iter().zip(&seen.values).map(value).chain(outputs).collect()
}

/// The class, and a check for each test.
fn replays(model: &dyn Model) -> (String, Vec<(String, String)>) {
    let class = String::from_utf8(model.export("vdmpp").unwrap().bytes).unwrap();
    let name = class.split_whitespace().nth(1).unwrap();
    let behaviour = model.behaviour().unwrap().unwrap();
    let signature = behaviour.signature().unwrap();
    let scenario = mutrig_kit::scenario(&signature);
    let criteria = vec![Criterion::Transitions, Criterion::Switch(1)];
    let (request, suite) = (
        GenerateRequest { scenario, criteria, k: 1, ..GenerateRequest::default() },
        Collector::default(),
    );
    behaviour.generate(&request, &suite).unwrap();

    let mut oracle = behaviour.oracle(&request.scenario).unwrap();
    let plain = (0..)
        .zip(&signature.actions)
        .filter(|it| it.1.role == Role::Input && it.1.parameters.is_empty());
    let plain = Vec::from_iter(plain.map(|it| Event::plain(it.0)));
    let check = |test: Test| {
        let mut now = oracle.boot().unwrap().remove(0);
        let mut steps = vec![format!("dcl it : {name} := new {name}()")];
        // The inputs after each test are mostly ones that must be ignored.
        for input in test.inputs.iter().chain(&plain) {
            let mut reactions = oracle.react(now.state, input).unwrap();
            assert!(reactions.len() < 2, "{name} is nondeterministic");
            let fired = reactions.pop().map(|mut next| {
                next.observation.outputs.splice(..0, now.observation.outputs.drain(..));
                now = next;
            });
            let call = format!(
                "it.{}({})",
                identifier(&signature.actions[input.action as usize].name),
                arguments(input)
            );
            let shown = shows(&class, &signature, &request.scenario.observed, &now.observation);
            steps.push(format!("if not ({call} = {}{shown}) then return false", fired.is_some()));
        }
        let body = block([steps, vec!["return true".into()]].concat());
        (body.clone(), body)
    };
    let checks = Vec::from_iter(suite.into_tests().into_iter().map(check));
    assert!(!checks.is_empty(), "{name} has no tests");
    (class, checks)
}

#[test]
fn exported_classes_type_check_and_replay_their_suites() {
    let (classes, checks): (Vec<_>, Vec<_>) =
        MODELS.iter().map(|(name, text)| replays(&*load(name, text))).unzip();
    let mut checks = checks.concat();
    assert!(classes.iter().all(|class| class.is_ascii() && !class.contains("<script>")));

    let wrong = checks[0].1.replacen("= true", "= false", 1);
    checks.push(("a wrong expectation".into(), wrong));
    assert_eq!(super::failing(&classes, &checks), ["a wrong expectation"]);
}
