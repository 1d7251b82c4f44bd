//! An extended net with arguments, against firmware whose bugs lie at the bounds.

use std::fs;

use mutrig_tests::{Project, QEMU, SIM};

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

/// The model starts both variables at 1, so the firmware is like two of its mutants at once.
#[test]
fn a_combination_is_tested_written_and_named_in_a_diagnosis() {
    const FAULT: &str = "volume = 0 and boluses = 0 and lid_open = 1";
    let pump = Project::example("pump", &[]);
    let model = fs::read_to_string(pump.path().join("pump.epn.toml")).unwrap();
    pump.write("pump.epn.toml", model.replace("nat := 0", "nat := 1"));
    pump.on(&SIM.replace("lift.elf", "pump.elf")).edit(|campaign| {
        let goals = campaign.find("[[fault]]").unwrap()..campaign.find("[bind]").unwrap();
        let own = format!(
            "[[fault]]\nwhen = '{FAULT}'\n[generate]\noperators = 'change-initial-value'\n"
        );
        campaign.replace(&campaign[goals], &own)
    });

    let suite = pump.mutrig(&["generate", "campaign.toml", "--json", "--out", "suite.json"]).json();
    let combination = list(&suite["mutants"]).last().unwrap();
    let id = combination["id"].as_str().unwrap();
    assert_eq!(list(&combination["parts"]).len(), 2);
    assert_eq!(suite["tests"][0]["mutants"][0], id);
    let run = pump.mutrig(&["run", "campaign.toml", "--suite", "suite.json"]);
    run.exits(1).says(&format!("(combination {id})"));

    let written = pump.mutrig(&["mutate", "campaign.toml", "--combine", "--out", "all", "--json"]);
    assert_eq!(each(&written.exits(0).json()["mutants"], "id"), each(&suite["mutants"], "id"));
    pump.mutrig(&["check", &format!("all/pump-{id}.epn.toml"), "--fault", FAULT]).exits(1);
}
