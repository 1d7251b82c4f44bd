//! The ant colony beside exact search on ten extended nets, and the genetic search beside enumeration.
//!
//! `cargo bench -p mutrig-tests --bench search` prints two Markdown tables.

use std::fs;
use std::time::Instant;

use mutrig_tests::{Project, binary, mutrig, repository};

const SEEDS: usize = 10;

fn main() {
    binary();
    colony();
    genetic();
}

fn colony() {
    let directory = repository("plugins/epn/tests/epn/nets");
    let mut nets =
        Vec::from_iter(fs::read_dir(&directory).unwrap().map(|it| it.unwrap().file_name()));
    nets.sort();
    println!(
        "| Net | Shortest | States | Seconds | Colony: longest | Seeds within 10% | States | Seconds |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for net in nets.iter().map(|name| name.to_str().unwrap()) {
        let text = fs::read_to_string(directory.join(net)).unwrap();
        let fault = text.lines().next().unwrap().trim_start_matches("# fault: ");
        let check = |search: &str, seed: usize| {
            let (start, seed) = (Instant::now(), seed.to_string());
            let args =
                ["check", net, "--fault", fault, "--search", search, "--seed", &seed, "--json"];
            let report = mutrig(&directory, &args).exits(1).json();
            let length = report["violations"][0]["steps"].as_array().unwrap().len();
            (length, report["states"].as_u64().unwrap(), start.elapsed().as_secs_f64())
        };
        let (shortest, states, seconds) = check("exact", 0);
        let runs = Vec::from_iter((0..SEEDS).map(|seed| check("aco", seed)));
        println!(
            "| {} | {shortest} | {states} | {seconds:.3} | {} | {} of {SEEDS} | {} | {:.3} |",
            net.trim_end_matches(".epn.toml"),
            runs.iter().map(|run| run.0).max().unwrap(),
            runs.iter().filter(|run| 10 * run.0 <= 11 * shortest).count(),
            runs.iter().map(|run| run.1).sum::<u64>() / SEEDS as u64,
            runs.iter().map(|run| run.2).sum::<f64>() / SEEDS as f64,
        );
    }
}

/// Each tank has a limit of its own, and the fault is that three of them overflow.
fn genetic() {
    println!(
        "\n| Tanks | Mutants | Sets of fewer than three | Genetic search: evaluations | Seconds |"
    );
    println!("|--:|--:|--:|--:|--:|");
    for tanks in [3, 4, 5] {
        let tank = |it| {
            format!(
                "variables.t{it} = '0..5 := 0'\n\
                 transitions.fill{it} = {{ guard = 't{it} < 2', action = 't{it} := t{it} + 1' }}\n"
            )
        };
        let (project, start) = (Project::empty(), Instant::now());
        project.write("tanks.epn.toml", String::from_iter((0..tanks).map(tank)));
        let args =
            ["generate", "tanks.epn.toml", "--fault", "t0 = 3 and t1 = 3 and t2 = 3", "--json"];
        let suite = project.mutrig(&args).exits(0).json();
        let (seconds, singles) =
            (start.elapsed().as_secs_f64(), suite["mutants"].as_array().unwrap().len() - 1);
        let note = suite["notes"].as_array().unwrap().last().unwrap().as_str().unwrap();
        let (_, rest) = note.split_once("combination of 3 (").expect(note);
        let evaluations = rest.split(' ').next().unwrap();
        println!(
            "| {tanks} | {singles} | {} | {evaluations} | {seconds:.3} |",
            singles * (singles + 1) / 2
        );
    }
}
