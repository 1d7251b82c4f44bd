//! Firmware that goes wrong gives an outcome, and works again after a reset.

use crate::bench::{BUILDS, Board, Build, PLAIN};

const BIND: &str = "
    input = { at = 'mishaps.c:/waits/', timeout = '200ms' }
    crash = ['assert_failed']
    actions.go.set = { event = '$p' }
    observe.event = 'event'
";

#[test]
fn each_mishap_has_its_cause_and_backtrace() {
    for build in BUILDS {
        let mut bench = build.fixture("mishaps.c").start(BIND);
        let mut check = |event: &str, start: &str, end: &str| {
            let shown = bench.step(&format!("go {event}"));
            assert!(shown.starts_with(start) && shown.ends_with(end), "{shown} in {build:?}");
            assert_eq!(bench.restart(), "EV_NONE", "after {event} in {build:?}");
        };
        check("EV_HANG", "hung: `mishaps.c:/waits/` was not reached in 200ms", " handle main");
        check("EV_ASSERT", "crashed: `handle` called `assert_failed`", " in handle main");
        match build.0 {
            Board::Sim | Board::CortexM4 => {
                check("EV_FAULT", "crashed: HardFault", " in handle main");
                check("EV_RESET", "crashed: the firmware reset itself", " in");
            }
            Board::RiscV32 | Board::RiscV64 => {
                check("EV_FAULT", "crashed: trap: illegal instruction", " in handle main")
            }
            Board::Host => {
                check("EV_FAULT", "crashed: the program got SIGILL", " in handle main");
                check("EV_ABORT", "crashed: the program got SIGABRT", " handle main");
            }
        }
    }
}

#[test]
fn endless_outputs_or_false_conditions_are_a_hang() {
    let firmware = PLAIN.fixture("mishaps.c");
    for condition in ["true", "sink == 9"] {
        let mut bench =
            firmware.start(&format!("{BIND}actions.beep = {{ at = 'beep', if = '{condition}' }}"));
        assert!(bench.step("go EV_CHATTER").ends_with(" in beep handle main"));
    }
}

#[test]
fn an_input_behind_a_null_pointer_is_the_firmwares_failure() {
    let bind = format!("{BIND}actions.lost.set = {{ '*(int *)sink' = 1 }}");
    let shown = PLAIN.fixture("mishaps.c").start(&bind).step("lost");
    assert_eq!(shown, "crashed: `lost` cannot be delivered: it meets a null pointer in main");
}

#[test]
fn a_risc_v_trap_does_not_wait_for_the_timeout() {
    let firmware = Build(Board::RiscV32, "gcc", "-O2").fixture("mishaps.c");
    let shown = firmware.start(&BIND.replace("200ms", "3600s")).step("go EV_FAULT");
    assert_eq!(shown, "crashed: trap: illegal instruction in handle main");
}
