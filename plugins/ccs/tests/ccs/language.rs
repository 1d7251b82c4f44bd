use fastrand::Rng;

use crate::{ABP, BUFFER, ECHO, Subject, load};

#[test]
fn bad_models_say_where_and_why() {
    for (text, expected) in [
        ("", "1:1: expected the initial process"),
        ("(define P() (P))\n(P)", "1:14: unguarded recursion: P calls P with no action between"),
        (
            "(define P() (a:P ++ Q))\n(define Q() (b:Q || P \\ {a}))\n(STOP)",
            "1:21: unguarded recursion: P calls Q calls P",
        ),
        ("(define P(n) (if (n > 0) (P(n + 1)) (STOP)))\n(P(1))", "unguarded recursion"),
        ("(define P(x) (a(y):~b(n):P(y)))\n(P(1))", "1:23: `n` is a free variable"),
        ("(a(x):STOP ||\n ~a(x):STOP)", "2:5: `x` is a free variable"),
        (
            "(define Server() (a:Srever))\n(Server)",
            "1:21: `Srever` is not defined; did you mean `Server`?",
        ),
        ("(define P(x) (a:P))\n(P(1))", "1:17: `P` takes 1 value, but gets 0"),
        ("(define P() (STOP))\n(define P() (STOP))\n(P)", "2:9: `P` is defined twice"),
        ("(a(x, x):STOP)", "1:7: `x` is bound twice"),
        ("(a(x):STOP ||\n ~a(1, 2):STOP)", "2:3: `a` carries 2 values here, but 1 on line 1"),
        ("((a(x):STOP)[b/a] || ~b:STOP)", "`b` carries 1 value here, but 0"),
        ("(a(1):STOP)", "1:4: expected a name, but found `1`; an input lists the variables"),
        ("(~a(1))", "1:7: expected `:`"),
        ("(display(x):STOP)", "1:2: `display` is an output"),
        ("(a:STOP ++ b:STOP || c:STOP)", "1:19: `++` and `||` stand side by side"),
        ("(a:STOP + b:STOP)", "1:9: expected `++`"),
        ("(a:STOP)\n(b:STOP)", "2:1: this is a second initial process"),
        ("(define P() (a:P)\n(P)", "2:1: expected `)`, but found `(`; the `(` is on line 1"),
        ("(~a(\"open):STOP)", "1:5: this string is never closed"),
        ("(~a(99999999999999999999):STOP)", "no integer of 64 bits"),
        (
            "(bind srw \"server:127.0.0.1:1\")\n(~srv:STOP)",
            "1:7: `srw` is no action of the model; did you mean `srv`?",
        ),
        ("(bind a \"x\") (bind a \"y\") (a:STOP)", "1:20: `a` is bound twice"),
        (
            &format!("(bind srv \"server:127.0.0.1:1\") {ECHO}"),
            "take the one that the program replaces out",
        ),
        (&"(".repeat(100_000), "nests deeper than 400"),
        (&format!("(~a({}1):STOP)", "1+".repeat(100_000)), "nests deeper than 400"),
        (&format!("(STOP{})", "[a/b]".repeat(100_000)), "nests deeper than 400"),
    ] {
        let error = load(text).err().expect(expected).to_string();
        assert!(error.starts_with("m.ccs:") && error.contains(expected), "{error}");
    }
}

#[test]
fn expressions_have_their_usual_values() {
    let model = Subject::of(
        r#"(~display(1 + 2 * 3, 7 - 2 - 1, -7 / 2, -7 % 2, -7 mod 2, 0x10, "a" < "b", 1 = "1", !1 = 2 & (FALSE | TRUE), "\"\\"):a:STOP)"#,
    );
    assert_eq!(
        model.violation(&model.check()),
        r#"deadlock: display(7)(4)(-3)(-1)(1)(16)(true)(false)(true)("\)"#
    );
}

#[test]
fn other_ways_to_write_and_save_a_model_change_nothing() {
    let counts = Subject::of(ECHO).counts();
    for text in [
        format!("\u{feff}{}", ECHO.replace('\n', "\r\n")),
        ECHO.replace('\n', "\r"),
        ECHO.replace("()", "").replace("STOP", "stop"),
        ECHO.replace('(', " ( ").replace(':', "\t: "),
        ECHO.replace(
            "(Server || Send(100,5) || Timer)",
            "(Server() || (Send(100,5) || (Timer))) ; the end",
        ),
    ] {
        assert_eq!(Subject::of(&text).counts(), counts, "{text}");
    }
    assert_eq!(Subject::of(&format!("({}STOP)", "tau:".repeat(10_000))).counts(), (10_001, 10_000));
}

#[test]
fn processes_can_be_started_by_a_count_and_for_ever() {
    let workers = "(define Start(n) (if (n = 0) (STOP) (tau:STOP || Start(n - 1)))) (Start(5))";
    assert_eq!(Subject::of(workers).counts().0, 32);
    let tasks = "(define P() (~go:(~done:STOP || P))) (define Q() (go:done:Q)) (P || Q)";
    assert!(Subject::of(tasks).counts().0 < 8);
    assert_eq!(Subject::of("(define P() ((tau:P) \\ {a})) (P)").counts(), (1, 1));
}

#[test]
fn a_drawing_has_each_definition_and_prefix() {
    let dot = String::from_utf8(load(ECHO).unwrap().export("dot").unwrap().bytes).unwrap();
    for part in ["Send(x, n)", "~srv_res(req)", "[t=0]", "Count(t-1)", "dashed"] {
        assert!(dot.contains(part), "{part} in {dot}");
    }
}

#[test]
fn damaged_models_never_panic() {
    let (mut rng, mut read) = (Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let mut text = Vec::from(rng.choice([ECHO, ABP, BUFFER]).unwrap());
        let [from, to] = [(); 2].map(|()| rng.usize(..text.len() - 8));
        let piece = text[from..from + rng.usize(..8)].to_vec();
        text.splice(to..to + rng.usize(..4), piece);
        if let Ok(model) = load(text) {
            model.export("dot").unwrap();
            read += 1;
        }
    }
    assert!(read > 300, "{read}");
}
