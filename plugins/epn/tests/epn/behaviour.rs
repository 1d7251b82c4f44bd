//! Firing with guards and actions, and the tests that come of it.

use mutrig_sdk::{CheckRequest, Criterion, GenerateRequest, Status};

use crate::Subject;

pub const VENDING: &str = r#"
places = { idle = 1, paid = 0 }
variables = { credit = "nat := 0" }

[transitions.insert]
in = { idle = 1 }
out = { paid = 1 }
args = "coin: nat"
guard = "coin in set {10, 50}"
action = "credit := credit + coin"
"#;

/// Finite, with every kind of arc and declaration.
pub const BOILER: &str = r#"
places = { off = 1, on = 0, "log book" = { tokens = 0, capacity = 2 } }
types = { Mode = "<Eco> | <Boost>", Heat = "0..4" }
values = { TOP = 3 }
variables = { mode = "Mode := <Eco>", heat = "Heat := 0", tripped = false }
functions = { gain = "(m: Mode): nat == if m = <Boost> then 2 else 1" }
invariants = ["heat <= TOP + 1"]

[transitions.light]
in = "off"
out = ["on", "log book"]
args = "m: Mode"
guard = "not tripped"
action = ["mode := m", "fan(speed: gain(m))"]
requirements = "R1"

[transitions.warm]
event = "tick"
read = "on"
guard = "heat < TOP"
action = "heat := heat + gain(mode)"
yields_to = "trip"

[transitions.cool]
event = "tick"
inhibit = "on"
guard = "heat > 0"
action = "heat := heat - 1"

[transitions.trip]
in = "on"
out = "off"
guard = 'heat >= 2 and "log book" = 2'
action = "tripped := true"

[transitions.douse]
in = "on"
out = "off"

[transitions.service]
read = "off"
reset = "log book"
action = "tripped := false"
"#;

#[test]
fn arguments_come_from_the_guard() {
    assert_eq!(Subject::of(VENDING).way().unwrap(), "insert(10)");
    assert_eq!(Subject::of(VENDING).fault("credit > 10 and paid = 1").way().unwrap(), "insert(50)");
    assert_eq!(Subject::of(VENDING).fault("credit > 50").way(), None);
}

#[test]
fn arcs_guards_and_priorities_work_together() {
    let boiler = |fault| Subject::of(BOILER).fault(fault).way();
    assert_eq!(boiler("heat = 4").unwrap(), "light(Boost) fan(2) tick tick");
    assert_eq!(boiler(r#""log book" > 2"#), None);
    assert_eq!(boiler("tripped and on = 1"), None);
    assert_eq!(boiler("tripped").unwrap().matches("light").count(), 2);
}

#[test]
fn a_transition_takes_priority_only_while_its_guard_holds() {
    let net = r#"
        variables = { n = "nat := 0" }
        transitions.count = { guard = "n < 9", action = "n := n + 1", yields_to = "wrap" }
        transitions.wrap = { guard = "n = 3", action = "n := 0" }"#;
    assert_eq!(Subject::of(net).size(), (4, 4));
}

#[test]
fn a_run_time_error_comes_with_its_way() {
    let net = "variables = { n = \"nat := 2\" }\ntransitions.take.action = \"n := n - 1\"";
    let subject = Subject::of(net);
    let error = &subject.check(CheckRequest::default()).violations[0];
    assert_eq!(subject.spell(&error.steps), "take take take");
    assert_eq!((&*error.kind, error.at.as_ref().unwrap().line), ("range", 2));
}

#[test]
fn a_mutant_that_accepts_another_coin_gets_a_negative_test() {
    let subject = Subject::of(VENDING).fault("credit > 50");
    let mutants = subject.mutants();
    let edits = mutants.iter().map(|it| it.edits.clone()).collect();
    let criteria = vec![Criterion::Faults];
    let (_, tests) =
        subject.generate(GenerateRequest { criteria, mutants: edits, ..Default::default() });
    let tests = Vec::from_iter(tests.iter().map(|test| subject.spell(&test.inputs)));
    assert!(tests.contains(&"insert(51)".into()), "{tests:?}");
}

/// Each verdict on a mutant is held against its own file, loaded and checked as a model.
#[test]
fn statuses_agree_with_the_written_mutants() {
    const FAULT: &str = "tripped and on >= 1";
    let subject = Subject::of(BOILER).fault(FAULT);
    let mutants = subject.mutants();
    let request = GenerateRequest {
        criteria: vec![Criterion::Faults],
        mutants: mutants.iter().map(|it| it.edits.clone()).collect(),
        ..GenerateRequest::default()
    };
    let (report, tests) = subject.generate(request);
    let (size, mut effective) = (subject.size(), 0);
    for ((mutant, status), index) in mutants.iter().zip(report.statuses).zip(0..) {
        let file = subject.model.mutant_file(&mutant.edits).unwrap();
        let written = Subject::load(&file).unwrap().fault(FAULT);
        let mut request = CheckRequest::default();
        request.limits.states = Some(2_000);
        let reaches = written.check(request).violations.iter().any(|it| it.kind == "fault");
        let has_test = tests.iter().any(|it| it.fault.is_some() && it.mutants.contains(&index));
        assert_eq!(reaches, has_test, "{}", mutant.description);
        assert!(
            status != Status::Equivalent || written.size().0 == size.0,
            "{}",
            mutant.description
        );
        effective += u32::from(reaches);
    }
    assert!(effective >= 10, "{effective}");
}

#[test]
fn a_fault_without_a_value_counts_as_reached() {
    let queue = "places.p = 1
variables.queue = 'seq of nat := []'
transitions.put = { in = 'p', action = 'queue := [1]' }";
    let way = |fault| Subject::of(queue).fault(fault).way().unwrap();
    assert_eq!(way("hd queue = 1"), "");
    assert_eq!(way("queue <> [] and hd queue = 1"), "put");
}
