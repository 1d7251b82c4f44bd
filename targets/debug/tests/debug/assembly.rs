//! Lines and labels of assembly.

use crate::bench::{Board, Build, PLAIN};

#[test]
fn a_line_or_a_label_of_assembly_is_a_location() {
    for build in [PLAIN, Build(Board::Sim, "clang", "-O2"), Build(Board::CortexM4, "gcc", "-O2")] {
        let firmware = build.fixture("scheduler.S");
        for place in ["scheduler.S:/sleeps/", "idle"] {
            let mut bench = firmware.start(&format!(
                "settled = {{ at = '{place}', timeout = '5ms' }}
                actions.ask = {{ set = {{ '*(int *)0x20001000' = '$p' }}, irq = 0 }}
                actions.serve.at = 'serve'
                actions.store = {{ at = 'scheduler.S:/serves/', args = {{ what = '*(int *)0x20001000' }} }}"
            ));
            assert_eq!(bench.step("ask 1"), "!serve !store(what=1)", "{place} in {build:?}");
            assert_eq!(bench.step("ask 0"), "", "{place} in {build:?}");
            let shown = bench.step("ask 2");
            assert!(shown.contains("hung") && shown.contains(" in main"), "{shown} in {build:?}");
        }
    }
}

#[test]
fn data_and_the_end_of_a_line_are_refused() {
    let firmware = PLAIN.fixture("scheduler.S");
    for (place, cause) in [
        ("'table'", "has no function `table`"),
        ("'idel'", "did you mean `idle`?"),
        ("{ after = 'scheduler.S:/serves/' }", "`after` cannot follow"),
    ] {
        let refusal = firmware.refusal(&format!("settled = {place}"));
        assert!(refusal.contains(cause), "{refusal}");
    }
}
