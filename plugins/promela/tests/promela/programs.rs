//! Random programs with small state spaces, which mix all that the reduction must respect.

use fastrand::Rng;

pub struct Writer {
    rng: Rng,
    asserts: bool,
    /// How often a variable is a local, in tenths.
    privacy: u32,
    capacities: [u32; 3],
    process: usize,
    labels: u32,
}

#[derive(Clone, Copy, Default)]
struct Context {
    depth: u32,
    atomic: bool,
    in_loop: bool,
}

/// With no `asserts`, the program has a formula instead.
pub fn program(seed: u64, asserts: bool) -> String {
    let mut rng = Rng::with_seed(seed);
    let (privacy, capacities) = (rng.u32(2..10), [rng.u32(0..2), rng.u32(0..3), rng.u32(1..3)]);
    Writer { rng, asserts, privacy, capacities, process: 0, labels: 0 }.program()
}

impl Writer {
    fn program(&mut self) -> String {
        let [c0, c1, c2] = self.capacities;
        let mut text = format!(
            "byte x, y, a[2];\nchan c0 = [{c0}] of {{ byte }};\nchan c1 = [{c1}] of {{ byte }};\n\
             chan c2 = [{c2}] of {{ byte }};\n"
        );
        let (count, started) = (self.rng.usize(2..4), self.chance(4));
        for process in 0..count {
            (self.process, self.labels) = (process, 0);
            let active = if started && process > 0 { "" } else { "active " };
            let provided = if self.chance(12) { "provided (x != 2) " } else { "" };
            let runs = (1..count).filter(|_| started && process == 0);
            let runs: String = runs.map(|other| format!("run P{other}(); ")).collect();
            let body = match self.rng.u32(..4) {
                0 => format!(
                    "end: do {} od",
                    self.options(Context { depth: 1, in_loop: true, atomic: false })
                ),
                1 => format!("{}; goto top", self.sequence(Context::default())),
                _ => self.sequence(Context::default()),
            };
            text += &format!(
                "{active}proctype P{process}() {provided}{{\n  byte l, m;\n  {runs}l = 1;\ntop: m = 0;\n  {body}\n}}\n"
            );
        }
        if !self.asserts {
            text += &format!("ltl f {{ {} }}\n", self.formula(2));
        }
        text
    }

    fn chance(&mut self, one_in: u32) -> bool {
        self.rng.u32(..one_in) == 0
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn variable(&mut self) -> &'static str {
        match self.rng.u32(..10) < self.privacy {
            true => self.pick(&["l", "m"]),
            false => self.pick(&["x", "x", "y", "a[l % 2]"]),
        }
    }

    fn value(&mut self) -> String {
        match self.rng.u32(..3) {
            0 => self.rng.u32(..3).to_string(),
            1 => self.variable().into(),
            _ => format!("({} + 1) % 3", self.variable()),
        }
    }

    fn condition(&mut self) -> String {
        format!(
            "{} {} {}",
            self.variable(),
            self.pick(&["==", "!=", "!=", "<="]),
            self.rng.u32(..3)
        )
    }

    fn assignment(&mut self) -> String {
        format!("{} = {}", self.variable(), self.value())
    }

    /// Mostly a process sends on its own channel and receives on the next, so that sides have owners.
    fn message(&mut self) -> String {
        let sends = self.chance(2);
        let channel = if self.chance(5) {
            self.rng.usize(..3)
        } else {
            (self.process + usize::from(!sends)) % 3
        };
        let buffered = self.capacities[channel] > 0;
        match (sends, self.rng.u32(..12)) {
            (true, 0) if buffered => format!("c{channel}!!{}", self.value()),
            (true, _) => format!("c{channel}!{}", self.value()),
            (false, 0) if buffered => format!("c{channel}??{}", self.rng.u32(..3)),
            (false, 1) if buffered => format!("c{channel}?<{}>", self.variable()),
            (false, 2) if buffered => format!("c{channel}?[{}]", self.rng.u32(..3)),
            (false, 3) => {
                format!("{}(c{channel})", self.pick(&["empty", "nempty", "full", "nfull"]))
            }
            (false, 4) => format!("c{channel}?eval({})", self.variable()),
            (false, 5) => format!("c{channel}?{}", self.rng.u32(..3)),
            (false, _) => format!("c{channel}?{}", self.variable()),
        }
    }

    fn simple(&mut self) -> String {
        match self.rng.u32(..16) {
            0..5 => self.assignment(),
            5..11 => self.message(),
            11 | 12 => self.condition(),
            13 if self.asserts => format!("assert({} || {})", self.condition(), self.condition()),
            // SPIN counts a claim among the processes.
            14 if !self.asserts => {
                self.pick(&["timeout", "timeout", "x < 3", "printf(\"%d\", l)"]).into()
            }
            14 => self.pick(&["timeout", "timeout", "_nr_pr < 3", "printf(\"%d\", l)"]).into(),
            _ => "skip".into(),
        }
    }

    fn sequence(&mut self, context: Context) -> String {
        let mut statements = vec![self.statement(context)];
        for _ in 0..self.rng.u32(..4 - context.depth.min(2)) {
            self.labels += 1;
            let label =
                if self.chance(6) { format!("end{}: ", self.labels) } else { String::new() };
            statements.push(label + &self.statement(context));
        }
        match self.rng.u32(..10) {
            0..3 if context.in_loop => statements.push("break".into()),
            3 if context.depth > 0 => statements.push("goto top".into()),
            _ => {}
        }
        statements.join("; ")
    }

    fn options(&mut self, context: Context) -> String {
        let mut options: Vec<_> = (0..self.rng.u32(1..4)).map(|_| self.sequence(context)).collect();
        if self.chance(4) {
            let at = self.rng.usize(..=options.len());
            options.insert(at, format!("else -> {}", self.sequence(context)));
        }
        options.iter().map(|option| format!("\n  :: {option} ")).collect()
    }

    fn statement(&mut self, context: Context) -> String {
        let inner = Context { depth: context.depth + 1, ..context };
        match self.rng.u32(..10 + 8 * context.depth.pow(2)) {
            _ if context.depth > 2 => self.simple(),
            0 => format!("if {} fi", self.options(inner)),
            1 if !context.atomic => {
                format!("do {} od", self.options(Context { in_loop: true, ..inner }))
            }
            1 => format!(
                "do :: m < 2 -> m++; {} :: m >= 2 -> break od",
                self.pick(&["x = m", "c2!m", "l = m"])
            ),
            2 | 3 => format!("atomic {{ {} }}", self.sequence(Context { atomic: true, ..inner })),
            4 => {
                let guard = if self.chance(2) { self.condition() } else { self.message() };
                let escape = format!("{guard}; {}", self.sequence(inner));
                format!("{{ {{ {} }} unless {{ {escape} }} }}", self.sequence(inner))
            }
            5 => match self.rng.u32(..4) {
                0 => format!("d_step {{ {}; {} }}", self.condition(), self.assignment()),
                1 => format!(
                    "d_step {{ if :: {} -> {} :: {} :: else fi; {} }}",
                    self.condition(),
                    self.assignment(),
                    self.condition(),
                    self.assignment()
                ),
                2 => format!("{{ select({} : 0 .. 2) }}", self.pick(&["l", "x"])),
                _ => format!(
                    "{{ for (m : 0 .. 1) {{ {} }} }}",
                    self.pick(&["y = m", "c1!m", "c0?l"])
                ),
            },
            _ => self.simple(),
        }
    }

    fn formula(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self
                .pick(&["(x == 0)", "(x != 1)", "(y < 2)", "(P0@top)", "(len(c2) == 0)"])
                .into();
        }
        let (left, right) = (self.formula(depth - 1), self.formula(depth - 1));
        match self.pick(&["[]", "[]", "<>", "<>", "U", "W", "V", "->", "&&"]) {
            op @ ("[]" | "<>") => format!("({op} {left})"),
            op => format!("({left} {op} {right})"),
        }
    }
}
