//! A state diagram with arguments, against firmware whose bugs lie at the bounds.

use mutrig_tests::{Project, QEMU, SIM};

/// Each bug with what its first failure must mention.
const BUGS: [(&str, &str); 7] = [
    ("fast_too_early", "voltage(2999)"),
    ("locks_too_late", "temperature(60)"),
    ("one_trip_more", "Locked"),
    ("overcharges", "voltage(4200)"),
    ("refuses_least_limit", "set_limit(100)"),
    ("restarts_too_early", "voltage(4050)"),
    ("trips_too_early", "temperature(45)"),
];

fn check_charger(target: &str) {
    let target = target.replace("lift.elf", "charger.elf");
    let right = Project::example("charger", &[]);
    right.on(&target).mutrig(&["generate", "campaign.toml", "--out", "suite.json"]).exits(0);
    right.run_suite().exits(0);

    assert_eq!(Project::bugs("charger"), BUGS.map(|it| it.0));
    let suite = std::fs::read(right.path().join("suite.json")).unwrap();
    for (bug, mention) in BUGS {
        let wrong = Project::example("charger", &[&format!("BUG={bug}")]);
        wrong.on(&target).write("suite.json", &suite);
        wrong.mutrig(&["run", "campaign.toml", "--suite", "suite.json"]).exits(1).says(mention);
    }
}

#[test]
fn boundary_bugs_are_caught_on_the_built_in_board() {
    check_charger(SIM);
}

#[test]
fn boundary_bugs_are_caught_on_qemu() {
    check_charger(QEMU);
}
