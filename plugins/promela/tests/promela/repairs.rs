use mutrig_sdk::{File, Limit, Limits, RepairReport, RepairRequest, Result};

use crate::spin::Pan;
use crate::{Quiet, limits};

pub fn race(name: &str) -> String {
    let path = format!("{}/tests/promela/races/{name}.pml", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

pub fn repair_with(name: &str, bytes: &[u8], request: RepairRequest) -> Result<RepairReport> {
    let model = mutrig_promela::plugin().formalisms[0]
        .load(&File { name: name.into(), bytes: bytes.into() })?;
    Ok(model.repair(&request, &Quiet)?.unwrap())
}

fn repair(bytes: &[u8]) -> RepairReport {
    repair_with("m.pml", bytes, RepairRequest { limits: limits(1), ..RepairRequest::default() })
        .unwrap()
}

/// The best repair is as described, and SPIN finds nothing wrong with any.
#[track_caller]
fn is_repaired(name: &str, kind: &str, description: &str) {
    let report = repair(race(name).as_bytes());
    let best = report.repairs.first().unwrap_or_else(|| panic!("{name}: {:?}", report.reason));
    assert_eq!((&*best.kind, &*best.description), (kind, description), "{name}");
    for repair in &report.repairs {
        let text = str::from_utf8(&repair.file.bytes).unwrap();
        let passes = |defines, flags| {
            Pan::new(text, defines).and_then(|pan| pan.ask(flags)).is_some_and(|it| !it.violated)
        };
        assert!(
            passes(&["-DNOCLAIM"], &[]) && (!text.contains("ltl") || passes(&[], &["-a"])),
            "{text}"
        );
    }
}

#[track_caller]
fn has_no_repair(name: &str, reason: &str) {
    let report = repair(race(name).as_bytes());
    assert!(report.violation.is_some() && report.limit.is_none());
    assert_eq!(report.repairs, []);
    assert!(report.reason.as_ref().unwrap().contains(reason), "{:?}", report.reason);
}

#[test]
fn one_block() {
    is_repaired("counter", "atomic", "make lines 7 to 8 atomic");
    is_repaired("stack", "atomic", "make lines 7 to 9 atomic");
    is_repaired("loop", "atomic", "make lines 8 to 11 atomic");
    is_repaired("declared", "atomic", "make lines 6 to 7 atomic");
    is_repaired(
        "ticket",
        "atomic",
        "make `atomic { mine = next; next++ }; out!mine` (line 5) atomic",
    );
}

#[test]
fn the_driver() {
    is_repaired("driver", "atomic", "make lines 146 to 147 atomic");
}

#[test]
fn several_blocks() {
    is_repaired("stock", "atomic", "make lines 7 to 8 atomic, and make lines 15 to 16 atomic");
    is_repaired("lock", "atomic", "make lines 7 to 8 atomic, and make `ENTER` (line 17) atomic");
    let both =
        "make `bob -> ann = false` (line 4) atomic, and make `ann -> bob = false` (line 5) atomic";
    is_repaired("skew", "atomic", both);
    let blocks =
        |name| repair(race(name).as_bytes()).repairs[0].description.matches("atomic").count();
    assert_eq!([blocks("withdraw"), blocks("five")], [2, 5]);
}

#[test]
fn formulas() {
    is_repaired("wakeup", "atomic", "make `else -> asleep = true` (line 8) atomic");
    let both = "make `a--; log = 1; b++` (line 8) atomic, and make `b--; a++` (line 9) atomic";
    is_repaired("transfer", "atomic", both);
}

#[test]
fn rendezvous() {
    let config =
        "make worker wait before `b = baud` (line 13) until loader is past `parity = 1` (line 7)";
    is_repaired("config", "rendezvous", config);
    let join = "make init wait before `assert(sum == 3)` (line 12) until worker is past `sum = sum + part` (line 6)";
    is_repaired("join", "rendezvous", join);
    assert_eq!(
        repair(race("pipeline").as_bytes()).repairs[0].description.matches("wait").count(),
        2
    );
}

#[test]
fn no_deadlock_is_left_and_no_livelock_added() {
    is_repaired("order", "swap", "run `take(net)` (line 9) before `take(disk)` (line 9)");
    let ledger = "make lines 9 to 10 atomic, and run `take(lock_a)` (line 31) before `take(lock_b)` (line 31)";
    is_repaired("ledger", "atomic+swap", ledger);
    let poll =
        "make device wait before `tally++` (line 22) until host is past `tally = t + 1` (line 14)";
    is_repaired("poll", "rendezvous", poll);
    has_no_repair("spinning", "add a livelock");
}

#[test]
fn a_wrong_calculation_is_not_hidden() {
    has_no_repair("bound", "no ordering can help");
    has_no_repair("overshoot", "no ordering can help");
    has_no_repair("hidden", "make the assertion unreachable");
}

#[test]
fn a_right_model_needs_none_and_a_limit_verifies_none() {
    assert_eq!(repair(b"init { assert(true) }"), RepairReport::default());
    let limits = Limits { states: Some(5000), ..limits(1) };
    let report = repair_with(
        "m.pml",
        race("driver").as_bytes(),
        RepairRequest { limits, ..RepairRequest::default() },
    );
    assert_eq!(report.map(|it| (it.repairs, it.limit)), Ok((Vec::new(), Some(Limit::States))));
}

#[test]
fn comments_line_ends_and_encodings_stay() {
    let faulty = "byte x;\n\n// Sets é.\nactive proctype a()\n{\n  x = 1 /* one */\n}\n\
        active proctype b()\n{\n  assert(x) // needs it\n}\n";
    let repaired = "byte x;\n\nchan a_to_b = [0] of { bit };\n\n// Sets é.\nactive proctype a()\n{\n  x = 1; /* one */\n  a_to_b!1\n}\n\
        active proctype b()\n{\n  a_to_b?_;\n  assert(x) // needs it\n}\n";
    let forms: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.chars().map(|it| it as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for form in forms {
        assert_eq!(repair(&form(faulty)).repairs[0].file.bytes, form(repaired));
    }
}

#[test]
fn an_included_file_stays_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bump.h"), "byte n; inline bump(t) { t = n; n = t + 1 }")
        .unwrap();
    let text = "#include \"bump.h\"\nproctype p() { byte t; bump(t) }\ninit { run p(); run p(); _nr_pr == 1; assert(n == 2) }";
    let name = folder.path().join("m.pml").display().to_string();
    let report = repair_with(&name, text.as_bytes(), RepairRequest::default()).unwrap();
    assert_eq!(
        report.repairs[0].file.bytes,
        text.replace("bump(t)", "atomic { bump(t) }").as_bytes()
    );
    assert_eq!(
        repair(&report.repairs[0].standalone.as_ref().unwrap().bytes),
        RepairReport::default()
    );
}

#[test]
fn a_race_in_an_included_file_is_not_called_hopeless() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.h"), "byte n; proctype p() { byte t; t = n; n = t + 1 }")
        .unwrap();
    let text = "#include \"p.h\"\ninit { run p(); run p(); _nr_pr == 1; assert(n == 2) }";
    let name = folder.path().join("m.pml").display().to_string();
    let reason = repair_with(&name, text.as_bytes(), RepairRequest::default()).unwrap().reason;
    assert!(reason.as_ref().is_some_and(|it| !it.contains("no ordering")), "{reason:?}");
}

#[test]
fn macros_may_end_in_semicolons() {
    is_repaired("macros", "atomic", "make `LOAD STORE` (line 5) atomic");
}

#[test]
fn locks_at_the_head_of_a_loop_are_swapped() {
    is_repaired("inversion", "swap", "run `take(b)` (line 3) before `take(a)` (line 3)");
}
