//! The user's data and credentials.

use mutrig_tests::{NEO4J_PASSWORD, Neo4j, Output, Project, command, eventually};
use rustix::process::Signal;

use crate::support::{Committed, campaign, with_status};

const DATA: &str =
    "CREATE (:Person {name: 'Tom', age: 3})-[:KNOWS {since: 1}]->(:Person {name: 'Bob', age: 5})";
const WRITES: &str = "MATCH (p:Person {name: 'Tom'}) SET p.age = p.age + 1;\n\
    MATCH (p:Person) WHERE p.age > 4 DETACH DELETE p;\n\
    MATCH (a:Person)-[r:KNOWS]->(b) MERGE (b)-[:KNOWS]->(a) REMOVE r.since";

#[test]
fn write_queries_leave_the_graph_as_it_was_even_if_mutrig_is_killed() {
    let neo4j = Neo4j::exclusive();
    let data = Committed::new(&neo4j, DATA);
    let before = data.graph();
    let project = campaign(&neo4j, WRITES, "");
    let report = project.run().json();
    assert!(report["complete"] == true && with_status(&report, "killed").len() > 10, "{report:#}");
    assert_eq!(data.graph(), before);
    project
        .mutrig(&["run", "campaign.toml", "--killing-data", "more.toml"])
        .exits(2)
        .says("not empty");

    let slow = "MATCH (p:Person) SET p.age = 0 WITH p UNWIND range(1, 1000000) AS a \
        UNWIND range(1, a) AS b RETURN count(b)";
    let project = campaign(&neo4j, slow, "");
    let running = project.start(&["run", "campaign.toml"]);
    let is_writing = || {
        neo4j
            .execute(
                "SHOW TRANSACTIONS YIELD currentQuery AS q WHERE q STARTS WITH 'MATCH (p' RETURN q",
            )
            .contains("SET")
    };
    eventually("the write", || is_writing().then_some(()));
    running.process().signal(Signal::KILL);
    eventually("its end", || (!is_writing()).then_some(()));
    assert_eq!(data.graph(), before);
}

#[test]
fn what_could_escape_a_rollback_is_refused() {
    let neo4j = Neo4j::shared();
    for query in [
        "UNWIND [1] AS n CALL (n) { CREATE ({n: n}) } IN TRANSACTIONS",
        "CALL apoc.periodic.iterate('RETURN 1', 'CREATE ()', {})",
        "CREATE DATABASE other",
    ] {
        campaign(&neo4j, query, "").run().exits(2).says("query.cypher:1").says("refused");
        let project = campaign(&neo4j, "RETURN 1 + 1", "[[case]]\nsetup = 'setup.cypher'");
        project.write("setup.cypher", query).run().exits(2).says("setup.cypher:1").says("refused");
    }
    campaign(&neo4j, "CREATE INDEX FOR (p:Person) ON (p.name)", "").run().exits(2).says("refused");
}

#[test]
fn a_wrong_password_is_bad_input_and_no_password_is_ever_shown() {
    let neo4j = Neo4j::shared();
    let project = campaign(&neo4j, "RETURN 1 + 1", "");
    let hides = |output: Output| assert!(!format!("{output:?}").contains("sesame"), "{output:?}");
    let mut run = command(project.path(), &["run", "campaign.toml", "--json"]);
    hides(
        Output::from(run.env("NEO4J_PASSWORD", "sesame").output().unwrap())
            .exits(2)
            .says("refused the user name or the password"),
    );

    let target = neo4j.target();
    for target in
        [target.replace("://", "://neo4j:sesame@"), format!("{target}password = 'sesame'")]
    {
        hides(project.on(&target).run().exits(2).says("NEO4J_PASSWORD"));
    }
    let output = project.on(&target).run();
    assert!(!format!("{output:?}").contains(NEO4J_PASSWORD));
    project.on(&format!("{target}database = 'other'")).run().exits(2).says("DatabaseNotFound");
}

#[test]
fn tls_is_checked_and_a_server_that_stops_is_the_rigs_error() {
    let neo4j = Neo4j::start();
    let project = campaign(&neo4j, "RETURN 1 + 1", "");
    project.write("server.pem", neo4j.certificate());
    let over = |scheme: &str, keys: &str| {
        Project::run(project.on(&(neo4j.target().replace("bolt:", &format!("{scheme}:")) + keys)))
    };
    over("bolt+s", "").exits(3).says("certificate");
    for (scheme, keys) in
        [("bolt+s", "certificate = 'server.pem'"), ("neo4j+ssc", "database = 'neo4j'")]
    {
        assert_eq!(over(scheme, keys).json()["complete"], true);
    }

    let project = campaign(
        &neo4j,
        "UNWIND range(1, 1000000) AS a UNWIND range(1, a) AS b RETURN count(b)",
        "",
    );
    let running = project.start(&["run", "campaign.toml", "--json"]);
    eventually("the query", || {
        neo4j.execute("SHOW TRANSACTIONS").contains("count(b)").then_some(())
    });
    let server = neo4j.process();
    server.signal(Signal::KILL);
    assert_eq!(running.finish().exits(3).says("was lost").json()["verdict"], "error");
    server.ends();
    project.run().exits(3).says("cannot connect to Neo4j");
}
