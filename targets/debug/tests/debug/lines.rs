//! Each execution of a line or a function is one arrival. Random programs keep count themselves.

use fastrand::Rng;
use mutrig_target::{Outcome, Value};

use crate::bench::{BUILDS, Board, Build, PLAIN};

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
        let head = "volatile unsigned input, sum, other; unsigned plain; __attribute__((used)) unsigned last;";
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
        program.lines.extend(["other = 0;", "last = x;", "}}"].map(String::from));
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

/// Tells whether the bindings were accepted.
fn check(build: Build, seed: u64) -> bool {
    let Build(board, compiler, level) = build;
    let Program { mut rng, lines, bound, .. } =
        Program::new(seed, compiler == "clang" && level != "-O0");
    let firmware = build.compile("random.c", &lines.join("\n"));
    let bind = |key| {
        let actions = bound
            .iter()
            .zip(1..)
            .map(|(place, number)| format!("actions.o{number}.{key} = '{place}'\n"));
        let bind = "input = 'random.c:/takes/'\nactions.go.set = { input = '$p', sum = 0 }\n";
        format!("{bind}observe = {{ sum = 'sum', last = 'last' }}\n{}", actions.collect::<String>())
    };
    if let Err(error) = firmware.rig(&firmware.bindings(&bind("at")).unwrap(), "") {
        assert!(compiler == "clang" && error.to_string().contains("cannot be counted"), "{error}");
        return false;
    }
    let (mut at, mut after) = (firmware.start(&bind("at")), firmware.start(&bind("after")));
    for _ in 0..if board == Board::Sim { 25 } else { 3 } {
        let value = rng.u32(..4096);
        let input = format!("go {value}");
        let observations = [at.observe(&input), after.observe(&input)];
        let [mut begun, mut ended] = observations
            .each_ref()
            .map(|it| it.outputs.iter().map(|event| event.binding as u32 + 1).collect::<Vec<_>>());
        let sum = begun.iter().fold(0u32, |sum, number| sum.wrapping_mul(31).wrapping_add(*number));
        let context = format!("`{input}` in program {seed} of {build:?}");
        assert_eq!(
            observations[0].outcome,
            Outcome::Settled(vec![Value::Int(sum.into()), Value::Int(value.into())]),
            "{context}"
        );
        // A function ends after the lines in it.
        begun.sort();
        ended.sort();
        assert_eq!(begun, ended, "{context}");
    }
    true
}

#[test]
fn random_programs_count_the_same_arrivals() {
    for build in BUILDS {
        let seeds = 0..if build.0 == Board::Sim { 4 } else { 1 };
        assert!(seeds.filter(|&seed| check(build, seed)).count() > 0, "{build:?} was refused");
    }
}

/// In each, GCC has moved markers past calls, branches or joins, shared code between copies, or
/// made a line conditional.
#[test]
fn misplaced_markers_count_the_same_arrivals() {
    let programs: [(_, _, &[u64]); 6] = [
        (Board::Sim, "-O2", &[6, 17, 60, 89, 113]),
        (Board::Sim, "-Os", &[17, 27, 79]),
        (Board::CortexM4, "-O2", &[2, 7, 19]),
        (Board::CortexM4, "-Os", &[3]),
        (Board::RiscV32, "-O2", &[2]),
        (Board::Host, "-O2", &[11]),
    ];
    for (board, level, seeds) in programs {
        assert!(seeds.iter().all(|&seed| check(Build(board, "gcc", level), seed)));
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
#[test]
fn an_input_is_written_before_its_line_reads_it() {
    let source = |kind| {
        format!(
            "
        {kind} int event, count, total, state;
        __attribute__((noinline)) void idle(void) {{ __asm__ volatile(\"\" ::: \"memory\"); }}
        int main(void) {{
            for (;;) {{
                idle();
                count = total * 3 + 1;
                switch (event) {{ /* takes */
                case 1: state += 1; break;
                case 2: state *= 5; break;
                }}
            }}
        }}"
        )
    };
    let bind = "input = 'poll.c:/takes/'\nactions.go.set = { event = '$p', total = '$p' }
        observe = { state = 'state', count = 'count' }";
    for build in BUILDS.into_iter().filter(|build| !build.2.contains("-flto")) {
        for kind in ["volatile", ""] {
            let firmware = build.compile("poll.c", &source(kind));
            if let Err(error) = firmware.rig(&firmware.bindings(bind).unwrap(), "") {
                assert!(kind.is_empty() && error.to_string().contains("before the lines above it"));
                continue;
            }
            let mut bench = firmware.start(bind);
            assert_eq!(
                [bench.step("go 1"), bench.step("go 2")],
                ["1 4", "5 7"],
                "{kind} {build:?}"
            );
        }
    }
}

#[test]
fn an_output_that_shares_the_inputs_address_follows_the_input() {
    let source = "volatile int event, state;
        __attribute__((noinline)) void poll(void)
        {
            int taken = event; /* takes */
            state = taken;
        }
        int main(void) { for (;;) poll(); }";
    let bind = "input = 'poll'\nactions.go.set = { event = 7 }
        actions.took = { at = 'poll.c:/takes/', args = { event = 'event' } }";
    let mut bench = PLAIN.compile("poll.c", source).start(bind);
    assert_eq!([bench.boot.clone(), bench.step("go")], ["", "!took(event=7)"]);
}

#[test]
fn a_loop_at_the_start_of_a_function_or_on_one_line_arrives_once() {
    let source = "volatile int input, busy, three = 3;
        __attribute__((noinline)) void flush(void) { do busy++; while (busy & 3); }
        __attribute__((noinline)) void fill(void) {
            for (int i = 0; i < three; i++) input = 0; /* fills */
        }
        int main(void) {
            for (;;) {
                if (input) /* takes */
                    flush(), flush(), fill();
            }
        }";
    let bind = "input = 'loop.c:/takes/'\nactions.go.set.input = 1\nactions.flush.at = 'flush'\n";
    for board in [Board::Sim, Board::RiscV32, Board::Host] {
        let firmware = Build(board, "gcc", "-O2").compile("loop.c", source);
        let mut bench = firmware.start(&format!("{bind}actions.fill.at = 'loop.c:/fills/'"));
        for _ in 0..2 {
            assert_eq!(bench.step("go"), "!flush !flush !fill", "{board:?}");
        }
    }
}

#[test]
fn an_inlined_output_that_begins_with_a_loop_is_refused() {
    let source = "volatile int input, busy;
        static void drain(void) {
            while (++busy & 3) {}
        }
        int main(void) {
            for (;;) {
                if (input) { /* takes */
                    busy = 0;
                    drain();
                }
            }
        }";
    let firmware = Build(Board::Sim, "gcc", "-O2").compile("loop.c", source);
    let refusal = firmware.refusal("input = 'loop.c:/takes/'\nactions.drain.at = 'drain'");
    assert!(refusal.contains("begins with a loop"), "{refusal}");
}
