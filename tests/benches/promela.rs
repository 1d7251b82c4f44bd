//! Times `mutrig check --full` beside SPIN's verifier, on SPIN's own examples.
//!
//! ```text
//! cargo bench -p mutrig-tests --bench promela [-- PART_OF_A_NAME]
//! ```

mod cost;

use std::path::Path;
use std::process::Command;

use cost::{Cost, measure};
use serde_json::Value;

const EXAMPLES: &str = "/usr/share/doc/spin/examples/Examples";
/// Each with an edit that makes it large enough, if it needs one.
const MODELS: [(&str, &str, &str); 3] = [
    ("cambridge.pml", "", ""),
    ("LTL/leader.pml", "", ""),
    ("LTL/petersonN.pml", "#define N\t5", "#define N\t4"),
];
/// Each figure is the best of this many.
const RUNS: usize = 2;

fn main() {
    let filters = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with("--")));
    println!(
        "| Model | States | mutrig | Memory | 2 threads | Memory | pan -O2 | Memory | Speed | Size |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (name, old, new) in
        MODELS.into_iter().filter(|it| filters.iter().all(|part| it.0.contains(part)))
    {
        let folder = tempfile::tempdir().unwrap();
        let text = std::fs::read_to_string(Path::new(EXAMPLES).join(name)).unwrap();
        std::fs::write(folder.path().join("m.pml"), text.replace(old, new)).unwrap();
        let [(one, states), (two, _)] = [1, 2].map(|threads| mutrig(folder.path(), threads));
        let pan = pan(folder.path(), states);
        let (speed, size) =
            (pan.time.div_duration_f64(one.time), one.peak_bytes as f64 / pan.peak_bytes as f64);
        println!("| {name} | {states} | {one} | {two} | {pan} | {speed:.1} | {size:.2} |");
    }
}

/// The time includes reading and compiling the model.
fn mutrig(folder: &Path, threads: usize) -> (Cost, u64) {
    let run = |_| {
        let mut command = Command::new(mutrig_tests::binary());
        command.args(["check", "m.pml", "--full", "--json", "--threads", &threads.to_string()]);
        let (cost, output) = measure(command.current_dir(folder));
        let report: Value = serde_json::from_str(&output).expect("mutrig prints a report");
        assert_eq!(report["complete"], true);
        (cost, report["states"].as_u64().unwrap())
    };
    (0..RUNS).map(run).min().unwrap()
}

/// The time leaves out making and compiling the verifier, whose table and stack are made to fit.
fn pan(folder: &Path, states: u64) -> Cost {
    let run = |line: &str| {
        measure(Command::new("sh").args(["-c", &format!("exec {line}")]).current_dir(folder))
    };
    let search = |depth: u64| run(&format!("./pan -n -c0 -w{} -m{depth}", states.ilog2() + 1));
    run("spin -o1 -o2 -o3 -a m.pml");
    run("gcc -O2 -w -DSAFETY -DNOREDUCE -DNOCLAIM -o pan pan.c");
    let (_, output) = search(states);
    let stored = output.lines().find_map(|line| line.trim().strip_suffix(" states, stored"));
    assert_eq!(stored.and_then(|it| it.parse().ok()), Some(states), "{output}");
    let depth = output.split("depth reached ").nth(1).and_then(|rest| rest.split(',').next());
    let depth: u64 = depth.and_then(|it| it.parse().ok()).expect("pan gives its depth");
    (0..RUNS).map(|_| search(depth + 10).0).min().unwrap()
}
