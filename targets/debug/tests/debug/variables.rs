//! Reading and writing each sort of variable.

use crate::bench::{BUILDS, Bench, Board, Build, PLAIN, refusal, repository, table};

const TAKES: &str = "input = 'variables.c:/takes/'\n";

#[test]
fn every_sort_of_variable_is_read_and_written_in_every_build() {
    let bind = r#"
        input = 'variables.c:/takes/'
        [actions]
        open = { set = { event = "EV_OPEN" } }
        local = { input = { after = 'variables.c:/takes/' }, settled = 'variables.c:/takes/', set = { taken = "EV_CLOSE" } }
        bits = { set = { "panel.level" = "$p", "panel.bytes[1]" = 9, "panel.total" = "-5000000000" } }
        swap = { set = { "head->value" = "head->next->value", "last.value" = "first.value" } }
        cell = { set = { "grid[1][$p]" = "grid[0][$p] - 9", hidden = "hidden + 1", ratio = "ratio * 2" } }
        unlink = { set = { "first.next" = "NULL" } }
        report = { at = "report", args = { amount = "amount", value = "node->value" } }
        [observe]
        door = "door"
        calls = "handle::calls"
        lamp = "panel.lamp"
        level = "panel.level"
        code = "panel.code"
        word = "panel.word"
        total = "panel.total"
        cell = "grid[1][2]"
        next = "head->next->value"
        cast = "((struct node *)opaque)->value"
        ratio = "ratio"
    "#;
    for build in BUILDS {
        let mut bench = build.fixture("variables.c").start(bind);
        assert_eq!(bench.boot, "DOOR_CLOSED 0 1 -3 4000 67305985 0 -6 20 20 \"2.5\"", "{build:?}");
        for (input, expected) in [
            (
                "open",
                "!report(amount=7)(value=10) DOOR_OPEN 1 1 -3 4000 67305985 0 -6 20 20 \"2.5\"",
            ),
            ("local", "DOOR_CLOSED 2 1 -3 4000 67305985 0 -6 20 20 \"2.5\""),
            ("bits -16", "DOOR_CLOSED 3 1 -16 4000 67307777 -5000000000 -6 20 20 \"2.5\""),
            ("swap", "DOOR_CLOSED 4 1 -16 4000 67307777 -5000000000 -6 10 10 \"2.5\""),
            ("cell 2", "DOOR_CLOSED 5 1 -16 4000 67307777 -5000000000 -6 10 10 5"),
            ("unlink", "DOOR_CLOSED 6 1 -16 4000 67307777 -5000000000 -6 <a null pointer> 10 5"),
        ] {
            assert_eq!(bench.step(input), expected, "{input} in {build:?}");
        }
        assert!(bench.step("open").starts_with("!report(amount=8)(value=20)"), "{build:?}");
    }
}

#[test]
fn an_argument_must_fit_its_variable_or_name_an_enumerator() {
    let actions =
        "actions.level.set = { 'panel.level' = '$p' }\nactions.event.set = { event = '$p' }";
    let mut bench =
        PLAIN.fixture("variables.c").start(&format!("{TAKES}{actions}\nobserve.door = 'door'"));
    assert_eq!(bench.step("event EV_OPEN"), "DOOR_OPEN");
    assert!(refusal(bench.send("level 16")).contains("16 does not fit `panel.level`"));
    assert!(refusal(bench.send("event EV_AJAR")).contains("no enumerator `EV_AJAR`"));
    assert!(refusal(bench.send("level")).contains("no argument `p`"));
}

#[test]
fn a_snapshot_brings_back_the_state_and_a_close_look_finds_the_lines() {
    let actions = "actions.open.set = { event = 'EV_OPEN' }\nactions.report.at = 'report'";
    let observe = "observe = { door = 'door', calls = 'calls', same = 'hidden' }";
    let mut bench = PLAIN.fixture("variables.c").start(&format!("{TAKES}{actions}\n{observe}"));
    let id = mutrig_target::SnapshotId(0);
    bench.target.snapshots().unwrap().save(id).unwrap();
    let plain = bench.observe("open");
    assert_eq!(bench.step("open"), "!report DOOR_OPEN 2 7");
    bench.target.snapshots().unwrap().restore(id).unwrap();
    bench.send("open").unwrap();
    let (close, origins) = bench.target.debugger().unwrap().observe_closely().unwrap();
    assert_eq!(close, plain);
    let source = |frame: &Option<mutrig_target::Frame>| {
        let number = frame.as_ref()?.line.as_ref()?.1 as usize;
        include_str!("../firmware/variables.c").lines().nth(number - 1).map(str::trim)
    };
    let values: Vec<_> = origins.values.iter().map(source).collect();
    assert_eq!(values, [Some("door = DOOR_OPEN;"), Some("calls++;"), None]);
    assert_eq!(source(&origins.outputs[0]), Some("report(hidden, head); /* reports */"));
    assert!(origins.path.iter().any(|frame| frame.function.as_deref() == Some("report")));
    assert_eq!(bench.step("open"), "!report DOOR_OPEN 2 7");
}

#[test]
fn the_lift_binds_as_its_campaign_says() {
    let campaign = repository("examples/lift/campaign.toml");
    let mut root = table(&campaign, &std::fs::read_to_string(&campaign).unwrap());
    let bindings =
        mutrig_target::Bindings::parse(root.require("bind").unwrap().table().unwrap()).unwrap();
    let rig =
        mutrig_sim::prepare(table(&campaign, "elf = 'prebuilt/right.elf'"), &bindings).unwrap();
    let findings = rig.examine();
    assert!(findings.iter().all(|finding| finding.health == mutrig_target::Health::Good));
    assert_eq!(
        findings.len(),
        2 + bindings.inputs.len() + bindings.outputs.len() + bindings.observed.len()
    );
    let mut bench = Bench::start(&*rig, bindings);
    assert_eq!(bench.step("up"), "0 1 0 0 1 0 0 3 1 0 0 0");
    assert_eq!(bench.step("arrive"), "!chime 0 1 0 1 0 0 1 2 0 1 0 0");
}

#[test]
fn rust_binds_like_c() {
    let bind = r#"
        input = "take_event"
        [actions]
        coin = { set = { PENDING = "Event::Coin" } }
        push = { set = { PENDING = "Push" } }
        add = { call = "add_turns", args = [40], result = "sum" }
        refund = { at = "drivers::refund", args = { coins = "coins" } }
        turn = { at = "Gate::turn" }
        [observe]
        credit = "GATE.credit"
        arm = "GATE.arm"
        turns = "drivers::TURNS"
        last = "GATE.last.1"
    "#;
    for level in ["-Copt-level=0", "-Copt-level=2"] {
        let mut bench = Build(Board::Host, "rustc", level).fixture("gate.rs").start(bind);
        let shown = ["coin", "coin", "push", "add"].map(|input| bench.step(input));
        let expected = [
            "1 Still 0 0 0",
            "!refund(coins=1) 1 Still 0 0 0",
            "!turn 0 Turning 1 7 0",
            "0 Turning 41 7 41",
        ];
        assert_eq!(shown, expected, "{level}");
    }
}

#[test]
fn types_in_units_of_their_own_are_found() {
    let bind = "actions.open.set = { event = 'EV_OPEN' }\n\
                observe = { door = 'door', level = 'panel.level', next = 'head->next->value' }";
    for flags in ["-O2 -fdebug-types-section", "-O2 -fdebug-types-section -gdwarf-4 -gz"] {
        let firmware = Build(Board::Sim, "gcc", flags).fixture("variables.c");
        assert_eq!(firmware.start(&format!("{TAKES}{bind}")).step("open"), "DOOR_OPEN -3 20");
    }
}

#[test]
fn a_static_of_an_inlined_function_hides_a_global() {
    let source = "volatile int count = 100, event;
        static inline void note(void) {
            static volatile int count = 7;
            count++; /* notes */
        }
        __attribute__((noinline)) void idle(void) { event = count; }
        int main(void) { for (;;) { idle(); note(); } }";
    let bind = "input = 'idle'\nactions.go.set = { event = 1 }\n\
                actions.note = { at = 'a.c:/notes/', args = { count = 'count' } }";
    assert_eq!(PLAIN.compile("a.c", source).start(bind).step("go"), "!note(count=7)");
}

#[test]
fn the_headers_of_the_file_are_no_part_of_the_firmware() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.c"), "void _start(void) {}").unwrap();
    let script = "SECTIONS { .text 0x08004000 : { *(.text) } }";
    std::fs::write(folder.path().join("a.ld"), script).unwrap();
    let mut gcc = std::process::Command::new("arm-none-eabi-gcc");
    gcc.args(["-nostdlib", "-Ta.ld", "-zmax-page-size=0x10000", "a.c"]).current_dir(&folder);
    assert!(gcc.status().unwrap().success());
    let image = mutrig_debug::Image::read(&folder.path().join("a.out")).unwrap();
    let [code] = &image.segments[..] else { panic!("one segment") };
    assert_eq!((code.load_address, code.size), (0x0800_4000, code.bytes.len() as u64));
    assert!(image.bytes[0x4000..].starts_with(&code.bytes));
}
