//! Steps that sleep, stop often or go on for too long.

use std::sync::atomic::{AtomicU32, Ordering};

use mutrig_target::{Error, Permit};

use crate::bench::{Board, Build, PLAIN};

const EMULATED: [Build; 2] = [PLAIN, Build(Board::CortexM4, "gcc", "-O1")];

const SLEEPER: &str = "
    observe.done = 'done'
    actions.call.call = 'ask'
    actions.irq.irq = 0
    actions.wait.wait = '10ms'
    actions.call_and_wait = { call = 'ask', wait = '10ms' }
    actions.irq_and_wait = { irq = 0, wait = '10ms' }
    actions.stick = { set = { stuck = '$p' }, call = 'ask' }
";

const CHATTY: &str = "volatile int count, sink;
    __attribute__((noinline)) void take(void) { sink = 0; }
    __attribute__((noinline)) void put(int c) { sink = c; }
    int main(void) { for (;;) { take(); while (count) put(--count); } }";

#[test]
fn a_sleep_at_or_just_after_settled_is_no_hang_but_any_other_is() {
    for build in EMULATED {
        let firmware = build.fixture("sleeper.c");
        for place in ["idle", "sleeper.c:/sleeps/"] {
            let mut bench = firmware
                .start(&format!("settled = {{ at = '{place}', timeout = '20ms' }}{SLEEPER}"));
            let steps = ["call", "irq", "wait", "call_and_wait", "irq_and_wait", "wait", "call"];
            let shown = steps.map(|input| bench.step(input));
            assert_eq!(shown, ["1", "2", "2", "3", "4", "4", "5"], "{place} in {build:?}");
            for (input, end) in [("stick 1", "in idle main"), ("stick 2", "in await_device main")] {
                let shown = bench.step(input);
                let is_explained = shown.starts_with("hung") && shown.contains("core is asleep");
                assert!(is_explained && shown.ends_with(end), "{shown} at {place} in {build:?}");
                bench.restart();
            }
        }
    }
}

#[test]
fn a_step_that_stops_often_is_timed_by_the_targets_clock() {
    for build in EMULATED {
        let mut bench = build.compile("chatty.c", CHATTY).start(
            "input = { at = 'take', timeout = '40ms' }
            actions.go.set = { count = '$p' }
            actions.last = { at = 'put', if = 'c == 0' }",
        );
        assert_eq!(bench.step("go 1800"), "!last", "{build:?}");
        let shown = bench.step("go 2000000000");
        assert!(shown.starts_with("hung") && shown.contains("raise `timeout`"), "{shown}");
    }
}

#[test]
fn a_long_step_is_abandoned_when_its_permit_ends() {
    for build in [EMULATED[0], EMULATED[1], Build(Board::Host, "gcc", "-O1")] {
        let firmware = build.compile("chatty.c", CHATTY);
        for action in ["wait = '100000s'", "set = { sink = 1 }, repeat = 1000000"] {
            let mut bench = firmware.start(&format!("input = 'take'\nactions.go = {{ {action} }}"));
            let looks = AtomicU32::new(0);
            bench
                .target
                .set_permit(Permit::until(move || looks.fetch_add(1, Ordering::Relaxed) > 2));
            bench.send("go").unwrap();
            let result = bench.target.observe();
            assert!(matches!(result, Err(Error::Abandoned)), "{result:?} in {build:?}");
        }
    }
}
