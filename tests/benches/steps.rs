//! `mutrig run --suite` on QEMU, against a tuned GDB script that runs each test from a reset.
//!
//! `cargo bench -p mutrig-tests --bench steps` prints a Markdown table.

use std::fs;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::{Duration, Instant};

use mutrig_tests::{Lift, Output, Project, Running, binary, repository};
use serde_json::Value;

const ROUNDS: usize = 3;
const LONG_TEST: usize = 3000;
const MACHINE: &str = "mps2-an385";

/// An example with its `suite.json`.
struct Workload {
    project: Project,
    example: &'static str,
    /// The variables that hold all that its campaign observes.
    observed: &'static str,
}

fn main() {
    binary();
    let lift = || Workload::new("lift", "lift relays");
    let pump = || Workload::new("pump", "pump");
    println!(
        "| Suite | Tests | Steps | GDB script | mutrig, 1 thread | Ratio | mutrig | Steps run | Ratio | On `sim` |\n\
         |---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
    );
    lift().generated(&[]).row("The lift's campaign");
    lift().generated(&["-k", "5"]).row("The lift's, with `-k 5`");
    pump().generated(&[]).row("The pump's campaign");
    pump().generated(&["--criterion", "states"]).row("The pump's, for `states`");
    let (long, mut random) = (lift(), fastrand::Rng::with_seed(0));
    let inputs = (0..LONG_TEST).filter_map(|_| random.choice(Lift::INPUTS));
    long.project.suite(&[Vec::from_iter(inputs).join(" ")]);
    long.row("One random test of the lift");
    println!(
        "\nEach time is the median of {ROUNDS} runs, from the start of the programs to their end. \
         In each step both sides write the input, watch the outputs and read the state. The script \
         only stores the bytes that it reads, its reset leaves the RAM as it is, and its QEMU does \
         not count instructions. mutrig also judges each step against the model, and keeps QEMU's \
         time repeatable. `sim` is another emulator, which runs inside mutrig."
    );
}

impl Workload {
    fn new(example: &'static str, observed: &'static str) -> Self {
        Self { project: Project::example(example, &[]), example, observed }
    }

    fn generated(self, options: &[&str]) -> Self {
        let generate = ["generate", "campaign.toml", "--out", "suite.json"];
        self.project.mutrig(&[&generate, options].concat()).exits(0);
        self
    }

    fn row(&self, title: &str) {
        let suite = fs::read(self.project.path().join("suite.json")).expect("the suite");
        let suite: Value = serde_json::from_slice(&suite).expect("a suite is JSON");
        let list = |value: &Value| value.as_array().cloned().expect("a list");
        let tests = list(&suite["tests"]);
        let steps = tests.iter().map(|test| list(&test["steps"]).len()).sum();

        let qemu = format!("kind = 'qemu'\nmachine = '{MACHINE}'");
        let sides: [&dyn Fn() -> Output; 4] = [
            &|| self.script(steps),
            &|| self.mutrig(&qemu, &["--threads", "1"]),
            &|| self.mutrig(&qemu, &[]),
            &|| self.mutrig("kind = 'sim'", &[]),
        ];
        // The sides take turns, so that a change in the machine's load hits them alike.
        let rounds = [(); ROUNDS].map(|()| sides.map(seconds));
        let [script, alone, mutrig, sim] = [0, 1, 2, 3].map(|side| {
            let mut times = rounds.map(|round| round[side]);
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        println!(
            "| {title} | {} | {steps} | {script:.2} s | {alone:.2} s | {:.1} | {mutrig:.2} s | {} | {:.1} | {sim:.3} s |",
            tests.len(),
            script / alone,
            self.mutrig(&qemu, &["--json"]).json()["steps"],
            script / mutrig,
        );
    }

    fn mutrig(&self, target: &str, options: &[&str]) -> Output {
        self.project.on(&format!("[target]\nelf = '{}.elf'\n{target}\n", self.example));
        let run = ["run", "campaign.toml", "--suite", "suite.json"];
        self.project.mutrig(&[&run, options].concat()).exits(0)
    }

    fn script(&self, steps: usize) -> Output {
        let (folder, elf) = (self.project.path(), format!("{}.elf", self.example));
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args(["-nodefaults", "-display", "none", "-machine", MACHINE, "-kernel", &elf]);
        qemu.args(["-S", "-gdb", "unix:stub,server=on,wait=off"]).current_dir(folder);
        let (_qemu, start) = (Running::start(qemu), Instant::now());
        while UnixStream::connect(folder.join("stub")).is_err() {
            assert!(start.elapsed().as_secs() < 10, "QEMU does not listen");
            std::thread::sleep(Duration::from_millis(1));
        }

        let mut gdb = Command::new("gdb-multiarch");
        gdb.args(["-nx", "-batch", &elf, "-x"]).arg(repository("tests/benches/steps.py"));
        gdb.env("OBSERVED", self.observed).current_dir(folder);
        let output = Output::from(gdb.output().expect("gdb-multiarch is installed"));
        output.says(&format!("steps: {steps} outputs: True"))
    }
}

fn seconds(run: &dyn Fn() -> Output) -> f64 {
    let start = Instant::now();
    run();
    start.elapsed().as_secs_f64()
}
