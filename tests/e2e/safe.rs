//! A Promela model as the oracle of firmware.

use mutrig_tests::{Project, SIM};

/// Each bug with what a failure must mention.
const BUGS: [(&str, &str); 6] = [
    ("ignores_extra_digits", "bolt!RETRACT"),
    ("keeps_digits_while_blocked", "buzzer!"),
    ("listens_while_blocked", "buzzer!"),
    ("listens_while_open", "buzzer!"),
    ("remembers_failures", "failures"),
    ("unblocks_on_close", "bolt!EXTEND"),
];

#[test]
fn a_promela_model_catches_the_safes_bugs() {
    let target = SIM.replace("lift.elf", "safe.elf");
    let right = Project::example("safe", &[]);
    right.on(&target).mutrig(&["check", "safe.pml"]).exits(0);
    right.mutrig(&["generate", "campaign.toml", "--out", "suite.json"]).exits(0);
    right.run_suite().exits(0);

    assert_eq!(Project::bugs("safe"), BUGS.map(|it| it.0));
    let suite = std::fs::read(right.path().join("suite.json")).unwrap();
    for (bug, mention) in BUGS {
        let wrong = Project::example("safe", &[&format!("BUG={bug}")]);
        wrong.on(&target).write("suite.json", &suite);
        wrong.mutrig(&["run", "campaign.toml", "--suite", "suite.json"]).exits(1).says(mention);
    }
}

#[test]
fn an_included_model_passes_too_and_its_suite_knows_when_it_changes() {
    let safe = Project::example("safe", &[]);
    let model = std::fs::read_to_string(safe.path().join("safe.pml")).unwrap();
    safe.on(&SIM.replace("lift.elf", "safe.elf"));
    safe.write("safe.pml", "#include \"body.pml\"\n").write("body.pml", &model);
    safe.mutrig(&["generate", "campaign.toml", "--out", "suite.json"]).exits(0);
    let is_stale = || safe.run_suite().exits(0).stderr.contains("generated for another model");
    assert!(!is_stale());
    safe.write("body.pml", format!("{model}\nbit spare;\n"));
    assert!(is_stale());
}
