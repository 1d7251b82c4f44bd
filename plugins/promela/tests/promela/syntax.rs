use std::fs;

use mutrig_input::{Snippet, Source};
use mutrig_promela::syntax::{Program, Statement, StatementKind, descendants};

fn parse(text: &str) -> mutrig_input::Result<Program> {
    Program::parse(Source::new("m.pml", text))
}

fn simple(program: &Program) -> impl Iterator<Item = &Statement> {
    program.processes().flat_map(|it| descendants(&it.body)).filter(|it| it.bodies().is_empty())
}

fn shown(program: &Program) -> String {
    Vec::from_iter(simple(program).map(Statement::to_string)).join("; ")
}

#[track_caller]
fn reads_as(text: &str, statements: &str) {
    assert_eq!(shown(&parse(text).unwrap()), statements);
}

#[track_caller]
fn is_refused(text: &str, message: &str) {
    let error = parse(text).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn a_line_break_ends_a_statement_where_spin_says_so() {
    reads_as(
        "init { x = a\n -b\n c!1\n (y)\n c?d\n (e)\n f\n !g }",
        "x = a; -b; c!1; y; c?d; e; f; !g",
    );
    reads_as(
        "init { x = (a\n - b) +\n c; c!m(1, 2); c?m(a, -1) }",
        "x = a - b + c; c!m,1,2; c?m,a,-1",
    );
    reads_as(
        "init { x = a /* \n */ -b; atomic { c } d; if :: else e fi }",
        "x = a; -b; c; d; else; e",
    );
    is_refused("init { x = 1 y = 2 }", "m.pml:1:14: expected `;` or `->`, found `y`");
}

#[test]
fn reads_every_channel_operation_and_remote_reference() {
    let all = "c!!a; c??a,eval(b); c?<a>; c??<1>; c?[a] && nfull(c) || c??[_]; P[1]@l; P:x[2] > 1";
    reads_as(&format!("proctype P() {{ {all} }}"), all);
    reads_as("init { x = (a -> b : c); l: }", "x = (a -> b : c); skip");
}

#[test]
fn formulas_group_as_in_spin_and_see_the_macros() {
    let mut program = parse("#define ok (x > 1)\nactive proctype P() { l: skip }").unwrap();
    let mut read = |text| program.formula(&Snippet::new("--ltl", text)).map(|it| it.to_string());
    assert_eq!(read("always ok implies eventually P@l").unwrap(), "[] (x > 1) -> <> P@l");
    assert_eq!(read("[] a == 1 U b /\\ c").unwrap(), "[] (a == 1) U b && c");
    assert_eq!(read("a b").unwrap_err().to_string(), "--ltl:1:3: expected an operator, found `b`");
}

#[test]
fn macros_expand_as_in_c() {
    let cases = [
        ("#define f(a) a * g\n#define g(a) f(a)", "f(2)(9)", "2 * 9 * g"),
        ("#define x x + 1\n#define id(a) a", "id(id(x))", "x + 1"),
        (
            "#define cat(a, b) a ## b\n#define ab 7\n#define a 1",
            "cat(a, b) + cat(, c) + cat(d,)",
            "7 + c + d",
        ),
        ("#define say(e) printf(#e, e)", "say(a  +  1)", "printf(\"a + 1\", a + 1)"),
        (
            "#define say(f, ...) printf(f, ## __VA_ARGS__)",
            "say(\"a\"); say(\"b\", 1, 2)",
            "printf(\"a\"); printf(\"b\", 1, 2)",
        ),
        ("#define two a; \\\r\n b // c\n#define f (1)", "two; f; __LINE__", "a; b; skip; 4"),
        ("#define f(a) a\n#define N 2", "f(\n#if N > 1\nyes\n#else\nno\n#endif\n)", "yes"),
        ("#define N 1\n#undef N", "N", "N"),
    ];
    for (macros, body, statements) in cases {
        reads_as(&format!("{macros}\ninit {{ {body} }}"), statements);
    }
}

#[test]
fn conditions_are_evaluated_as_in_c() {
    let holds = [
        "defined A && !defined(B)",
        "0x10 == 020 && 'a' == 97L",
        "B ? 1 / B : A",
        "A || 1 / 0",
        "-1 < 0",
    ];
    for condition in holds {
        let branches = format!(
            "#if 0\ndon't\n#if 1\n#else\n#endif\n#elif {condition}\nyes\n#else\nno\n#endif"
        );
        reads_as(&format!("#define A 2\ninit {{\n{branches}\n}}"), "yes");
    }
    is_refused("#if 1 / 0\n#endif", "m.pml:1:2: the condition");
    is_refused("#ifdef A", "no `#endif`");
    is_refused("#if 1\n#else\n#else\n#endif", "m.pml:3:1: this `#else` has no `#if`");
    is_refused("#ifndef N\n#error choose N\n#endif", "#error choose N");
}

#[test]
fn an_inline_takes_its_arguments_word_for_word() {
    let inlines = "inline twice(v) { return v * 2 }\ninline set(v, e) { v = twice(e) }";
    reads_as(&format!("{inlines} init {{ set(a[1].b, c + 1) }}"), "a[1].b = c + 1 * 2");
    is_refused("inline f() { g() } inline g() { f() } init { f() }", "the inline `f` calls itself");
    is_refused("inline take() { skip } init { tkae() }", "did you mean `take`?");
}

#[test]
fn spans_stay_in_the_text_that_the_user_wrote() {
    let text =
        "#define BUMP(v) t = v; v = t + 1\ninline put(e) { c ! e }\ninit { BUMP(n); put(n + 1) }";
    let program = parse(text).unwrap();
    let place = |it: &Statement| (program.files.text(it.span), it.span.opens, it.span.closes);
    let expected = [("BUMP(n)", true, false), ("BUMP(n)", false, true), ("c ! e", true, true)];
    assert_eq!(Vec::from_iter(simple(&program).map(place)), expected);
}

#[test]
fn only_a_small_plain_select_is_listed() {
    let selects = "select(a: 1..3); select(a: 0..33); select(a_b: 1..3); select(a: 1..n); f()";
    let program = parse(&format!("inline f() {{ select(a: 1..3) }} init {{ {selects} }}")).unwrap();
    let listed =
        simple(&program).map(|it| matches!(it.kind, StatementKind::Select { listed: true, .. }));
    assert_eq!(Vec::from_iter(listed), [true, false, false, false, false]);
}

#[test]
fn includes_are_found_beside_the_file_that_names_them() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    fs::create_dir(path("lib")).unwrap();
    fs::write(path("m.pml"), "\u{feff}#include \"lib/a.h\"\r\ninit { x = N }\r\n").unwrap();
    fs::write(path("lib/a.h"), "#include \"b.h\"").unwrap();
    fs::write(path("lib/b.h"), b"#define N 3 // caf\xe9").unwrap();
    let program = Program::read(&path("m.pml")).unwrap();
    assert_eq!(shown(&program), "x = 3");
    reads_as(&program.joined.unwrap(), "x = 3");

    fs::write(path("lib/b.h"), "#include \"a.h\"").unwrap();
    assert!(Program::read(&path("m.pml")).unwrap_err().message.contains("nested more than"));
    fs::remove_file(path("lib/b.h")).unwrap();
    assert!(Program::read(&path("m.pml")).unwrap_err().at.file.ends_with("a.h"));
}

#[test]
fn embedded_c_is_refused_by_name() {
    is_refused("c_decl { int x; }", "embedded C (`c_decl`)");
    is_refused("init { c_code { x++; } }", "embedded C (`c_code`)");
    is_refused("init { assert(c_expr { x }) }", "embedded C (`c_expr`)");
}

#[test]
fn what_grows_without_bound_is_refused() {
    let doubling =
        |line: fn(u32, u32) -> String| String::from_iter((1..60).map(|n| line(n, n - 1)));
    let macros = doubling(|n, less| format!("#define m{n} m{less} m{less}\n"));
    is_refused(&format!("#define m0\n{macros} m59"), "expands to over");
    let inlines = doubling(|n, less| format!("inline f{n}(x) {{ f{less}(x + x) }}\n"));
    is_refused(&format!("inline f0(x) {{ x }} {inlines} init {{ f59(1) }}"), "expands to over");
    for open in ["(", "{", "!", "a[", "if :: ", "f("] {
        let (deep, closed) = (open.repeat(3000), ")".repeat(3000));
        is_refused(&format!("#define f(x) x\ninit {{ {deep} 1 {closed} }}"), "nested more than");
    }
    is_refused(&format!("init {{ 1{} }}", " + 1".repeat(100_000)), "operators");
}

#[test]
fn no_damage_to_a_model_causes_a_panic() {
    let text = "#define F(a, ...) a ## 1 #a\n#if defined(F) ? 'é' : 1\n#endif\ntypedef T { unsigned u : 3 }\n\
        mtype:m = { a, b }; chan c = [1] of { T, mtype:m }\ninline f(x) { return x /* é */ }\n\
        active [2] proctype P(byte p) priority 2 provided (p) { l: do :: c?<a(p)> unless { p = f('\\n') }\n\
        :: for (p in c) { printf(\"\\\"é\") } od } ltl { [] (P[0]@l -> X P:p) }";
    let text = text.replace("'é'", "2");
    parse(&text).unwrap();
    let characters = Vec::from_iter(text.chars());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut damaged = characters.clone();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..damaged.len()), *random.choice(&characters).unwrap());
            damaged.splice(
                at..random.usize(at..damaged.len().min(at + 4)),
                random.bool().then_some(other),
            );
        }
        damaged.truncate(random.usize(..damaged.len() * 3));
        if let Err(error) = parse(&String::from_iter(damaged)) {
            assert!(error.at.line > 0, "{error}");
        }
    }
}
