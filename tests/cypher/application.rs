//! An application's own tests, through the proxy.

use mutrig_tests::{Neo4j, Project, python};

use crate::support::{Committed, with_status};

const MISSING_TEST: &str = "
    def test_a_book_at_the_budget_is_in(self):
        self.assertEqual(self.shop.affordable(20), ['Emma', 'Ulysses'])
";

fn bookshop(neo4j: &Neo4j) -> Project {
    let project = Project::copy("bookshop");
    project.on(&format!(
        "{}scratch = true\n[generate]\noperators = ['{}']",
        neo4j.target(),
        crate::COMPARISONS
    ));
    project.edit(|campaign| campaign.replace("python3", &python().display().to_string()));
    project
}

fn edit(project: &Project, file: &str, edit: impl FnOnce(String) -> String) {
    project.write(file, edit(std::fs::read_to_string(project.path().join(file)).unwrap()));
}

#[test]
fn the_score_rises_with_the_missing_test_and_the_data_is_put_back() {
    let neo4j = Neo4j::exclusive();
    let _data = Committed::new(
        &neo4j,
        r"CREATE (:`a``b`:`c\u005Cd` {at: date('2020-01-02')})-[:TO {n: [1.5]}]->(:Z), ()",
    );
    let content = || {
        neo4j.execute("MATCH (n) OPTIONAL MATCH (n)-[r]->(m) RETURN size(labels(n)), [l IN labels(n) WHERE size(l) = 3 AND l > 'b'], n:`a``b`, properties(n), type(r), properties(r), labels(m)")
    };
    let (project, data) = (bookshop(&neo4j), content());
    let before = project.run().exits(1).json();
    assert_eq!(content(), data);

    edit(&project, "test_shop.py", |tests| tests + MISSING_TEST);
    // A driver that asks for a routing table must stay on the proxy too.
    edit(&project, "shop.py", |shop| shop.replace(r#"URI"]"#, r#"URI"].replace("bolt", "neo4j")"#));
    let after = project.run().exits(0).json();
    let killed = |report| with_status(report, "killed").len();
    assert!(0 < killed(&before) && killed(&before) < killed(&after), "{before:#}");
}

#[test]
fn it_needs_a_scratch_database_and_tests_that_pass() {
    let neo4j = Neo4j::exclusive();
    let project = bookshop(&neo4j);
    edit(&project, "test_shop.py", |tests| tests.replace(r#"["Emma"])"#, "[])"));
    project.run().exits(2).says("fails before any mutant").says("AssertionError");
    assert_eq!(neo4j.execute("MATCH (n) RETURN n").trim(), "[]");
    project.on(&neo4j.target()).run().exits(2).says("scratch = true");
}
