//! What cannot work is bad input before the first test, and says what can.

use crate::bench::{Board, Build, PLAIN, refusal};

#[test]
fn a_wrong_binding_is_refused_at_its_line() {
    let firmware = PLAIN.fixture("variables.c");
    let deep = format!("observe.x = '{}1{}'", "(".repeat(200), ")".repeat(200));
    for (line, cause) in [
        ("settled = 'variables.c:2'", "variables.c:2 has no code; the nearest is variables.c:"),
        ("settled = 'variables.c:/in no image/'", "has no code; the nearest is"),
        ("settled = 'discarded'", "`discarded` has no code"),
        ("settled = 'handel'", "did you mean `handle`?"),
        ("settled = 'variable.c:3'", "did you mean `variables.c`?"),
        ("settled = 'variables.c:/door = /'", "matches several lines"),
        ("settled = 'variables.c:/nowhere/'", "no line of variables.c matches"),
        ("settled = 'variables.c:/report(/'", "unclosed group"),
        ("settled = '0x20000000'", "no instruction starts at 0x20000000"),
        ("settled = 'a b'", "is no location"),
        ("settled = { after = 'variables.c:/in no image/' }", "has no code"),
        ("observe.x = 'dor'", "did you mean `door`?"),
        ("observe.x = 'panel.levl'", "did you mean `level`?"),
        ("observe.x = 'head.value'", "write `->`"),
        ("observe.x = 'panel'", "name a member"),
        ("observe.x = 'grid[2][0]'", "the index must be 0 to 1"),
        ("observe.x = '*opaque'", "cast a `void *`"),
        ("observe.x = 'door = 1'", "compare with `==`"),
        ("observe.x = 'doubled'", "is a local of `handle`"),
        ("observe.x = '$p'", "only what an input writes"),
        ("observe.x = { reply = 'a' }", "needs a serial port"),
        ("observe.x = { value = 'sink', prefix = 'MODE_' }", "no enumerator or macro starts with"),
        (&deep, "more than 100 levels"),
        (
            "actions.x = { at = 'variables.c:/reports/', if = 'doubled' }",
            "`doubled` is optimised out",
        ),
        ("actions.x.set = { limit = 1 }", "read-only memory"),
        ("actions.x.set = { never_written = 1 }", "make it `volatile`"),
        ("actions.x.set = { 'panel.lamp' = 2 }", "2 does not fit"),
        ("actions.x.set = { grid = [[1], [2], [3]] }", "the index must be 0 to 1"),
        ("actions.x.set = { grid = { file = 'gone.bin' } }", "cannot read"),
        ("actions.x.set = { grid = { file = 'variables.c' } }", "`grid` holds 6"),
        ("actions.x = { irq = 'sink' }", "must be a constant"),
        ("actions.x = { wait = '1ms', repeat = 0 }", "from 1 to"),
        ("actions.x = { repeat = 2 }", "bound to nothing"),
    ] {
        let refusal = firmware.refusal(&format!("input = 'variables.c:/takes/'\n{line}"));
        assert!(
            refusal.contains("campaign.toml:2:") && refusal.contains(cause),
            "{line}: {refusal}"
        );
    }
    assert!(firmware.refusal("observe.x = 'door'").contains("nothing says where a step ends"));
}

#[test]
fn a_file_without_debug_information_is_refused() {
    let refusal = Build(Board::Host, "gcc", "-g0").fixture("variables.c").refusal("");
    assert!(refusal.contains("no debug information; compile with -g"), "{refusal}");
}

#[test]
fn a_damaged_elf_file_never_panics() {
    let firmware = Build(Board::Sim, "gcc", "-O2").fixture("variables.c");
    let bindings = firmware.bindings(
        "input = { after = 'variables.c:/takes/' }
        actions.go = { set = { taken = 'EV_OPEN', 'panel.level' = 1 } }
        actions.call = { call = 'report', args = [1, { value = 2 }] }
        actions.out = { at = 'report', args = { value = 'node->next->value' } }
        observe = { cell = 'grid[1][hidden]', calls = 'calls' }",
    );
    let (bindings, path) = (bindings.unwrap(), firmware.path("firmware.elf"));
    let (whole, mut rng) = (std::fs::read(&path).unwrap(), fastrand::Rng::with_seed(1));
    firmware.rig(&bindings, "").unwrap();
    let used: Vec<_> = (0..whole.len())
        .filter(|&at| whole[at.saturating_sub(8)..=at].iter().any(|&it| it != 0))
        .collect();
    for length in [0, 3, 40, whole.len() / 2, whole.len() - 1] {
        std::fs::write(&path, &whole[..length]).unwrap();
        assert!(refusal(firmware.rig(&bindings, "").map(drop)).contains("firmware.elf"));
    }
    for _ in 0..1500 {
        let mut bytes = whole.clone();
        for _ in 0..3 {
            bytes[used[rng.usize(..used.len())]] =
                [0, 0xff, rng.u8(..), rng.u8(..)][rng.usize(..4)];
        }
        std::fs::write(&path, bytes).unwrap();
        if let Err(error) = firmware.rig(&bindings, "") {
            refusal(Err(error));
        }
    }
}
