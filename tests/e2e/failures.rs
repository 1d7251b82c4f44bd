//! From a failure to the debugger.

use std::process::Command;

use mutrig_tests::{Lift, Output, Project, QEMU, SIM};

use crate::each;

#[test]
fn a_failure_is_rerun_and_shrunk() {
    let lift = Lift::build(&["BUG=door_interlock"]);
    lift.on(SIM).suite(&[
        "up arrive stop resume open hold release close overload unload open hold up arrive",
    ]);
    let failure = &lift.run_suite().exits(1).json()["failures"][0];
    assert_eq!(each(&failure["steps"], "action"), ["open", "up"]);
    assert_eq!((&failure["shrunk_from"], &failure["minimal"]), (&13.into(), &true.into()));
    assert_eq!((&failure["reruns"], &failure["recurrences"]), (&2.into(), &2.into()));
}

#[test]
fn a_failure_reads_well_and_its_replay_passes_once_the_bug_is_fixed() {
    let buggy = Lift::build(&["BUG=door_interlock"]);
    let output = buggy.on(SIM).mutrig(&["run", "campaign.toml"]).exits(1);
    output
        .says("moving: expected 0, observed 1")
        .says("drivers.c:")
        .says("reached \"moves with the door open\"")
        .says("mutrig replay campaign.toml --test 'open up'");
    let replay = ["replay", "campaign.toml", "--test", "open up"];
    buggy.mutrig(&replay).exits(1);
    Lift::build(&[]).on(SIM).mutrig(&replay).exits(0);
}

#[test]
fn a_test_replays_by_its_id() {
    let lift = Lift::build(&["BUG=missing_alarm"]);
    let run = lift.on(SIM).run().exits(1).json();
    let id = run["failures"][0]["tests"][0].as_str().unwrap();
    lift.mutrig(&["replay", "campaign.toml", &id[..9]]).exits(1).says("not [alarm]");
    lift.mutrig(&["replay", "campaign.toml", "nonesuch"]).exits(2).says("no test `nonesuch`");
}

/// Hands the door bug to a real GDB, and returns what that prints.
pub fn debug(lift: &Project, args: &[&str], commands: &[&str]) -> Output {
    let mut debug =
        lift.start(&[&["debug", "campaign.toml", "--test", "open up close"], args].concat());
    debug.wait_for("step 2 fails");
    let line = debug.wait_for("target remote");
    let mut gdb = Command::new("gdb-multiarch");
    gdb.args(["-batch", "-nx", "lift.elf", "-ex", line.split('\'').nth(1).unwrap()])
        .current_dir(lift.path());
    gdb.args(commands.iter().flat_map(|command| ["-ex", command]));
    let printed = Output::from(gdb.output().expect("gdb-multiarch is installed")).exits(0);
    debug.finish().exits(1);
    printed
}

#[test]
fn gdb_prints_the_variable_that_went_wrong() {
    let lift = Lift::build(&["BUG=door_interlock"]);
    for target in [SIM, QEMU] {
        debug(lift.on(target), &[], &["print relays.motor", "print lift.door"])
            .says("$1 = MOTOR_UP")
            .says("$2 = DOOR_OPEN");
    }
}

#[test]
fn gdb_can_follow_the_failing_step_from_its_start() {
    let lift = Lift::build(&["BUG=door_interlock", "OPT=-O0"]);
    let commands = ["print relays.motor", "break motor_start", "continue", "backtrace"];
    debug(lift.on(SIM), &["--before"], &commands).says("$1 = MOTOR_OFF").says("in depart");
}
