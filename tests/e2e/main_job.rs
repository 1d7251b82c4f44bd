//! From the lift's net to verdicts on its firmware.

use mutrig_swd::{Model, SimulatedProbe};
use mutrig_tests::{Daemon, Lift, QEMU, SIM, Stub};
use serde_json::Value;

use crate::{each, list};

/// Each bug, the kind of its first failure, and what that failure must mention.
const DIAGNOSES: [(&str, &str, &[&str]); 16] = [
    ("door_interlock", "mismatch", &["must be ignored", "drop-check", "moves with the door open"]),
    (
        "overload_interlock",
        "mismatch",
        &["must be ignored", "drop-check", "moves while overloaded"],
    ),
    (
        "emergency_interlock",
        "mismatch",
        &["must be ignored", "drop-check", "moves during an emergency stop"],
    ),
    (
        "landing_interlock",
        "mismatch",
        &["`open`", "lift.door = DOOR_OPEN;", "moves with the door open"],
    ),
    ("closes_overloaded", "mismatch", &["`close`", "drop-check", "lift.door = DOOR_CLOSED;"]),
    ("inverted_hold", "mismatch", &["`close`", "door_open is 1, not 0"]),
    ("missing_break", "mismatch", &["`hold`", "door_held is 0, not 1"]),
    ("flag_not_cleared", "mismatch", &["`resume`", "emergency is 1, not 0"]),
    ("off_by_one", "mismatch", &["`up`", "must be ignored"]),
    ("counts_wrong_way", "mismatch", &["`arrive`", "floors_below is 2, not 0", "lift.floor++;"]),
    ("stop_without_brake", "mismatch", &["`stop`", "brake_on is 0, not 1", "remove-arc"]),
    ("brake_off_at_boot", "mismatch", &["at the boot", "remove-token"]),
    ("missing_alarm", "mismatch", &["the outputs are [], not [alarm]"]),
    ("double_chime", "mismatch", &["the outputs are [chime chime], not [chime]"]),
    ("endless_ramp", "hang", &["`arrive`", "motor_slow_to_stop"]),
    ("null_callback", "crash", &["`stop`", "emergency_stop"]),
];

#[test]
fn through_a_daemon_on_qemu_the_right_build_passes_and_every_bug_is_diagnosed() {
    main_job(&Daemon::start(&[]));
}

/// Through the daemon on QEMU, the right build passes and every bug is diagnosed.
pub fn main_job(daemon: &Daemon) {
    let run = |lift: &Lift| {
        lift.on(QEMU)
            .start(&["run", "campaign.toml", "--json", "--server", &daemon.address])
            .finish()
            .says("tests run")
    };
    let right = run(&Lift::build(&[])).exits(0).json();
    assert_eq!((&right["verdict"], &right["complete"]), (&"pass".into(), &true.into()));
    assert!(each(&right["tests"], "verdict").iter().all(|verdict| *verdict == "pass"));
    assert!(!each(&right["mutants"], "status").contains(&"unknown"));

    let mut bugs: Vec<_> = DIAGNOSES.iter().map(|(bug, ..)| *bug).collect();
    bugs.sort_unstable();
    assert_eq!(Lift::bugs(), bugs);
    for (bug, kind, mentions) in DIAGNOSES {
        let run = run(&Lift::build(&[&format!("BUG={bug}")])).exits(1).json();
        let failure = &run["failures"][0];
        assert_eq!((&run["verdict"], &failure["kind"]), (&"fail".into(), &kind.into()), "{bug}");
        for text in mentions {
            assert!(
                failure.to_string().contains(text),
                "{bug}: `{text}` is missing from {failure:#}"
            );
        }
    }
}

/// Each test's verdict, without the failures' investigation.
fn verdicts(lift: &Lift, target: &str) -> Vec<(String, String)> {
    let run: Value = lift.on(target).run_suite().json();
    assert_eq!(run["complete"], true, "{target}: {}", run["error"]);
    let verdict = |test: &Value| (test["id"].to_string(), test["verdict"].to_string());
    let mut verdicts: Vec<_> = list(&run["tests"]).iter().map(verdict).collect();
    verdicts.sort();
    verdicts
}

#[test]
fn one_campaign_gives_the_same_verdicts_on_every_debug_target() {
    // The suite depends on the model alone, and takes far longer to generate than to run.
    let source = Lift::build(&[]);
    source.mutrig(&["generate", "campaign.toml", "--out", "suite.json"]).exits(0);
    for bug in Lift::bugs().into_iter().chain([String::new()]) {
        let lift = Lift::build(&[&format!("BUG={bug}")]);
        lift.edit(|campaign| format!("[run]\ninvestigate = 0\n{campaign}"));
        std::fs::copy(source.path().join("suite.json"), lift.path().join("suite.json")).unwrap();
        let on_sim = verdicts(&lift, SIM);
        assert_eq!(
            on_sim.iter().all(|(_, verdict)| verdict == "\"pass\""),
            bug.is_empty(),
            "{bug}"
        );
        assert_eq!(verdicts(&lift, QEMU), on_sim, "{bug} on qemu");
        let stub = Stub::start(lift.path(), "lift.elf");
        assert_eq!(verdicts(&lift, &stub.target("lift.elf")), on_sim, "{bug} on gdb");
        let probe = SimulatedProbe::start(Model::Plain);
        assert_eq!(verdicts(&lift, &probe.target("lift.elf")), on_sim, "{bug} on probe");
    }
}

#[test]
fn the_verdicts_hold_at_every_optimisation_level() {
    for level in ["OPT=-O0", "OPT=-O1", "OPT=-Os"] {
        Lift::build(&[level]).on(SIM).run().exits(0);
        for bug in Lift::bugs() {
            Lift::build(&[level, &format!("BUG={bug}")]).on(SIM).run().exits(1);
        }
    }
}
