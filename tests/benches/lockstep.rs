//! The steps that lockstep executes with snapshots and with re-execution, on the pool example.
//!
//! `cargo bench -p mutrig-tests --bench lockstep` prints a Markdown table.

use std::time::Instant;

use mutrig_tests::{Project, binary};

const QEMU: &str = "[target]\nkind = 'qemu'\nmachine = 'mps2-an385'\nelf = 'pool.elf'";

fn main() {
    binary();
    println!("| Target | Going back by | Steps | Replayed | Resets | Restores | Seconds |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for kind in ["process", "sim", "qemu"] {
        let is_process = kind == "process";
        let project =
            Project::example("pool", &[if is_process { "BOARD=host" } else { "BOARD=cortex-m" }]);
        if kind == "qemu" {
            project.on(QEMU);
        }
        let file = if is_process { "pool.ccs" } else { "campaign.toml" };
        let ways = [("re-execution", &["--no-snapshots"][..]), ("snapshots", &[])];
        for (way, option) in &ways[..if is_process { 1 } else { 2 }] {
            let start = Instant::now();
            let check = project
                .mutrig(&[&["check", file, "--ltl", "[] !clash", "--json"], *option].concat());
            let (seconds, report) = (start.elapsed().as_secs_f64(), check.exits(0).json());
            let counts = ["steps", "replayed", "resets", "restores"]
                .map(|it| report["lockstep"][it].to_string());
            println!("| `{kind}` | {way} | {} | {seconds:.3} |", counts.join(" | "));
        }
    }
}
