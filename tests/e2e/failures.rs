//! From a failure to the debugger.

use std::process::Command;

use mutrig_tests::{Lift, Output, Project, QEMU, SIM, Stub};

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
fn a_failure_that_does_not_come_back_is_flaky_and_still_fails() {
    let project = Project::empty();
    project.write("lamp.net", "tr press lit?-1 -> lit").suite(&["press"]);
    project.write(
        "lamp.c",
        r#"#include <sys/stat.h>
        volatile int pressed, lit;
        void idle(void) {}
        int main(void) {
            int first_run = mkdir(MARK, 0700) == 0;
            for (;;) { idle(); lit |= pressed && !first_run; }
        }"#,
    );
    project.write(
        "campaign.toml",
        "model.file = 'lamp.net'
        bind = { input = 'idle', actions.press.set.pressed = 1, observe.lit = 'lit' }
        target = { kind = 'process', elf = 'lamp' }",
    );
    let mut cc = Command::new("cc");
    cc.args(["-g", "lamp.c", "-o", "lamp", &format!("-DMARK={:?}", project.path().join("ran"))]);
    Output::from(cc.current_dir(project.path()).output().unwrap()).exits(0);
    let failure = &project.run_suite().exits(1).json()["failures"][0];
    assert_eq!((&failure["reruns"], &failure["recurrences"]), (&2.into(), &0.into()));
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
    let host = Lift::build(&["BUG=door_interlock", "BOARD=host"]);
    let stub = Stub::start(lift.path(), "lift.elf");
    let (gdb, process) = (stub.target("lift.elf"), "[target]\nkind = 'process'\nelf = 'lift.elf'");
    for (lift, target) in [(&lift, SIM), (&lift, QEMU), (&lift, &gdb), (&host, process)] {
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
