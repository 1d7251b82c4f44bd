//! The valve example: two tasks, queues, interrupts, packets, a timer and a `.noinit` variable.

use std::fs;

use mutrig_tests::Project;

use super::{BOARDS, Gdb, Kind, Probe, Qemu, Sim};

/// Each bug, and what its first failure must mention.
const DIAGNOSES: [(&str, &[&str]); 8] = [
    ("any_session", &["`stale_accept`", "online is 1, not 0"]),
    ("confirms_twice", &["the outputs are [done done], not [done]"]),
    ("forgets_the_leak", &["`reboot`", "tripped is 0, not 1"]),
    ("leaves_before_closing", &[r#""kind":"fault""#, "water flows with no session"]),
    ("no_retransmission", &["`expire`", "the outputs are [], not [join]"]),
    ("obeys_while_joining", &["`open`", "must be ignored"]),
    ("timer_left_running", &["`expire`", "the outputs are [join], not []"]),
    ("unchecked_length", &[r#""kind":"crash""#, "assert_failed", "byte_at", "packet_parse"]),
];

fn on<T>(kind: Kind, valve: &Project, work: impl Fn(&Project) -> T) -> T {
    let keys = if matches!(kind, Sim | Qemu) { "" } else { "reset = { clear = ['latch'] }" };
    super::on(kind, valve, "valve.elf", keys, work)
}

fn without_investigation(valve: &Project) -> &Project {
    valve.edit(|campaign| format!("[run]\ninvestigate = 0\n{campaign}"))
}

#[test]
fn the_right_build_passes() {
    let valve = Project::example("valve", &[]);
    for kind in [Sim, Qemu] {
        on(kind, &valve, Project::run).exits(0);
    }
    // These two would time a `wait` by this computer's clock, which a load upsets.
    let jump = "set = { ticks = 'ticks + 100' }, call = 'SysTick_Handler'";
    valve.edit(|campaign| campaign.replace(r#"wait = "101ms""#, jump));
    for kind in [Gdb, Probe] {
        on(kind, &valve, Project::run).exits(0);
    }
    for level in ["OPT=-O0", "OPT=-Os"] {
        on(Sim, &Project::example("valve", &[level]), Project::run).exits(0);
    }
}

#[test]
fn every_bug_is_diagnosed() {
    assert_eq!(Project::bugs("valve"), DIAGNOSES.map(|(bug, _)| bug));
    let right = Project::example("valve", &[]);
    right.mutrig(&["generate", "campaign.toml", "--out", "suite.json"]).exits(0);
    let suite = fs::read(right.path().join("suite.json")).unwrap();
    for (bug, mentions) in DIAGNOSES {
        let valve = Project::example("valve", &[&format!("BUG={bug}")]);
        on(Sim, valve.write("suite.json", &suite), Project::run_suite).fails_with(mentions);
        on(Qemu, without_investigation(&valve), Project::run_suite).fails_with(mentions);
    }
}

/// The model allows one trace only, so each pass is the same trace. The timer runs throughout the
/// first 400 steps, and would run out if each step cost a quarter of a tick.
#[test]
fn a_long_test_meets_only_the_time_outs_that_it_asks_for() {
    let joining = format!("connect {}expire accept ", "stale_accept leak rearm open ".repeat(100));
    let test = joining + &"open close ".repeat(46) + "open dismiss connect accept reboot";
    let valve = Project::example("valve", &[]);
    without_investigation(&valve);
    for kind in [Sim, Qemu] {
        for _ in 0..20 {
            let run = on(kind, valve.suite(&[&test]), Project::run_suite);
            assert_eq!(run.exits(0).json()["steps"], 500);
        }
    }
}

/// Each test leaves the `.noinit` latch set, and needs it clear.
#[test]
fn tests_pass_in_any_order() {
    let mut tests = ["leak", "connect accept open leak", "connect reboot leak reboot"];
    let valve = Project::example("valve", &[]);
    for &kind in BOARDS {
        for _ in 0..tests.len() {
            tests.rotate_left(1);
            on(kind, valve.suite(&tests), Project::run_suite).exits(0);
        }
    }
}
