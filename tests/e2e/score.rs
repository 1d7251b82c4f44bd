//! The mutation score, its threshold, and suppressions.

use mutrig_tests::{Daemon, Project, SIM, repository};
use serde_json::Value;

use crate::{each, list};

const DOOR: &str = "model.file = 'door.net'
fault.when = 'lamp >= 2'
generate.criteria = ['faults', 'mutants']
bind.input = 'take_event'
bind.actions.open.set.pending_event = 'EV_OPEN'
bind.actions.close.set.pending_event = 'EV_CLOSE'
bind.observe.ajar = 'lift.door == DOOR_OPEN'";

/// Nothing shows the lamp, so some mutants reach the fault unseen.
fn half_blind() -> Project {
    let project = Project::empty();
    project
        .write("lift.elf", std::fs::read(repository("examples/lift/prebuilt/right.elf")).unwrap());
    project.write(
        "door.net",
        "pl shut (1)
tr open shut -> ajar lamp
tr close ajar lamp -> shut",
    );
    project.write(
        "campaign.toml",
        format!(
            "{DOOR}
{SIM}"
        ),
    );
    project
}

fn unkilled(report: &Value) -> Vec<&str> {
    let counts = |it: &&Value| {
        !["killed", "equivalent", "invalid"].contains(&it["status"].as_str().unwrap())
    };
    list(&report["mutants"]).iter().filter(counts).map(|it| it["id"].as_str().unwrap()).collect()
}

#[test]
fn a_low_score_fails_a_run_until_its_survivors_are_suppressed() {
    let door = half_blind();
    let plain = door.run().exits(0).json();
    let (ids, score) = (unkilled(&plain), &plain["score"]);
    let killed = each(&plain["mutants"], "status").iter().filter(|it| **it == "killed").count();
    assert!(!ids.is_empty() && score["killed"] == killed && score["total"] == killed + ids.len());

    let low = door.edit(|text| format!("run.min_score = 100\n{text}")).run().exits(1).json();
    assert!(
        low["verdict"] == "fail" && low["score"]["below"] == true && low["tests"] == plain["tests"]
    );
    door.mutrig(&["run", "campaign.toml", "--min-score", &score["percent"].to_string()]).exits(0);
    door.mutrig(&["generate", "campaign.toml"]).exits(0);
    door.mutrig(&["generate", "campaign.toml", "--min-score", "100"])
        .exits(1)
        .says("below the minimum");

    door.edit(|text| format!("{text}\n[[suppress]]\nid = {ids:?}\nreason = 'no sensor'"));
    let excused = door.run().exits(0).json();
    assert_eq!((unkilled(&excused), &excused["score"]["percent"]), (ids.clone(), &100.0.into()));
    let suppressed = list(&excused["mutants"]).iter().filter(|it| it["suppressed"] == "no sensor");
    assert_eq!(suppressed.count(), ids.len());
    for command in ["mutate", "generate"] {
        door.mutrig(&[command, "campaign.toml"]).exits(0).says("no sensor");
    }
}

#[test]
fn a_daemon_holds_a_run_to_its_threshold() {
    let (door, daemon) = (half_blind(), Daemon::start(&[]));
    let run = daemon.ask(&door, &["run", "campaign.toml", "--min-score", "100"]).exits(1).json();
    daemon.ask(&door, &["rerun", run["job"].as_str().unwrap()]).exits(1).says("\"below\":true");
}

#[test]
fn no_threshold_passes_what_was_not_measured() {
    let door = half_blind();
    let run =
        |more: &[&str]| door.mutrig(&[&["run", "campaign.toml", "--min-score"], more].concat());
    run(&["0", "--state-limit", "1"]).exits(3);
    run(&["101"]).exits(2).says("from 0 to 100");
    door.suite(&["open"]);
    run(&["0", "--suite", "suite.json"]).exits(2).says("no mutants to score");
    door.mutrig(&["coverage", "campaign.toml", "--suite", "suite.json", "--min-score", "50"])
        .exits(1);

    let mut suite = door.mutrig(&["generate", "campaign.toml", "--json"]).json();
    suite["tests"].as_array_mut().unwrap().truncate(1);
    door.write("suite.json", suite.to_string());
    run(&[&suite["score"]["percent"].to_string(), "--suite", "suite.json"]).exits(1);

    let operators = each(&suite["mutants"], "operator");
    door.edit(|text| format!("{text}\n[[suppress]]\noperator = {operators:?}\nreason = 'all'"));
    run(&["0"]).exits(1).says("score: none");
}

#[test]
fn a_suppression_needs_a_reason_and_a_mutant() {
    let door = half_blind();
    let generate = |keys: &str| {
        door.write("campaign.toml", format!("model.file = 'door.net'\n[[suppress]]\n{keys}"));
        door.mutrig(&["generate", "campaign.toml"])
    };
    generate("id = 'a'").exits(2).says("`reason` is missing");
    generate("id = 'a'\nreason = ' '")
        .exits(2)
        .says("campaign.toml:4:11: a suppression needs a reason");
    generate("reason = 'r'").exits(2).says("needs `id` or `operator`");
    generate("id = 'a'\nreason = 'r'").exits(0).says("campaign.toml:3:7: `a` suppresses no mutant");
}
