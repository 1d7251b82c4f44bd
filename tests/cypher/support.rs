use mutrig_tests::{Neo4j, Project};
use serde_json::Value;

/// A campaign on `query.cypher`, with these tables before its `[target]`.
pub fn campaign(neo4j: &Neo4j, query: &str, tables: &str) -> Project {
    let project = Project::empty();
    project.write("query.cypher", query);
    project.write(
        "campaign.toml",
        format!("[model]\nfile = 'query.cypher'\n{tables}\n{}", neo4j.target()),
    );
    project
}

pub fn with_status<'a>(report: &'a Value, status: &str) -> Vec<&'a Value> {
    let mutants = report["mutants"].as_array().expect("mutants");
    mutants.iter().filter(|mutant| mutant["status"] == status).collect()
}

/// Data that is committed for as long as this lives.
pub struct Committed<'a>(&'a Neo4j);

impl<'a> Committed<'a> {
    pub fn new(neo4j: &'a Neo4j, statement: &str) -> Self {
        neo4j.execute(statement);
        Self(neo4j)
    }

    /// Every element, with its id.
    pub fn graph(&self) -> String {
        self.0.execute("MATCH (n) OPTIONAL MATCH (n)-[r]->(m) RETURN n, r, m")
    }
}

impl Drop for Committed<'_> {
    fn drop(&mut self) {
        self.0.execute("MATCH (n) DETACH DELETE n");
    }
}
