//! Operators and formalisms from other libraries, beside the bundled ones.

use std::collections::BTreeSet;

use mutrig_tests::{Daemon, Lift, Project, SIM, artifacts, repository};
use serde_json::Value;

use crate::{each, list};

fn library(name: &str) -> String {
    artifacts().join(name).display().to_string()
}

/// That of `plugin new`.
fn template(operator: &str) -> String {
    library(&format!("examples/lib{}.so", operator.replace('-', "_")))
}

fn loading(operator: &str, campaign: &str) -> String {
    format!("plugins = '{}'\n{campaign}", template(operator))
}

#[test]
fn a_template_s_mutants_are_killed_in_a_run_and_shown_in_its_report() {
    for (example, operator) in
        [("pump", "repeat-action"), ("charger", "deaf-state"), ("safe", "repeat-statement")]
    {
        let project = Project::example(example, &[]);
        project.on(&SIM.replace("lift", example)).edit(|it| loading(operator, it));
        let generate = ["generate", "campaign.toml", "--operator", operator, "--out", "suite.json"];
        let suite = project.mutrig(&[&generate[..], &["--json"]].concat()).exits(0).json();
        let statuses = each(&suite["mutants"], "status");
        assert!(statuses.contains(&"killed") && !statuses.contains(&"invalid"), "{suite}");
        let run = ["run", "campaign.toml", "--suite", "suite.json", "--report", "report.html"];
        let run = project.mutrig(&run).exits(0);
        assert!(!run.stderr.contains("not shown"), "{run:?}");
        let page = std::fs::read_to_string(project.path().join("report.html")).unwrap();
        assert!(page.contains(operator));
    }
}

#[test]
fn a_template_s_mutants_are_combined_to_reach_a_fault() {
    let net = "places = { p = 1, q = 0 }
variables = { a = 'nat := 0', b = 'nat := 0' }
\
        transitions.t = { in = 'p', out = 'q', action = 'a := a + 1' }
\
        transitions.u = { in = 'q', action = 'b := b + 1' }";
    let diagram = "@startuml
state S {
[*] --> A
A --> A : a
--
[*] --> B
B --> B : b
}
\
        [*] --> S
@enduml";
    let promela = "chan go = [0] of { bit }; byte a, b;
\
        active proctype User() { go!1 } active proctype P() { go?1; a++; b++ }";
    let bound = "model.file = 'm.pml'
\
        bind = { input = 'main', actions.'go!'.set.go = 1, observe = { a = 'a', b = 'b' } }";
    let ccs = "(define C(a, b) ((x:C(a + 1, b)) ++ (y:C(a, b + 1)) ++ (z:STOP)))
\
        ((go:~x:~y:~z:STOP) || C(0, 0))";
    let project = Project::empty();
    project.write("m.pml", promela);
    for (operator, file, text, fault) in [
        ("repeat-action", "m.epn.toml", net, "a = 2 and b = 2"),
        ("deaf-state", "m.puml", diagram, "deadlock"),
        ("repeat-statement", "campaign.toml", bound, "a == 2 && b == 2"),
        ("repeat-output", "m.ccs", ccs, "a = 2 && b = 2"),
    ] {
        let chosen = ["--plugins", &template(operator), "--operator", operator, "--fault", fault];
        let listed = project.write(file, text).mutrig(&[&["mutate", file], &chosen[..]].concat());
        listed.exits(0).says("combination");
    }
}

#[test]
fn invalid_edits_are_reported_as_their_operator_s_in_every_formalism() {
    let careless = library("libmutrig_panicking_plugin.so");
    for model in [
        "pn/examples/sample.net",
        "epn/examples/sample.epn.toml",
        "statechart/examples/sample.puml",
        "promela/examples/sample.pml",
        "ccs/examples/sample.ccs",
        "cypher/examples/sample.cypher",
    ] {
        let (path, project) = (repository("plugins").join(model), Project::empty());
        let chosen = ["--json", "--plugins", &careless, "--operator", "careless"];
        let commands =
            [&["mutate"][..], &["mutate", "--out", "out"], &["generate", "--report", "r.html"]];
        for command in commands.iter().filter(|it| it[0] != "generate" || !model.contains("cypher"))
        {
            let output =
                project.mutrig(&[command, &chosen[..], &[path.to_str().unwrap()]].concat());
            let result = output.exits(0).says("the operator `careless` makes invalid").json();
            let statuses = BTreeSet::from_iter(each(&result["mutants"], "status"));
            assert_eq!(statuses, ["invalid"].into(), "{model} {command:?}: {result}");
            assert!(each(&result["mutants"], "reason").len() >= 5);
        }
        assert_eq!(project.path().join("out").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn options_reach_the_operator_and_a_wrong_one_is_pointed_at() {
    let lift = Project::copy("lift");
    let mutate = |tables: &str| {
        let campaign = format!("model.file = 'lift.pnml'\n{tables}");
        lift.write("campaign.toml", loading("empty-handler", &campaign));
        lift.mutrig(&["mutate", "campaign.toml", "--operator", "empty-handler"])
    };
    mutate("").exits(0).says("`open` does nothing");
    let spared = mutate("[operators.empty-handler]\nexcept = ['open']").exits(0);
    assert!(!spared.says("`close` does nothing").stdout.contains("`open`"));
    for (tables, at, cause) in [
        ("[operators.empty-handler]\nexcept = 1", ":4:10", "`except` must be a string"),
        ("[operators.empty-handler]\nexept = 'open'", ":4:1", "did you mean `except`?"),
        ("[operators.empty-handler]\nexcept = 'opem'", ":4:11", "did you mean `open`?"),
        ("[operators.empty-hander]", ":3:12", "did you mean `empty-handler`?"),
        ("[operators.add-arc]\nmost = 1", ":4:1", "takes no keys"),
    ] {
        mutate(tables).exits(2).says(&format!("campaign.toml{at}")).says(cause);
    }
}

#[test]
fn only_a_local_job_loads_its_campaign_s_plugins() {
    let (lift, daemon) = (Lift::build(&[]), Daemon::with_tokens(""));
    lift.on(SIM).edit(|it| loading("empty-handler", it));
    let mutate = ["mutate", "campaign.toml", "--server"];
    lift.mutrig(&[&mutate[..], &[&daemon.address]].concat()).exits(0).says("empty-handler");
    lift.mutrig(&[&mutate[..], &[&daemon.url]].concat()).exits(2).says("cannot load a plugin");
}

fn offers(args: &[&str]) -> Value {
    Project::empty().mutrig(&[&["plugin", "list", "--json"], args].concat()).exits(0).json()
}

#[test]
fn the_list_says_where_an_operator_is_from_and_what_it_applies_to() {
    let listed = offers(&["--plugins", &template("empty-handler")]);
    let offer = list(&listed["offers"]).last().unwrap();
    assert_eq!(offer["name"], "empty-handler");
    assert_eq!(offer["formalisms"], serde_json::json!(["pn", "epn"]));
    assert!(offer["origin"].as_str().unwrap().ends_with("libempty_handler.so"));
}

#[test]
fn the_manual_names_every_bundled_operator() {
    let read = |page| std::fs::read_to_string(repository("docs").join(page)).unwrap();
    let manual = read("operators.md") + &read("cypher-operators.md");
    for name in each(&offers(&[])["offers"], "name") {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn a_formalism_from_a_library_finds_a_bug_in_firmware() {
    let plugins = library("libmutrig_example_formalism.so");
    let model = "Idle plug Trickle
Trickle unplug Idle
Trickle low Trickle
\
        Trickle high Fast
Fast unplug Idle";
    let campaign = format!(
        r#"
        plugins = '{plugins}'
        model.file = 'charger.fsm'
        target = {{ kind = 'sim', elf = 'charger.elf' }}
        [bind]
        input = 'main.c:/= mailbox.event;/'
        actions.plug.set = {{ 'mailbox.event' = 'EV_PLUG' }}
        actions.unplug.set = {{ 'mailbox.event' = 'EV_UNPLUG' }}
        actions.low.set = {{ 'mailbox.event' = 'EV_VOLTAGE', 'mailbox.value' = 2999 }}
        actions.high.set = {{ 'mailbox.event' = 'EV_VOLTAGE', 'mailbox.value' = 3000 }}
        observe.state = 'charger.state'
        "#
    );
    let run = |variables| {
        let charger = Project::example("charger", variables);
        charger.write("charger.fsm", model).write("campaign.toml", &campaign).run()
    };
    run(&[]).exits(0);
    run(&["BUG=fast_too_early"]).fails_with(&["`Trickle low Trickle` leads to Fast"]);
}
