//! An extended net with arguments, against firmware whose bugs lie at the bounds.

use std::fs;

use mutrig_tests::{Project, QEMU, SIM, repository};

use crate::{each, list};

/// Each bug with what its failures must mention.
const BUGS: [(&str, &str); 7] = [
    ("fourth_bolus", "gives a fourth bolus"),
    ("ignores_what_is_left", "fill("),
    ("keeps_the_last_ml", "bolus(1)"),
    ("late_alarm", "pressure(750)"),
    ("overfills", "fill(61)"),
    ("refuses_top_rate", "start(1200)"),
    ("runs_too_slowly", "start(4)"),
];

#[test]
fn boundary_bugs_are_caught_on_the_built_in_board_and_on_qemu() {
    let right = Project::example("pump", &[]);
    right.mutrig(&["generate", "campaign.toml", "--out", "suite.json"]).exits(0);
    let suite = fs::read(right.path().join("suite.json")).unwrap();
    let targets = [SIM, QEMU].map(|target| target.replace("lift.elf", "pump.elf"));
    for target in &targets {
        right.on(target).run_suite().exits(0);
    }
    assert_eq!(Project::bugs("pump"), BUGS.map(|it| it.0));
    for (bug, mention) in BUGS {
        let wrong = Project::example("pump", &[&format!("BUG={bug}")]);
        for target in &targets {
            wrong.on(target).write("suite.json", &suite);
            wrong.mutrig(&["run", "campaign.toml", "--suite", "suite.json"]).exits(1).says(mention);
        }
    }
}

/// With these operators, no single mutant both gives a fourth bolus and overfills.
#[test]
fn a_combination_is_tested_written_and_named_in_a_diagnosis() {
    let pump = Project::example("pump", &["BUG=fourth_bolus overfills"]);
    let goals = "[[fault]]\nwhen = 'boluses > 3 and volume > 56'\n\n[generate]\n\
                 operators = ['off-by-one']\n";
    let campaign = fs::read_to_string(repository("examples/pump/campaign.toml")).unwrap();
    let (head, rest) = campaign.split_once("[[fault]]").unwrap();
    let bindings = &rest[rest.find("[bind]").unwrap()..];
    pump.write("campaign.toml", [head, goals, bindings].concat()).on(&SIM.replace("lift", "pump"));

    let suite = pump.mutrig(&["generate", "campaign.toml", "--json", "--out", "suite.json"]).json();
    let combination = list(&suite["mutants"]).last().unwrap();
    let id = combination["id"].as_str().unwrap();
    assert_eq!(list(&combination["parts"]).len(), 2);
    assert_eq!(suite["tests"][0]["mutants"][0], id);
    pump.run_suite().fails_with(&["\"combination\""]);

    let written = pump.mutrig(&["mutate", "campaign.toml", "--combine", "--out", "all", "--json"]);
    let written = written.exits(0).json();
    assert_eq!(each(&written["mutants"], "id"), each(&suite["mutants"], "id"));
    let file = format!("all/pump-{id}.epn.toml");
    pump.mutrig(&["check", &file, "--fault", "boluses > 3 and volume > 56"]).exits(1);
}
