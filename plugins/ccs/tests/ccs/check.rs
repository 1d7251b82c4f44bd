use mutrig_sdk::{CheckRequest, Limit, Snippet};

use crate::{ABP, ECHO, MUTEX, Subject};

const ECHOES: &str = "[] (srv_res -> yyy = x)";

#[test]
fn the_echo_model_satisfies_its_property_and_a_wrong_server_shows_both_values() {
    assert!(Subject::of(ECHO).satisfies(ECHOES, false));
    let wrong = Subject::of(&ECHO.replace("~srv_res(req)", "~srv_res(100)"));
    let report = wrong.ltl(ECHOES, false).unwrap();
    assert_eq!(
        wrong.violation(&report),
        "ltl: srv(100) start(5) srv_res(100) cancel(true) srv(TEST) start(5) srv_res(100)"
    );
    assert!(report.violations[0].state.starts_with("yyy = 100, x = \"TEST\"; "));
}

#[test]
fn a_formula_sees_what_the_action_binds_and_not_yet_the_calls_after_it() {
    let model = Subject::of("(define P(n) (a(v):P(n + 1))) (P(0) || ~a(0):~a(1):STOP)");
    assert!(model.satisfies("n = 0 && [] (a -> v = n)", false));
    // A comparison with a variable that was never bound is false, whichever it is.
    assert!(model.satisfies("!(v = 0) && !(v <> 0) && !v = 0 && !a && X a", false));
    assert!(Subject::of(ABP).satisfies("[] (deliver -> message = due)", false));
}

#[test]
fn a_deadlock_is_a_stop_with_a_process_still_waiting() {
    assert!(Subject::of("(a:STOP || ~a:stop)").check().violations.is_empty());
    let stuck = Subject::of("(a:b:STOP || ~a:~display(1, 2):~c(3):STOP)");
    let report = stuck.check();
    assert_eq!(stuck.violation(&report), "deadlock: a display(1)(2)");
    assert_eq!(report.violations[0].state, "b || ~c(3)");
    assert_eq!(report.notes.len(), 2, "{report:?}");
    // A process cannot shake hands with itself.
    let alone = Subject::of("(a:STOP ++ ~a:STOP)");
    assert_eq!(alone.violation(&alone.check()), "deadlock: ");
}

#[test]
fn faults_and_formulas_are_checked_together() {
    let model = Subject::of(ECHO).with_fault("timeout and n < 5");
    assert!(model.violation(&model.check()).ends_with("display(1) timeout(true)"));
    let kinds = |formula| {
        Vec::from_iter(model.ltl(formula, false).unwrap().violations.into_iter().map(|it| it.kind))
    };
    assert_eq!(kinds(ECHOES), ["fault"]);
    assert_eq!(kinds("[] !cancel"), ["fault", "ltl"]);

    let (mutex, ltl) = (Subject::of(MUTEX), Some(Snippet::new("--ltl", "[] !enter2")));
    let report = mutex.ask(CheckRequest { ltl, full: true, ..CheckRequest::default() }).unwrap();
    assert_eq!((mutex.violation(&report).as_str(), report.states), ("ltl: lock enter2", 7));
}

#[test]
fn fairness_is_weak_and_by_process() {
    let busy = Subject::of("(define P() (tau:P)) (P || ~display(1):STOP)");
    let report = busy.ltl("<> display", false).unwrap();
    assert_eq!(
        (busy.violation(&report).as_str(), report.violations[0].cycle),
        ("ltl: tau", Some(0))
    );
    assert!(busy.satisfies("<> display", true));
    assert!(
        !Subject::of("(define P() (tau:P ++ ~display(1):STOP)) (P)").satisfies("<> display", true)
    );
    assert!(!Subject::of(MUTEX).satisfies("<> enter2", true));
    // A process that waits keeps its place while others come and go.
    let spawning = "(define P() (~go:(~done:STOP || P))) (define Q() (go:done:Q)) (P || Q || ~display(1):STOP)";
    assert!(Subject::of(spawning).satisfies("<> display", true));
}

#[test]
fn a_run_time_error_is_a_violation_with_its_place() {
    for (body, message) in [
        ("~display(1 / (x - 1)):STOP", "division by zero"),
        ("~display(x + \"s\"):STOP", "expected an integer, but the value is \"s\""),
        ("~display(x + 9223372036854775807):STOP", "does not fit into 64 bits"),
        ("(if (x) (STOP) (STOP))", "expected TRUE or FALSE, but the value is 1"),
        ("Loop(x)", "unguarded recursion"),
        ("Fork(x)", "unguarded recursion"),
    ] {
        let model = Subject::of(&format!(
            "(define Loop(n) (if (n > 0) (Loop(n + 1)) (STOP))) (define Fork(n) (if (n > 0) (tau:STOP || Fork(n)) (STOP))) (~a(1):STOP || a(x):{body})"
        ));
        for report in [model.check(), model.ltl("[]<> a", false).unwrap()] {
            let error = report.violations.iter().find(|it| it.kind == "error").unwrap();
            assert!(
                error.message.as_ref().unwrap().contains(message) && error.at.is_some(),
                "{error:?}"
            );
        }
    }
}

#[test]
fn an_endless_model_never_passes() {
    for text in
        ["(define P(n) (tau:P(n + 1))) (P(0))", "(define P() (tau:(a:STOP || P) \\ {a})) (P)"]
    {
        let model = Subject::of(text);
        assert_eq!((model.check().complete, model.check().limit), (false, Some(Limit::States)));
        assert!(!model.ltl("[]<> tau", false).unwrap().complete);
    }
}

#[test]
fn a_wrong_atom_is_pointed_at() {
    for (formula, expected) in [
        (
            "[] (srv_rez -> yyy = x)",
            "--ltl:1:5: the model has no action or variable `srv_rez`; did you mean `srv_res`?",
        ),
        ("[] srv = 1", "--ltl:1:4: `srv` is an action, and has no value"),
        ("<> x + 1", "--ltl:1:4: this is neither true nor false"),
        ("<> ! x = = 1", "--ltl:1:10: expected a value"),
    ] {
        let error = Subject::of(ECHO).ltl(formula, false).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}
