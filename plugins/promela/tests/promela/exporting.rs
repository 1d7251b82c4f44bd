//! Other models, exported to Promela, have the same states and verdicts under SPIN.

use mutrig_sdk::{CheckRequest, File, Formalism, Model, Plugin, Result, Scenario};

use crate::spin::Pan;
use crate::{Quiet, limits};

fn load(name: &str, text: &str) -> Box<dyn Model> {
    let plugins = [mutrig_pn::plugin(), mutrig_epn::plugin(), mutrig_statechart::plugin()];
    let reads =
        |it: &dyn Formalism| it.info().extensions.iter().any(|ending| name.ends_with(ending));
    let mut formalisms = plugins.into_iter().flat_map(|it: Plugin| it.formalisms);
    let file = File { name: name.into(), bytes: text.into() };
    formalisms.find(|it| reads(&**it)).unwrap().load(&file).unwrap()
}

fn exported(model: &dyn Model) -> Result<String> {
    Ok(String::from_utf8(model.export("promela")?.bytes).unwrap())
}

/// SPIN also stores the state before the start, if anything runs then.
#[track_caller]
fn agrees_with_spin(name: &str, text: &str) {
    let model = load(name, text);
    let behaviour = model.behaviour().unwrap().unwrap();
    let roles = behaviour.signature().unwrap().actions.iter().map(|it| it.role).collect();
    let scenario = Scenario { roles, ..Scenario::default() };
    let request =
        CheckRequest { scenario, full: true, limits: limits(1), ..CheckRequest::default() };
    let own = behaviour.check(&request, &Quiet).unwrap();
    let promela = exported(&*model).unwrap();
    let before_start = u64::from(promela.contains("{\n\tatomic {"));
    let answer = Pan::new(&promela, &[]).and_then(|pan| pan.ask(&["-c0"])).expect(&promela);
    assert_eq!(
        (answer.states, answer.violated),
        (own.states + before_start, !own.violations.is_empty()),
        "{promela}"
    );
}

#[test]
fn a_net_with_odd_names_and_every_kind_of_arc() {
    agrees_with_spin("m.net", include_str!("exports/names.net"));
}

#[test]
fn an_extended_net_with_arguments() {
    agrees_with_spin("m.epn.toml", include_str!("exports/vending.epn.toml"));
}

#[test]
fn a_diagram_with_regions_history_and_choices() {
    agrees_with_spin("m.puml", include_str!("exports/player.puml"));
}

#[test]
fn a_diagram_may_finish_but_not_get_stuck() {
    agrees_with_spin("m.puml", "@startuml\n[*] --> A\nA --> A : wait\nA --> [*] : end\n@enduml");
    agrees_with_spin("m.mmd", "stateDiagram-v2\n[*] --> A\nA --> B : go\nA --> [*] : end");
}

#[test]
fn what_promela_lacks_is_refused_by_name() {
    let refusal = |variable: &str, transition: &str| {
        let text = format!(
            "places = {{ p = 1 }}\nvariables = {{ v = '{variable}' }}\n[transitions.t]\nin = {{ p = 1 }}\n{transition}"
        );
        exported(&*load("m.epn.toml", &text)).unwrap_err().to_string()
    };
    assert!(refusal("seq of nat := []", "").contains("cannot express `seq of nat := []`"));
    assert!(refusal("nat := 2", "guard = 'v ** v > 1'").contains("cannot express `v ** v`"));
    assert!(refusal("nat := 0", "args = 'n: nat'").contains("cannot try every `n: nat`"));
}
