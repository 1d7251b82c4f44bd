//! The lift on a simulated chip, through the unmodified probe-rs.

use std::collections::BTreeMap;

use mutrig_swd::{Model, SimulatedProbe, Upset};
use mutrig_tests::{Lift, SIM};
use serde_json::Value;

use crate::each;
use crate::failures::debug;

fn lift_on(probe: &SimulatedProbe, variables: &[&str]) -> Lift {
    let lift = Lift::build(variables);
    lift.on(&probe.target("lift.elf"));
    lift
}

/// Each test's verdict, by its id.
fn verdicts(run: &Value) -> BTreeMap<String, String> {
    let field = |name| each(&run["tests"], name).into_iter().map(String::from);
    field("id").zip(field("verdict")).collect()
}

#[test]
fn a_board_is_flashed_only_when_the_image_differs() {
    let probe = SimulatedProbe::start(Model::Plain);
    let [right, buggy] = ["BUG=", "BUG=door_interlock"].map(|bug| lift_on(&probe, &[bug]));
    for (lift, status, flashes) in [(&right, 0, true), (&right, 0, false), (&buggy, 1, true)] {
        let before = probe.erases();
        lift.suite(&["open up", "up"]).run_suite().exits(status);
        assert_eq!(probe.erases() > before, flashes);
    }
}

#[test]
fn a_step_takes_at_most_twenty_round_trips() {
    let probe = SimulatedProbe::start(Model::Plain);
    let lift = lift_on(&probe, &[]);
    let round_trips = |rounds| {
        let before = probe.round_trips();
        let test = "open hold release close ".repeat(rounds);
        assert_eq!(lift.suite(&[test]).run_suite().exits(0).json()["steps"], 4 * rounds);
        probe.round_trips() - before
    };
    // The first run flashes. The other two differ by a hundred steps and nothing else.
    let [_, short, long] = [1, 1, 26].map(round_trips);
    assert!(long - short <= 100 * 20, "{}", long - short);
}

#[test]
fn no_verdict_is_wrong_in_two_hundred_runs_on_a_bad_link() {
    let (mut upsets, mut undecided) = (0, 0);
    for (build, bug) in (0..).zip(["", "door_interlock", "double_chime", "null_callback"]) {
        let probe = SimulatedProbe::start(Model::Plain);
        let lift = Lift::build(&[&format!("BUG={bug}")]);
        lift.edit(|campaign| format!("[run]\ninvestigate = 0\n{campaign}"));
        lift.suite(&["open up", "up arrive down arrive", "stop resume"]);
        let expected = verdicts(&lift.on(SIM).run_suite().exits((!bug.is_empty()).into()).json());
        lift.on(&probe.target("lift.elf"));
        // The first run of each build also flashes, which takes a better link.
        for (seed, one_in) in (50 * build..).take(50).zip([4000, 800, 400, 300].iter().cycle()) {
            probe.disturb(seed, *one_in, &Upset::PROMPT);
            let run = lift.run_suite().json();
            let found = verdicts(&run);
            for (test, verdict) in &found {
                let is_undecided = verdict == "error" || verdict == "inconclusive";
                assert!(is_undecided || *verdict == expected[test], "seed {seed}: {run:#}");
            }
            assert!(bug.is_empty() || run["verdict"] != "pass", "seed {seed}: {run:#}");
            undecided += usize::from(found != expected);
        }
        upsets += probe.upsets();
    }
    println!("{upsets} upsets left {undecided} runs undecided");
    assert!(upsets > 400 && undecided <= 20);
}

#[test]
fn outputs_that_outnumber_the_comparators_are_refused_before_the_first_step() {
    let probe = SimulatedProbe::start(Model::Plain);
    let lift = lift_on(&probe, &["OPT=-O0"]);
    let places = r#"["chime_sound", "motor_start", "motor_slow_to_stop"]"#;
    lift.edit(|campaign| campaign.replace("\"chime_sound\"", places));
    lift.suite(&["open"])
        .run_suite()
        .exits(2)
        .says("5 breakpoints, and the core has 4")
        .says("one shared function");
}

#[test]
fn gdb_prints_the_variable_that_went_wrong() {
    let probe = SimulatedProbe::start(Model::Plain);
    let lift = lift_on(&probe, &["BUG=door_interlock", "OPT=-O0"]);
    debug(&lift, &[], &["print relays.motor"]).says("$1 = MOTOR_UP");
    let commands = ["print relays.motor", "break motor_start", "continue", "next", "backtrace"];
    debug(&lift, &["--before"], &commands).says("$1 = MOTOR_OFF").says("in depart");
}

#[test]
fn failures_are_diagnosed_as_on_the_built_in_board() {
    let probe = SimulatedProbe::start(Model::Plain);
    for (bug, test, mention) in [
        ("BUG=counts_wrong_way", "up arrive down arrive", "lift.floor++;"),
        ("BUG=null_callback", "stop", "emergency_stop"),
    ] {
        lift_on(&probe, &[bug]).suite(&[test]).run_suite().exits(1).says(mention);
    }
}

#[test]
fn calls_waits_and_watched_faults_are_served() {
    let probe = SimulatedProbe::start(Model::Plain);
    let target = probe.target("lift.elf") + "wait_tolerance = \"1h\"\n";
    for (bug, status) in [("BUG=", 0), ("BUG=door_interlock", 1)] {
        let lift = Lift::build(&[bug]);
        lift.on(&target).edit(|campaign| {
            campaign
                .replace(
                    r#"set = { pending_event = "EV_UP" }"#,
                    r#"call = "lift_handle", args = ["EV_UP"]"#,
                )
                .replace(r#""EV_OPEN" }"#, r#""EV_OPEN" }, wait = "3ms""#)
                .replace("when = \"door_open", "watch = true\nwhen = \"door_open")
        });
        lift.suite(&["open up close up arrive"]).run_suite().exits(status);
    }
}

#[test]
fn a_watchdog_that_cannot_be_frozen_is_not_blamed_on_the_firmware() {
    let probe = SimulatedProbe::start(Model::UnknownWatchdog);
    lift_on(&probe, &[]).suite(&["open"]).run_suite().exits(3).says("`debug_bits`");
}

#[test]
fn the_doctor_names_the_probe_and_leaves_the_board_alone() {
    let probe = SimulatedProbe::start(Model::Locked);
    let lift = lift_on(&probe, &[]);
    lift.mutrig(&["doctor", "campaign.toml"]).exits(0).says("Glasgow").says("the firmware fits");
    assert_eq!(probe.round_trips(), 0);
    lift.run().exits(2).says("the chip is locked");
    assert_eq!(probe.erases(), 0);
}
