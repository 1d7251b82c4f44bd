//! What random programs do not reach: errors, claims, faults, and how violations are told.

use mutrig_input::{Snippet, Source};
use mutrig_promela::syntax::Program;
use mutrig_sdk::{CheckRequest, Fault};

use crate::{ask, kinds, report};

#[track_caller]
fn finds(text: &str, expected: &[&str]) {
    let report = report(text, CheckRequest::default());
    assert!(report.complete);
    assert_eq!(kinds(&report), expected, "{text}");
}

fn with_ltl(formula: &str) -> CheckRequest {
    CheckRequest { ltl: Some(Snippet::new("--ltl", formula)), ..CheckRequest::default() }
}

#[test]
fn run_time_errors_are_violations() {
    for (body, message) in [
        ("x = 1 / x", "division by zero"),
        ("a[x - 1] == 0", "outside the array"),
        ("printf(\"%d\", a[x + 2])", "outside the array"),
        ("none!1", "never given a value"),
        ("c!1,2", "number of fields"),
        ("d_step { x = 1; x == 2 }", "blocks after its first"),
        ("d_step { x = 1; r!1; x = 2 }", "blocks after its first|rendezvous"),
        ("r?[1]", "holds no message"),
        ("do :: run Idle() od", "255 processes"),
    ] {
        let text = format!(
            "byte x, a[2]; chan none; chan c = [1] of {{ bit }}; chan r = [0] of {{ bit }};
             proctype Idle() {{ end: false }} init {{ {body} }}"
        );
        let violation = report(&text, CheckRequest::default()).violations.remove(0);
        assert_eq!(violation.kind, "error", "{body}");
        let told = violation.message.unwrap();
        assert!(message.split('|').any(|part| told.contains(part)), "{body}: {told}");
    }
}

#[test]
fn an_atomic_sequence_is_a_livelock_only_if_it_cannot_end() {
    let poll =
        "bit ready; active proctype A() { atomic { do :: ready -> break :: else -> skip od } }
                active proctype B() { ready = 1 }";
    finds(poll, &["livelock"]);
    finds("bit b; init { atomic { do :: b = 0 :: b = 1 :: break od } }", &[]);
    finds(
        "bit b; init { atomic { do :: b = 0 :: break od; do :: b = 0 :: b = 1 od } }",
        &["livelock"],
    );
    finds(
        "int n; init { atomic { do :: n < 50000 -> n++ :: else -> break od }; assert(n == 50000) }",
        &[],
    );
}

#[test]
fn values_wrap_as_in_spin() {
    finds(
        "typedef T { byte b[2] = 7; short s = -1 }; mtype = { one, two }; mtype = { three };
         init { T t; unsigned u : 3 = 7; bit b = 1; bit wide[1]; short s = 32767; byte list[3] = { 1, 2 };
           chan c = [1] of { T, bit };
           u++; b++; s++; wide[0] = 2; assert(u == 0 && b == 0 && s == -32768 && wide[0] == 2);
           assert(list[2] == 2 && two == 1 && one == 2 && three == 3 && -7 / 2 == -3 && -7 % 2 == -1);
           c!t,3; t.b[1] = 0; c?t,b; assert(t.b[1] == 7 && t.s == -1 && b == 1) }",
        &[],
    );
}

#[test]
fn a_wrong_claim_to_a_channel_hides_nothing() {
    finds(
        "chan c = [2] of { byte };
         active proctype A() { xs c; c!1 } active proctype B() { byte n; do :: n < 9 -> n++ :: else -> break od; c!2 }
         active proctype C() { byte v; c?v; assert(v == 1) }",
        &["assertion"],
    );
}

#[test]
fn fairness_and_progress_are_on_request() {
    let text = "bit done, turn; active proctype A() { do :: turn = !turn od }
                active proctype B() { do :: done = 1; progress: done = 0 od }";
    for fair in [false, true] {
        let eventually = report(text, CheckRequest { fair, ..with_ltl("<> done") });
        let progress =
            report(text, CheckRequest { fair, non_progress: true, ..CheckRequest::default() });
        assert_eq!(
            [kinds(&eventually), kinds(&progress)].concat(),
            if fair { &[][..] } else { &["ltl", "non-progress"] }
        );
    }
    finds(text, &[]);
}

/// `pan -a` finds it too, but `pan -a -f` reports no error.
#[test]
fn a_run_that_ends_is_fair() {
    let text = "bit x; active proctype P() { x = 1 }";
    let report = report(text, CheckRequest { fair: true, ..with_ltl("<>[] (x == 0)") });
    assert_eq!(kinds(&report), ["ltl"]);
}

#[test]
fn claims_and_trace_assertions_are_the_models_own_properties() {
    let system =
        "byte n; chan c = [1] of { byte }; active proctype A() { n = 1; c!1; c?_; c!2; n = 2 }";
    for (claim, expected) in [
        ("never { do :: n == 2 -> break :: else od }", &["ltl"][..]),
        ("never { do :: n == 3 -> break :: else od }", &[]),
        ("never { do :: assert(n < 2) od }", &["ltl"]),
        ("never { do :: true :: n == 2 -> break od; accept: do :: n == 2 od }", &["ltl"]),
        ("never { accept: do :: n < 2 od }", &[]),
        ("trace { c!1; c!2 }", &[]),
        ("trace { do :: c!1 od }", &["trace"]),
        ("notrace { c!1; c?1; c!2 }", &["trace"]),
        ("ltl { [] (1 / (2 - n) < 9) }", &["error"]),
        ("ltl { X (n == 1) }", &[]),
        ("active proctype B() { accept: do :: n == 2 od }", &["acceptance"]),
    ] {
        finds(&format!("{system} {claim}"), expected);
    }
}

#[test]
fn faults_are_vdm_or_promela() {
    let text = "mtype = { idle, busy }; mtype state = idle; bool on; byte a[2];
                active proctype P() { on = true; state = busy; here: a[1] = 5; false }";
    for (when, steps) in [
        ("on and state = busy", Some(2)),
        ("\"a[1]\" = 5", Some(3)),
        ("a[1] == 5 && on", Some(3)),
        ("P@here", Some(2)),
        ("deadlock", Some(3)),
        ("state = busy and not on", None),
    ] {
        let mut request = CheckRequest::default();
        request.scenario.faults =
            vec![Fault { name: "f".into(), when: Snippet::new("--fault", when), watched: false }];
        let violations = report(text, request).violations;
        assert_eq!(violations.first().map(|it| it.statements.len()), steps, "{when}");
    }
}

#[test]
fn a_counterexample_shows_values_prints_and_messages() {
    let text = "mtype = { ping }; chan c = [0] of { mtype, byte };
                active proctype A() { byte n; n = 2 + 2; c!ping,n }
                active proctype B() { byte got; c?ping,got; printf(\"%e %02d\\n\", ping, got); assert(got < 4) }";
    let violation = report(text, CheckRequest::default()).violations.remove(0);
    let steps = Vec::from_iter(
        violation.statements.iter().map(|it| (it.process.as_str(), it.effect.as_str())),
    );
    assert_eq!(
        steps,
        [
            ("A[0]", "n = 4"),
            ("A[0]", "c!ping,4"),
            ("B[1]", "c?ping,4, got = 4"),
            ("B[1]", "prints \"ping 04\""),
            ("B[1]", "")
        ]
    );
    assert_eq!(violation.chart, ["A[0]  B[1]", "o----->     c!ping,4"]);
    assert_eq!((violation.at.unwrap().line, violation.shortest), (3, true));
}

#[test]
fn a_deep_violation_is_found_in_a_wide_space() {
    let text = "byte noise[4]; active [4] proctype Noise() { do :: noise[_pid] = (noise[_pid] + 1) % 200 od }
                short n; active proctype Count() { do :: n < 500 -> n++ :: else -> assert(noise[0] > 250) od }";
    finds(text, &["assertion"]);
}

#[test]
fn what_makes_no_model_is_refused() {
    for (text, message) in [
        ("byte count; init { cuont = 1 }", "no variable `cuont`"),
        ("byte a[2]; init { a = 1 }", "more than one value"),
        ("byte x; init { x!1 }", "not a channel"),
        ("init { goto nowhere }", "no label"),
        ("init { a: goto b; b: goto a }", "in a circle"),
        ("init { break }", "outside any loop"),
        ("init { goto in_; d_step { skip; in_: skip } }", "into a `d_step`"),
        ("proctype P(byte n) { skip } init { run P() }", "takes 1 values"),
        ("int a[100000000]; init { skip }", "more than"),
        ("byte x; init { skip } never { x = 1 }", "cannot change"),
        ("proctype P() { skip }", "no process runs"),
    ] {
        let program = Program::parse(Source::new("m.pml", text)).unwrap();
        let error = ask(&program, CheckRequest::default()).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}
