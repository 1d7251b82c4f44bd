//! Each execution of a line or a function is one arrival. Random programs keep count themselves.

use fastrand::Rng;
use mutrig_target::{Outcome, Value};

use crate::bench::{BUILDS, Board, Build};

const HELPERS: usize = 3;

/// Each line that is bound appends its number to a checksum, which so records order and count.
struct Program {
    rng: Rng,
    only_calls: bool,
    lines: Vec<String>,
    /// The location of each output.
    bound: Vec<String>,
}

impl Program {
    fn new(seed: u64, only_calls: bool) -> Self {
        let head = "volatile unsigned input, sum, other; unsigned plain;";
        let mut program =
            Self { rng: Rng::with_seed(seed), only_calls, lines: vec![head.into()], bound: vec![] };
        for helper in 0..HELPERS {
            let inline =
                ["inline __attribute__((always_inline))", "__attribute__((noinline))", ""][helper];
            program
                .lines
                .extend([format!("static {inline} void helper{helper}(unsigned x)"), "{".into()]);
            program.count(Some(format!("helper{helper}")));
            program.block(1, helper);
            program.lines.push("}".into());
        }
        program.lines.extend(
            ["int main(void) {", "for (;;) {", "unsigned x = input; /* takes */"].map(String::from),
        );
        program.lines.extend((0..HELPERS).map(|helper| format!("helper{helper}(x >> {helper});")));
        program.block(2, HELPERS);
        program.lines.extend(["other = 0;", "}}"].map(String::from));
        program
    }

    fn count(&mut self, function: Option<String>) {
        let number = self.bound.len() + 1;
        let statement = format!("sum = sum * 31 + {number};");
        self.lines[0] +=
            &format!(" __attribute__((noinline)) void count{number}(void) {{ {statement} }}");
        self.lines.push(if self.only_calls || self.rng.bool() {
            format!("count{number}();")
        } else {
            statement
        });
        self.bound.push(function.unwrap_or(format!("random.c:{}", self.lines.len())));
    }

    fn block(&mut self, depth: u32, helpers: usize) {
        for _ in 0..self.rng.usize(1..4) {
            let shift = self.rng.u32(..8);
            let parts = match self.rng.u32(..if depth == 0 { 3 } else { 8 }) {
                0 => {
                    self.count(None);
                    continue;
                }
                1 if helpers > 0 => {
                    vec![format!("helper{}(x + {shift});", self.rng.usize(..helpers))]
                }
                1 | 2 => vec![format!("plain += x; other = {shift};")],
                3 => vec![format!("if (x >> {shift} & 1) {{"), "}".into()],
                4 => vec![format!("if (x >> {shift} & 3) {{"), "} else {".into(), "}".into()],
                5 => vec![
                    format!("for (unsigned i = 0; i < (x >> {shift} & 3); i++) {{"),
                    "}".into(),
                ],
                6 => vec!["for (int i = 0; i < 2; i++) {".into(), "}".into()],
                _ => {
                    let cases = (1..5).map(|case| format!("break; case {case}:;"));
                    [format!("switch (x >> {shift} & 7) {{ case 0:;")]
                        .into_iter()
                        .chain(cases)
                        .chain(["}".into()])
                        .collect()
                }
            };
            for (position, part) in parts.into_iter().enumerate() {
                if position > 0 {
                    self.block(depth - 1, helpers);
                }
                self.lines.push(part);
            }
        }
    }
}

/// What makes the debug information exact, as the docs advise.
const GCC: &str = "-fno-schedule-insns -fno-schedule-insns2";
const CLANG: &str = "-fno-unroll-loops -mllvm -enable-tail-merge=0 -mllvm -simplifycfg-sink-common=0 \
                     -mllvm -simplifycfg-hoist-common=0";

fn check(Build(board, compiler, level): Build, seed: u64) {
    let flags = format!("{level} {}", if compiler == "gcc" { GCC } else { CLANG });
    let build = Build(board, compiler, flags.leak());
    let Program { mut rng, lines, bound, .. } =
        Program::new(seed, compiler == "clang" && level != "-O0");
    let firmware = build.compile("random.c", &lines.join("\n"));
    let start = |key| {
        let actions = bound
            .iter()
            .zip(1..)
            .map(|(place, number)| format!("actions.o{number}.{key} = '{place}'\n"));
        let bind = "input = 'random.c:/takes/'\nactions.go.set = { input = '$p', sum = 0 }\nobserve.sum = 'sum'\n";
        firmware.start(&(bind.to_string() + &actions.collect::<String>()))
    };
    let (mut at, mut after) = (start("at"), start("after"));
    for _ in 0..if board == Board::Sim { 40 } else { 3 } {
        let input = format!("go {}", rng.u32(..4096));
        let observations = [at.observe(&input), after.observe(&input)];
        let [mut begun, mut ended] = observations
            .each_ref()
            .map(|it| it.outputs.iter().map(|event| event.binding as u32 + 1).collect::<Vec<_>>());
        let sum = begun.iter().fold(0u32, |sum, number| sum.wrapping_mul(31).wrapping_add(*number));
        let context = format!("`{input}` in program {seed} of {build:?}");
        assert_eq!(
            observations[0].outcome,
            Outcome::Settled(vec![Value::Int(sum.into())]),
            "{context}"
        );
        // A function ends after the lines in it.
        begun.sort();
        ended.sort();
        assert_eq!(begun, ended, "{context}");
    }
}

#[test]
fn random_programs_count_the_same_arrivals() {
    for build in BUILDS.into_iter().filter(|build| (build.1, build.2) != ("clang", "-O2")) {
        for seed in 0..if build.0 == Board::Sim { 6 } else { 1 } {
            check(build, seed);
        }
    }
}

#[test]
fn each_call_of_an_unrolled_loop_arrives() {
    let source = "volatile int input; __attribute__((noinline)) void beep(void) { input = 0; }
        int main(void) {
            for (;;) {
                if (input) /* takes */
                    for (int i = 0; i < 3; i++)
                        beep(); /* beeps */
            }
        }";
    let bind =
        "input = 'loop.c:/takes/'\nactions = { go.set.input = 1, beep.at = 'loop.c:/beeps/' }";
    for compiler in ["gcc", "clang"] {
        let mut bench = Build(Board::Sim, compiler, "-O3").compile("loop.c", source).start(bind);
        assert_eq!(bench.step("go"), "!beep !beep !beep", "{compiler}");
    }
}
