//! Packets, interrupts, time, resets, named states and watched values.

use crate::bench::{Bench, Board, Build, Firmware};

const TAKES: &str = "input = 'device.c:/takes/'\n";
const SEND: &str = "actions.send = { at = 'send', args = { kind = 'kind', size = 'size' } }\n";

fn device() -> Firmware {
    Build(Board::Sim, "gcc", "-O2 -g3 -DCLOCK=1000000").fixture("device.c")
}

fn start(firmware: &Firmware, bind: &str, target: &str, watched: &[usize]) -> Bench {
    let mut bindings = firmware.bindings(bind).unwrap();
    bindings.watched = watched.into();
    let rig = firmware.rig(&bindings, &format!("clock = 1000000\n{target}")).unwrap();
    Bench::start(&*rig, bindings)
}

#[test]
fn a_packet_is_patched_and_a_state_is_named() {
    let bind = r#"
        let = { link = "(struct link *)client", id = "link->id" }
        [actions]
        stale = { set = { packet = { file = "offer.bin" }, length = 8 } }
        offer = { set = { packet = { file = "offer.bin", patch = { 2 = "be32(id)", 0x7 = "$p" } }, length = "sizeof packet" }, clear = { length = 0 } }
        [observe]
        state = { value = "link->state", prefix = "LINK_STATE_" }
        mode = { Up = "link->state == LINK_STATE_UP", Busy = "link->state" }
        length = "length"
        port = "ntohs(*(uint16_t *)(packet + 2))"
    "#;
    let firmware = device();
    std::fs::write(firmware.path("offer.bin"), b"O\0\0\0\0\0\0\x05").unwrap();
    let mut bench = firmware.start(&format!("{TAKES}{bind}"));
    assert_eq!(bench.step("stale"), "DOWN <no entry holds> 8 0");
    assert_eq!(bench.step("offer 1"), "ASKING \"Busy\" 8 4386");
    assert_eq!(bench.step("offer 5"), "UP \"Up\" 8 4386");
    assert_eq!(bench.step("offer 3"), "3 \"Busy\" 8 4386");
    let past = bind.replace("2 = ", "5 = ");
    assert!(firmware.refusal(&format!("{TAKES}{past}")).contains("ends past the file's 8 bytes"));
}

#[test]
fn an_event_that_stays_set_is_cleared_and_can_be_repeated() {
    let actions = "[actions]
        once = { set = { command = 3 }, clear = { command = 0 } }
        often = { set = { command = 3 }, clear = { command = 0 }, repeat = 30 }
        other = { set = { door = 1 } }";
    let mut bench = device().start(&format!("{TAKES}observe.total = 'total'\n{actions}"));
    assert_eq!(
        ["once", "other", "often", "other"].map(|input| bench.step(input)),
        ["1", "1", "31", "31"]
    );
}

#[test]
fn a_step_ends_where_it_is_told_to() {
    let firmware = device();
    let go = "actions.go.set = { command = 3 }\nobserve = { total = 'total', idles = 'idles' }\n";
    for (settled, boot, first, second) in [
        ("'idle'", "0 0", "1 1", "2 2"),
        ("{ after = 'idle' }", "0 1", "1 2", "2 3"),
        ("{ at = 'idle', if = 'idles % 3 == 2' }", "0 2", "3 5", "6 8"),
        ("{ after = 'add', if = 'amount == 1', timeout = '1ms' }", "0 0", "1 0", "2 1"),
    ] {
        let mut bench = firmware.start(&format!("{TAKES}settled = {settled}\n{go}"));
        assert_eq!(
            [bench.boot.clone(), bench.step("go"), bench.step("go")],
            [boot, first, second],
            "{settled}"
        );
    }
}

#[test]
fn an_interrupt_is_an_input_and_a_call_works_inside_its_handler() {
    let bind = "settled = 'idle'
        observe = { received = 'received', total = 'total' }
        actions.rx = { set = { rx_register = '$p' }, irq = 'RX_IRQ' }
        actions.enter = { set = { rx_register = '$p' }, irq = 1, settled = 'device.c:/receives/' }
        actions.add = { call = 'add', args = 5 }\n";
    let mut bench = device().start(&format!("{bind}{SEND}"));
    assert_eq!(bench.boot, "!send(kind=9)(size=0) 0 0");
    assert_eq!(bench.step("rx 7"), "!send(kind=7)(size=1) 7 0");
    assert_eq!(bench.step("enter 8"), "7 0");
    assert_eq!(bench.step("add"), "!send(kind=8)(size=1) 8 5");
}

#[test]
fn an_interrupt_comes_before_the_line_that_polls_for_it() {
    let source =
        include_str!("../firmware/device.c").replace("taken = command;", "taken = received;");
    let bind = "observe.total = 'total'\nactions.rx = { set = { rx_register = 3 }, irq = 1 }";
    for board in [Board::Sim, Board::CortexM4] {
        let firmware = Build(board, "gcc", "-O2 -DCLOCK=1000000").compile("device.c", &source);
        assert_eq!(firmware.start(&format!("{TAKES}{bind}")).step("rx"), "1", "{board:?}");
    }
}

#[test]
fn time_passes_only_when_a_test_waits() {
    let bind = "observe.ticks = 'ticks'
        actions.start = { set = { command = 1 }, clear = { command = 0 } }
        actions.wait = { wait = '25ms' }\n";
    let mut bench = start(&device(), &format!("{TAKES}{bind}{SEND}"), "", &[]);
    assert_eq!(bench.step("start"), "0");
    assert_eq!(bench.step("wait"), "!send(kind=0)(size=10) !send(kind=0)(size=20) 25");
}

#[test]
fn each_kind_of_reset_keeps_what_it_says() {
    let bind = "observe = { boots = 'boots', door = 'door' }
        actions = { open.set = { door = 1 }, warm.reset = 'warm', cold.reset = 'cold' }";
    let (firmware, bind) = (device(), format!("{TAKES}{bind}"));
    let mut bench = firmware.start(&bind);
    let first: i64 = bench.boot.split(' ').next().unwrap().parse().unwrap();
    let boots = |more: i64| format!("{} 0", first + more);
    bench.step("open");
    assert_eq!(
        ["warm", "warm", "cold"].map(|input| bench.step(input)),
        [boots(1), boots(2), boots(0)]
    );
    assert_eq!(bench.restart(), boots(0));
    assert_eq!(start(&firmware, &bind, "reset = 'warm'", &[]).restart(), boots(1));
    assert_eq!(start(&firmware, &bind, "reset = { clear = ['boots'] }", &[]).restart(), "1 0");
    start(&firmware, &bind, "reset = { command = 'touch cycled' }", &[]);
    assert!(firmware.path("cycled").exists());
}

#[test]
fn a_watched_value_is_sampled_at_each_change() {
    let bind = "observe = { idles = 'idles', motor = 'motor', door = 'door' }
        actions.go = { set = { door = 1, command = 2 } }";
    let mut bench = start(&device(), &format!("{TAKES}{bind}"), "", &[1, 2]);
    let observation = bench.observe("go");
    assert_eq!(bench.show(&observation), "1 0 0");
    let values = |sample: &mutrig_target::Sample| {
        sample.values.iter().map(ToString::to_string).collect::<String>()
    };
    assert_eq!(observation.samples.iter().map(values).collect::<Vec<_>>(), ["011", "010", "000"]);
    let line = observation.samples[0].frames[0].line.as_ref().unwrap().1 as usize;
    assert!(include_str!("../firmware/device.c").lines().nth(line - 1).unwrap().contains("starts"));
}
