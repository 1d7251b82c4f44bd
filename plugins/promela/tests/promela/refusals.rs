//! A suite catches a target that takes an input which the model ignores.

use mutrig_promela::Promela;
use mutrig_sdk::testing::Collector;
use mutrig_sdk::{
    Behaviour, Criterion, File, Formalism, GenerateRequest, Observation, Role, Scenario, Test,
};

use crate::limits;

const SAFE: &str = include_str!("../../../../examples/safe/safe.pml");

fn bound(text: &str) -> (Box<dyn Behaviour>, Scenario) {
    let model = Promela.load(&File { name: "m.pml".into(), bytes: text.into() }).unwrap();
    let behaviour = model.behaviour().unwrap().unwrap();
    let signature = behaviour.signature().unwrap();
    let roles = signature.actions.iter().map(|action| match &action.name[..] {
        "keys!DIGIT" | "keys!ENTER" | "keys!CLOSE" | "expire" => Role::Input,
        "bolt!RETRACT" | "bolt!EXTEND" | "buzzer!" => Role::Output,
        _ => Role::Silent,
    });
    let observed = (0..signature.observables.len() as u32).collect();
    (behaviour, Scenario { roles: roles.collect(), observed, ..Scenario::default() })
}

/// What a target that is like the model shows in each step of each test.
fn shown(text: &str, tests: &[Test]) -> Vec<Observation> {
    let (behaviour, scenario) = bound(text);
    let (mut oracle, mut shown) = (behaviour.oracle(&scenario).unwrap(), Vec::new());
    for test in tests {
        let mut last = oracle.boot().unwrap().remove(0);
        for input in &test.inputs {
            last.observation.outputs.clear();
            last = oracle.react(last.state, input).unwrap().pop().unwrap_or(last);
            shown.push(last.observation.clone());
        }
    }
    shown
}

#[test]
fn each_input_is_sent_wherever_it_is_ignored() {
    let ((behaviour, scenario), host) = (bound(SAFE), Collector::default());
    let (criteria, limits) = (vec![Criterion::Mutants], limits(1));
    let request = GenerateRequest { scenario, criteria, limits, ..GenerateRequest::default() };
    behaviour.generate(&request, &host).unwrap();
    let tests = host.into_tests();

    let while_blocked = |option| format!("do :: {option} :: expire: timeout -> break od");
    for (old, new) in [
        ("expire:     timeout", while_blocked("keys?CLOSE,_ -> break")),
        ("expire:     timeout", while_blocked("keys?ENTER,_ -> buzzer!0")),
        ("expire:     timeout", while_blocked("keys?DIGIT,_ -> typed = 1")),
        (":: keys?DIGIT,_", ":: keys?DIGIT,_ :: keys?ENTER,_ -> buzzer!0".into()),
    ] {
        assert!(shown(&SAFE.replace(old, &new), &tests) != shown(SAFE, &tests), "{new}");
    }
    let right = SAFE.replace("expire:     timeout", &while_blocked("keys?DIGIT,_"));
    assert!(shown(&right, &tests) == shown(SAFE, &tests));
}
