//! Mutants a second of `mutrig run` on Neo4j, against a plain loop with its Python driver.
//!
//! `cargo bench -p mutrig-tests --bench queries` prints a Markdown table.

use std::fs::{self, File};
use std::process::Command;
use std::time::Instant;

use mutrig_tests::{NEO4J_PASSWORD, Neo4j, Output, Project, python, repository};
use serde_json::{Value, json};

const ROUNDS: usize = 3;
const CASES: usize = 4;
const PEOPLE: usize = 12;
const QUERIES: [&str; 4] = [
    "MATCH (a:Person)-[:KNOWS]->(b:Person) WHERE b.name = $name AND a.age >= 18 RETURN a.name",
    "MATCH (a:Person {name: $name})-[:KNOWS*1..2]->(b) WHERE b.age < 60 RETURN DISTINCT b.name, b.age + 1",
    "MATCH (p:Person) OPTIONAL MATCH (p)-[k:KNOWS]->() WHERE k.since > 2010 RETURN p.name, count(k)",
    "MATCH (p:Person)<-[k:KNOWS]-() WITH p, max(k.since) AS last WHERE last <= 2020 OR p.age > 40 RETURN p.name, last",
];

fn main() {
    let (neo4j, project) = (Neo4j::start(), Project::empty());
    let cases = Vec::from_iter((0..CASES as u64).map(case));
    let tables = cases.iter().map(|it| {
        format!("[[case]]\ndata = {}\nparams.name = {}\n", it["data"], it["params"]["name"])
    });
    let campaign =
        format!("model.file = 'all.cypher'\n{}{}", String::from_iter(tables), neo4j.target());
    project.write("campaign.toml", campaign).write("all.cypher", QUERIES.join(";\n"));

    // A run knows the data's types, and so leaves out some mutants that `mutate` lists.
    let report = project.run().json();
    let run = report["mutants"].as_array().expect("mutants");
    let queries =
        Vec::from_iter((0..QUERIES.len()).map(
            |index| json!({ "text": QUERIES[index], "mutants": mutants(&project, run, index) }),
        ));
    let shared: usize =
        queries.iter().map(|it| it["mutants"].as_array().expect("a list").len()).sum();
    project.write(
        "work.json",
        json!({ "uri": neo4j.uri, "cases": cases, "queries": queries }).to_string(),
    );

    let plain_loop = || {
        let mut command = Command::new(python());
        command.arg(repository("tests/benches/queries.py")).env("NEO4J_PASSWORD", NEO4J_PASSWORD);
        command.stdin(File::open(project.path().join("work.json")).expect("it was written"));
        Output::from(command.output().expect("Python runs")).exits(0).json()["seconds"]
            .as_f64()
            .expect("seconds")
    };
    let mutrig = || {
        let start = Instant::now();
        assert_eq!(project.run().json()["complete"], true);
        start.elapsed().as_secs_f64()
    };
    println!(
        "| Neo4j's query cache | Plain loop, {shared} mutants | mutrig, {} mutants | Ratio |\n|---|--:|--:|--:|",
        run.len()
    );
    for is_cold in [true, false] {
        let mut best = [f64::MAX; 2];
        for side in (0..2 * ROUNDS).map(|turn| turn % 2) {
            if is_cold {
                neo4j.execute("CALL db.clearQueryCaches()");
            }
            best[side] = best[side].min(if side == 0 { plain_loop() } else { mutrig() });
        }
        let [theirs, ours] = [shared as f64 / best[0], run.len() as f64 / best[1]];
        let cache = if is_cold { "Cleared" } else { "Warm" };
        println!("| {cache} | {theirs:.0} a second | {ours:.0} a second | {:.1} |", ours / theirs);
    }
}

fn case(seed: u64) -> Value {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut parts = Vec::from_iter(
        (0..PEOPLE).map(|it| format!("(p{it}:Person {{name: 'n{it}', age: {}}})", rng.u8(10..70))),
    );
    for _ in 0..2 * PEOPLE {
        parts.push(format!(
            "(p{})-[:KNOWS {{since: {}}}]->(p{})",
            rng.usize(..PEOPLE),
            rng.u16(2000..2025),
            rng.usize(..PEOPLE)
        ));
    }
    json!({ "data": format!("CREATE {}", parts.join(", ")), "params": { "name": format!("n{seed}") } })
}

/// The texts of one query's mutants, of those that the run has.
fn mutants(project: &Project, run: &[Value], index: usize) -> Vec<String> {
    let listed =
        project.mutrig(&["mutate", "all.cypher", "--out", "mutants", "--json"]).exits(0).json();
    let files = listed["mutants"]
        .as_array()
        .expect("mutants")
        .iter()
        .filter(|it| run.iter().any(|run| run["id"] == it["id"]));
    let texts = files.filter_map(|it| fs::read_to_string(it["file"].as_str()?).ok());
    let own = texts.filter_map(|text| Some(text.split(";\n").nth(index)?.to_string()));
    own.filter(|text| text != QUERIES[index]).collect()
}
