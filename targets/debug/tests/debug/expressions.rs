//! Random expressions must have the values that a C compiler gives them.

use fastrand::Rng;
use mutrig_target::{Outcome, Value};

use crate::bench::{Board, Build};

const TYPES: [&str; 11] = [
    "_Bool",
    "char",
    "int8_t",
    "uint8_t",
    "short",
    "uint16_t",
    "int",
    "unsigned",
    "long",
    "int64_t",
    "unsigned long long",
];
const OPERATORS: [&str; 14] =
    ["+", "-", "*", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"];
const LITERALS: [&str; 10] = [
    "0",
    "7",
    "255u",
    "017",
    "'a'",
    "0x7fffffff",
    "0x80000000",
    "2147483648",
    "3ul",
    "5000000000ll",
];
const PARTS: [&str; 9] = [
    "bits.a",
    "bits.b",
    "bits.c",
    "list[2]",
    "*pointer",
    "pointer[-1]",
    "(pointer - list)",
    "sizeof bits",
    "MINUS",
];

/// Brackets are often left out, to try the precedence. Nothing is undefined with `-fwrapv`.
fn expression(rng: &mut Rng, depth: u32) -> String {
    let choice = rng.u32(..if depth == 0 { 3 } else { 13 });
    let mut inner = || expression(rng, depth.saturating_sub(1));
    let [a, b, c] = if choice < 3 { Default::default() } else { [inner(), inner(), inner()] };
    match choice {
        0 => format!("v{}", rng.usize(..TYPES.len())),
        1 => rng.choice(LITERALS).unwrap().into(),
        2 => rng.choice(PARTS).unwrap().into(),
        3 => format!("{} {a}", rng.choice(["-", "~", "!", "+"]).unwrap()),
        4 => format!("({})({a})", rng.choice(TYPES).unwrap()),
        5 => format!("({a} ? {b} : {c})"),
        6 => format!("(({a}) {} (({b}) & 15))", rng.choice(["<<", ">>"]).unwrap()),
        7 => format!("(({a}) {} ((({b}) & 255) + 1))", rng.choice(["/", "%"]).unwrap()),
        8 => format!("(int)((short)({a}) * real {} 0.25)", rng.choice(["+", "<", "/"]).unwrap()),
        9 => format!("TWICE({a})"),
        _ => format!("{a} {} {b}", rng.choice(OPERATORS).unwrap()),
    }
}

#[test]
fn random_expressions_agree_with_the_compiler() {
    let builds = [(Board::Sim, "gcc"), (Board::Sim, "clang"), (Board::Host, "gcc")];
    for ((board, compiler), seed) in builds.into_iter().zip(0..) {
        let mut rng = Rng::with_seed(seed);
        let texts: Vec<_> = (0..400).map(|_| expression(&mut rng, 3)).collect();
        let mut source = "#include <stdint.h>
            #define TWICE(x) ((x) + (x))
            enum { MINUS = -2 } anchor; float real = 1.5f; short list[] = { 1, -2, 3 }, *pointer = list + 1;
            struct { int a : 3; unsigned b : 11; unsigned c : 32; } bits = { -2, 2000, 4000000000 };
            volatile uint64_t results[400]; volatile _Bool negative[400];\n"
            .to_string();
        source.extend(
            TYPES
                .iter()
                .zip(0..)
                .map(|(ty, index)| format!("{ty} v{index} = {}ull;\n", rng.u64(..))),
        );
        source += "void done(void) {}\nint main(void) {\n";
        source.extend(texts.iter().zip(0..).map(|(text, index)| {
            format!("results[{index}] = {text}; negative[{index}] = ({text}) < 0;\n")
        }));
        source += "for (;;) done(); }";
        let flags = if compiler == "gcc" { "-O0 -fwrapv -g3" } else { "-O0 -fwrapv -fdebug-macro" };
        let observe = texts.iter().zip(0..).map(|(text, index)| {
            format!("e{index} = \"{text}\"\nr{index} = 'results[{index}]'\nn{index} = 'negative[{index}]'\n")
        });
        let bind = format!(
            "input = 'done'\nactions.go.set = {{ anchor = 0 }}\n[observe]\n{}",
            observe.collect::<String>()
        );
        let firmware = Build(board, compiler, flags)
            .compile("random.c", &source.replace("for (;;) done", "anchor = 0; for (;;) done"));
        let Outcome::Settled(values) = firmware.start(&bind).observe("go").outcome else {
            panic!()
        };
        let number = |value: &Value| match value {
            Value::Int(value) | Value::Enumerator { value, .. } => *value,
            Value::Bool(value) => (*value).into(),
            other => panic!("{other:?}"),
        };
        for (text, values) in texts.iter().zip(values.chunks(3)) {
            let expected = number(&values[1]) - (number(&values[2]) << 64);
            assert_eq!(number(&values[0]), expected, "{text} by {compiler} on {board:?}");
        }
    }
}
