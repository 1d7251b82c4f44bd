use mutrig_sdk::{CheckRequest, File, RepairReport, RepairRequest, Result};

use crate::repairs::{race, repair_with};
use crate::report;
use crate::spin::{replay, trail};

/// It takes every kind of statement that SPIN numbers in a way of its own to get to the assertion.
const TANGLE: &str = "chan c = [0] of { byte }; byte x, y;
    inline bump() { d_step { x++; if :: x > 9 -> x = 0 :: else fi } }
    proctype echo() { c?y; progress: goto out; out: skip }
    init {
        byte i, list[2]; run echo(); byte late;
        for (i in list) { bump() }
        do :: x < 3 -> x++ :: x == 3 -> x == 9 od unless if :: x == 3 -> y = 1 :: x == 4 fi;
        atomic { select (i : 1 .. 3); c!i };
        _nr_pr == 1; timeout -> i++; assert(x + y + i != 8)
    }";

fn repair_from(model: &str, trail: &str) -> Result<RepairReport> {
    let trail = Some(File { name: "m.trail".into(), bytes: trail.into() });
    repair_with("m.pml", model.as_bytes(), RepairRequest { trail, ..RepairRequest::default() })
}

fn own_trail(model: &str) -> String {
    let mut found = report(model, CheckRequest { trail: true, ..CheckRequest::default() });
    found.violations.remove(0).trail.unwrap()
}

#[test]
fn repairs_start_from_spins_trails() {
    for (name, flags, kind) in [
        ("stack", "-E", "assertion"),
        ("order", "-A", "deadlock"),
        ("wakeup", "-a", "ltl"),
        ("transfer", "-a", "ltl"),
    ] {
        let model = race(name);
        let report = repair_from(&model, &trail(&model, flags)).unwrap();
        assert_eq!(report.violation.unwrap().kind, kind, "{name}");
        assert!(!report.repairs.is_empty(), "{name}");
    }
}

#[test]
fn statements_have_spins_numbers() {
    assert_eq!(
        repair_from(TANGLE, &trail(TANGLE, "-E")).unwrap().violation.unwrap().kind,
        "assertion"
    );
}

#[test]
fn spin_replays_our_trails() {
    let cases = [
        (String::from(TANGLE), "assertion violated"),
        (race("driver"), "assert((outstanding==0))"),
        (race("order"), "disk = 1"),
        (race("wakeup"), "START OF CYCLE"),
    ];
    for (model, expected) in cases {
        let shown = replay(&model, &own_trail(&model));
        let complaints = ["transition failed", "no matching", "invalid statement", "stop error"];
        assert!(
            shown.contains(expected) && !complaints.iter().any(|it| shown.contains(it)),
            "{shown}"
        );
    }
}

#[test]
fn a_trail_that_does_not_fit_is_refused() {
    let (model, trail) = (race("counter"), own_trail(&race("counter")));
    let refusal = |model: &str, trail: &str| repair_from(model, trail).unwrap_err().to_string();
    let (_, rest) = trail.split_once('\n').unwrap();
    assert!(repair_from(&model, &trail.replace('\n', "\r\n")).is_ok());
    assert!(refusal(&model, rest).contains("the model cannot make this step"));
    assert!(refusal(&race("stock"), &trail).contains("the model cannot make this step"));
    assert!(refusal(&model, "").contains("ends in no violation"));
    assert!(refusal(&model, "1:0:0\nhello").starts_with("m.trail:2:1: expected a line of a trail"));
    assert!(refusal(&model, "1:0:4000000000").starts_with("m.trail:1:1"));
}
