//! The mutation score, its threshold, and suppressions.

use mutrig_tests::{Daemon, Lift, SIM};
use serde_json::Value;

use crate::{each, list};

/// With these out of sight, some mutants reach a fault unseen.
fn half_blind() -> Lift {
    let lift = Lift::build(&[]);
    lift.on(SIM).edit(|text| text.replace("\nmoving ", "\n#").replace("\nbrake_on ", "\n#"));
    lift
}

fn unkilled(report: &Value) -> Vec<&str> {
    let counts = |it: &&Value| {
        !["killed", "equivalent", "invalid"].contains(&it["status"].as_str().unwrap())
    };
    list(&report["mutants"]).iter().filter(counts).map(|it| it["id"].as_str().unwrap()).collect()
}

#[test]
fn a_low_score_fails_a_run_until_its_survivors_are_suppressed() {
    let lift = half_blind();
    let plain = lift.run().exits(0).json();
    let (ids, score) = (unkilled(&plain), &plain["score"]);
    let killed = each(&plain["mutants"], "status").iter().filter(|it| **it == "killed").count();
    assert!(!ids.is_empty() && score["killed"] == killed && score["total"] == killed + ids.len());

    let low = lift.edit(|text| format!("run.min_score = 100\n{text}")).run().exits(1).json();
    assert!(
        low["verdict"] == "fail" && low["score"]["below"] == true && low["tests"] == plain["tests"]
    );
    lift.mutrig(&["run", "campaign.toml", "--min-score", &score["percent"].to_string()]).exits(0);
    lift.mutrig(&["generate", "campaign.toml"]).exits(0);
    lift.mutrig(&["generate", "campaign.toml", "--min-score", "100"])
        .exits(1)
        .says("below the minimum");

    lift.edit(|text| format!("{text}\n[[suppress]]\nid = {ids:?}\nreason = 'no sensor'"));
    let excused = lift.run().exits(0).json();
    assert_eq!((unkilled(&excused), &excused["score"]["percent"]), (ids.clone(), &100.0.into()));
    let suppressed = list(&excused["mutants"]).iter().filter(|it| it["suppressed"] == "no sensor");
    assert_eq!(suppressed.count(), ids.len());
    for command in ["mutate", "generate"] {
        lift.mutrig(&[command, "campaign.toml"]).exits(0).says("no sensor");
    }
}

#[test]
fn a_daemon_holds_a_run_to_its_threshold() {
    let (lift, daemon) = (half_blind(), Daemon::start(&[]));
    let run = daemon
        .ask(&lift, &["run", "campaign.toml", "--min-score", "100", "--json"])
        .exits(1)
        .json();
    daemon
        .ask(&lift, &["rerun", run["job"].as_str().unwrap()])
        .exits(1)
        .says("the score is too low");
}

#[test]
fn no_threshold_passes_what_was_not_measured() {
    let lift = half_blind();
    let run =
        |more: &[&str]| lift.mutrig(&[&["run", "campaign.toml", "--min-score"], more].concat());
    run(&["0", "--state-limit", "5"]).exits(3);
    run(&["101"]).exits(2).says("from 0 to 100");
    lift.suite(&["open"]);
    run(&["0", "--suite", "suite.json"]).exits(2).says("no mutants to score");
    lift.mutrig(&["coverage", "campaign.toml", "--suite", "suite.json", "--min-score", "50"])
        .exits(1);

    let mut suite = lift.mutrig(&["generate", "campaign.toml", "--json"]).json();
    suite["tests"].as_array_mut().unwrap().truncate(1);
    lift.write("suite.json", suite.to_string());
    run(&[&suite["score"]["percent"].to_string(), "--suite", "suite.json"]).exits(1);

    let operators = each(&suite["mutants"], "operator");
    lift.edit(|text| format!("{text}\n[[suppress]]\noperator = {operators:?}\nreason = 'all'"));
    run(&["0"]).exits(1).says("score: none");
}

#[test]
fn a_suppression_needs_a_reason_and_a_mutant() {
    let lift = Lift::build(&[]);
    let generate = |keys: &str| {
        lift.write("campaign.toml", format!("model.file = 'lift.pnml'\n[[suppress]]\n{keys}"));
        lift.mutrig(&["generate", "campaign.toml"])
    };
    generate("id = 'a'").exits(2).says("`reason` is missing");
    generate("id = 'a'\nreason = ' '")
        .exits(2)
        .says("campaign.toml:4:11: a suppression needs a reason");
    generate("reason = 'r'").exits(2).says("needs `id` or `operator`");
    generate("id = 'a'\nreason = 'r'").exits(0).says("campaign.toml:3:7: `a` suppresses no mutant");
}
