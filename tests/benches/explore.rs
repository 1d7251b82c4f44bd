//! Times `mutrig check --full` beside SPIN, on nets of the folder that `MUTRIG_CORPUS` names.
//!
//! ```text
//! cargo bench -p mutrig-tests --bench explore [-- [--large] [PART_OF_A_NAME]]
//! ```
//!
//! `--large` also checks the counts of the nets that are too large for the tests.

mod cost;
mod spin;

use std::path::{Path, PathBuf};
use std::process::Command;

use cost::{Cost, measure};
use serde_json::Value;
use spin::Verifier;

/// Each with the bits that a place needs. SPIN is told them, and mutrig is not.
const COMPARED: [(&str, u32); 4] = [
    ("SharedMemory-PT-000010", 1),
    ("Kanban-PT-00005", 3),
    ("Peterson-PT-3", 1),
    ("MAPK-PT-00008", 4),
];
const LARGE_STATES: u64 = 7_000_000;
/// Each figure is the best of this many.
const RUNS: usize = 3;

const PAN_FLAGS: &str = "-O2 -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DSFH";
/// SPIN's searches, each with its threads and its flags.
const SEARCHES: [(&str, usize, &str); 3] = [
    ("depth-first", 1, "-DNOCOMP"),
    ("breadth-first", 1, "-DNOCOMP -DBFS"),
    ("parallel, hash-compact", 2, "-DBFS_PAR -DMEMLIM=4096"),
];

/// A row of `EXPECTED.tsv`.
struct Known {
    name: String,
    path: PathBuf,
    states: u64,
    edges: u64,
    shortest_deadlock: Option<usize>,
}

fn main() {
    let (options, filters): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with("--"));
    let mut nets = known_nets();
    nets.retain(|net| filters.iter().all(|filter| net.name.contains(filter)));

    println!(
        "| Net | States | Threads | mutrig | Memory | SPIN | Memory | SPIN's search | Ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|---|--:|");
    for net in &nets {
        if let Some(&(_, bits)) = COMPARED.iter().find(|it| it.0 == net.name) {
            compare(net, bits);
        }
    }
    if options.iter().any(|it| it == "--large") {
        println!("\n| Net | States | Edges | mutrig, 2 threads | Memory |\n|---|--:|--:|--:|--:|");
        for net in nets.iter().filter(|net| net.states > LARGE_STATES) {
            println!("| {} | {} | {} | {} |", net.name, net.states, net.edges, mutrig(net, 2));
        }
    }
}

/// Leaves out the unbounded one.
fn known_nets() -> Vec<Known> {
    let corpus = std::env::var_os("MUTRIG_CORPUS").expect("MUTRIG_CORPUS names the corpus");
    let folder = Path::new(&corpus).join("nets");
    let table = std::fs::read_to_string(folder.join("EXPECTED.tsv")).unwrap();
    let known = |row: &str| {
        let cells: Vec<&str> = row.split('\t').collect();
        Some(Known {
            name: cells[0].strip_suffix(".pnml")?.into(),
            path: folder.join(cells[0]),
            states: cells[3].parse().ok()?,
            edges: cells[4].parse().ok()?,
            shortest_deadlock: cells[6].parse().ok(),
        })
    };
    table.lines().filter_map(known).collect()
}

fn compare(net: &Known, bits: u32) {
    let searches = SEARCHES.map(|(name, threads, flags)| (spin(net, bits, flags), name, threads));
    for threads in [1, 2] {
        let (theirs, search, _) = searches.iter().filter(|it| it.2 <= threads).min().unwrap();
        let ours = (0..RUNS).map(|_| mutrig(net, threads)).min().unwrap();
        let (Known { name, states, .. }, ratio) = (net, theirs.time.div_duration_f64(ours.time));
        println!("| {name} | {states} | {threads} | {ours} | {theirs} | {search} | {ratio:.1} |");
    }
}

/// The time includes reading the net.
fn mutrig(net: &Known, threads: usize) -> Cost {
    let mut command = Command::new(mutrig_tests::binary());
    command.args(["check", "--full", "--json", "--threads", &threads.to_string()]).arg(&net.path);
    let (cost, output) = measure(&mut command);
    let report: Value = serde_json::from_str(&output).expect("mutrig prints a report");
    let deadlock = report["violations"][0]["steps"].as_array().map(Vec::len);
    let right = report["complete"] == true
        && report["states"] == net.states
        && report["edges"] == net.edges
        && deadlock == net.shortest_deadlock;
    assert!(right, "{}: {report}", net.name);
    cost
}

/// The time leaves out making and compiling the verifier.
fn spin(known: &Known, bits: u32, flags: &str) -> Cost {
    let flags = format!("{PAN_FLAGS} {flags}");
    let verifier = Verifier::build(&spin::read(&known.path), bits, "deadlock", &flags);
    // The hash table has a slot or two for each state, and the stack can hold them all.
    let slots = known.states.ilog2() + 1;
    let threads = if flags.contains("BFS_PAR") { "-u2" } else { "" };
    let depth = if flags.contains("BFS") { 10_000 } else { known.states };
    let run = |_| {
        let (cost, output) =
            measure(&mut verifier.command(&format!("./pan -n -w{slots} -m{depth} {threads}")));
        let stored = output.lines().find_map(|line| line.trim().strip_suffix(" states, stored"));
        assert_eq!(stored.and_then(|it| it.parse().ok()), Some(known.states as f64), "{output}");
        cost
    };
    (0..RUNS).map(run).min().unwrap()
}
