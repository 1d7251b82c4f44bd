//! From no data, generated cases kill nearly every mutant of realistic queries.

use mutrig_tests::{Neo4j, Project, repository};

/// The queries to try, unless MUTRIG_THOROUGH asks for all.
const SOME: [&str; 2] = ["name: never_ordered", "name: promote"];

#[test]
fn generated_cases_kill_nearly_all_mutants() {
    let all = std::fs::read_to_string(repository("plugins/cypher/tests/realistic.cypher")).unwrap();
    let thorough = std::env::var_os("MUTRIG_THOROUGH").is_some();
    let is_wanted = |query: &&str| thorough || SOME.iter().any(|name| query.contains(name));
    let (neo4j, project) = (Neo4j::shared(), Project::empty());
    project.write("queries.cypher", String::from_iter(all.split_inclusive(';').filter(is_wanted)));
    project.write("campaign.toml", format!("[model]\nfile = 'queries.cypher'\n{}", neo4j.target()));
    project.mutrig(&["run", "campaign.toml", "--killing-data", "cases.toml"]).exits(1);

    let report =
        project.mutrig(&["run", "campaign.toml", "--suite", "cases.toml", "--json"]).json();
    let mutants = report["mutants"].as_array().unwrap();
    let left = Vec::from_iter(mutants.iter().filter(|mutant| mutant["status"] != "killed"));
    left.iter().for_each(|mutant| println!("{}: {}", mutant["status"], mutant["description"]));
    // Those that are left include the equivalent ones.
    assert!(
        mutants.len() > 40 && left.len() * 20 <= mutants.len(),
        "{} of {}",
        left.len(),
        mutants.len()
    );
}
