//! Cases, statuses and killing data.

use mutrig_tests::{Daemon, Neo4j, Project};

use crate::support::{campaign, with_status};

fn friends(neo4j: &Neo4j) -> Project {
    let project = Project::copy("friends");
    project.on(&neo4j.target());
    project
}

#[test]
fn killing_data_changes_no_status_and_then_kills_the_survivors() {
    let neo4j = Neo4j::shared();
    let project = friends(&neo4j);
    let plain = project.run().exits(1).json();
    assert_eq!((&plain["verdict"], &plain["complete"]), (&"fail".into(), &true.into()));
    assert!(with_status(&plain, "killed").len() > 10 && with_status(&plain, "unknown").is_empty());

    let hunted = project
        .mutrig(&["run", "campaign.toml", "--killing-data", "more.toml", "--json"])
        .exits(1)
        .json();
    let ids = |mutants: Vec<&serde_json::Value>| {
        Vec::from_iter(mutants.iter().map(|it| it["id"].clone()))
    };
    assert_eq!(ids(with_status(&hunted, "survived")), ids(with_status(&plain, "survived")));

    let mut unhelped = with_status(&hunted, "survived");
    unhelped.retain(|mutant| mutant["killing_case"].is_null());
    assert!(unhelped.len() * 4 < with_status(&plain, "survived").len(), "{unhelped:#?}");
    let after = project.mutrig(&["run", "campaign.toml", "--suite", "more.toml", "--json"]).json();
    let (left, unhelped) = (ids(with_status(&after, "survived")), ids(unhelped));
    assert!(left.iter().all(|id| unhelped.contains(id)), "{after:#}");
}

#[test]
fn survivors_pass_once_they_are_suppressed_or_within_a_threshold() {
    let neo4j = Neo4j::shared();
    let project = campaign(&neo4j, "UNWIND [1, 5] AS n WITH n WHERE n > 3 RETURN n", "");
    let plain = project.run().exits(1).json();
    let within = plain["score"]["percent"].to_string();
    project.mutrig(&["run", "campaign.toml", "--min-score", &within]).exits(0);
    project.mutrig(&["run", "campaign.toml", "--min-score", "100"]).exits(1).says("below");

    let ids = Vec::from_iter(with_status(&plain, "survived").iter().map(|it| it["id"].to_string()));
    let suppress = |ids: &[String]| {
        let table = format!("[[suppress]]\nid = [{}]\nreason = 'no row has 3'", ids.join(", "));
        project.edit(|text| format!("{text}\n{table}")).run()
    };
    suppress(&[&ids[1..], &["'gone'".into()]].concat())
        .exits(1)
        .says("`gone` suppresses no mutant");
    let excused = suppress(&ids[..1]).exits(0).json();
    assert_eq!(with_status(&excused, "survived").len(), ids.len());
    assert!(with_status(&excused, "survived").iter().all(|it| it["suppressed"] == "no row has 3"));
}

#[test]
fn the_papers_example_gives_tom_then_ellie_then_both() {
    let neo4j = Neo4j::shared();
    let query = |arrow| format!("MATCH (a){arrow}(b) WHERE b.name = \"Bob\" RETURN a.name");
    let data = "CREATE ({name: 'Tom'})-[:Know]->({name: 'Bob'})-[:Know]->({name: 'Ellie'})";
    let run = |arrow, names| {
        let tables = format!(
            "[generate]\noperators = ['change-direction']\n[[case]]\ndata = {data:?}\nexpect = {names}"
        );
        let report = campaign(&neo4j, &query(arrow), &tables).run().json();
        assert_eq!(report["tests"][0]["verdict"], "pass", "{report:#}");
        report
    };
    let report = run("-[:Know]->", "['Tom']");
    let killed = with_status(&report, "killed");
    assert_eq!(killed.len(), 2, "{report:#}");
    for (arrow, names) in [("<-[:Know]-", "['Ellie']"), ("-[:Know]-", "['Tom', 'Ellie']")] {
        let mutant = format!("(a){arrow}(b)");
        assert!(killed.iter().any(|it| it["description"].as_str().unwrap().contains(&mutant)));
        run(arrow, names);
    }
}

#[test]
fn a_script_for_cypher_shell_is_a_setup() {
    let neo4j = Neo4j::shared();
    let tables = "[[case]]\nsetup = 'setup.cypher'\nparams = { born = 1964 }\nexpect = [1964]";
    let project = campaign(&neo4j, "MATCH (p:Person {name: $name}) RETURN p.born", tables);
    project.write(
        "setup.cypher",
        "CREATE CONSTRAINT IF NOT EXISTS FOR (p:Person) REQUIRE p.name IS UNIQUE;\n\
         CALL db.awaitIndexes(300);\n:param name => 'Keanu';\n:params {\n  born: 0\n}\n\
         :begin\nCREATE (:Person {name: $name, born: $born});\n:commit\n",
    );
    let report = project.run().json();
    assert_eq!(report["tests"][0]["verdict"], "pass", "{report:#}");
    assert!(report["caveats"][0].as_str().unwrap().contains("setup.cypher:1"));
    assert!(!neo4j.execute("SHOW CONSTRAINTS").contains("Person"));
}

#[test]
fn wrong_expected_rows_fail_before_any_mutant() {
    let neo4j = Neo4j::shared();
    let project = friends(&neo4j);
    project.edit(|campaign| campaign.replace(r#"["Tom"]"#, r#"["Ellie"]"#));
    let report = project.run().exits(1).json();
    assert_eq!(report["tests"][0]["verdict"], "fail");
    assert_eq!(report["mutants"], serde_json::json!([]));
}

#[test]
fn every_type_of_value_survives_the_way_there_and_back() {
    let neo4j = Neo4j::shared();
    let values = "[null, true, -9223372036854775807, 1.5, 'é', [1, [2]], {k: 'v'}, date('1900-01-02'), \
        time('03:04:05.6-07:00'), localtime('23:59'), localdatetime('1969-12-31T23:59:59.5'), \
        datetime('2024-03-31T02:30+01:00'), datetime('2024-10-27T02:30[Europe/Berlin]'), \
        duration('P1Y-2DT3.5S'), point({x: 1, y: 2}), point({latitude: 1, longitude: 2, height: 3})]";
    let tables =
        format!("[[case]]\nparams = \"{{values: {values}}}\"\nexpect = \"[[{values}, true]]\"");
    let query = format!("RETURN $values, $values[1..] = {values}[1..]");
    let project = campaign(
        &neo4j,
        &query,
        &format!("[generate]\noperators = ['{}']\n{tables}", crate::COMPARISONS),
    );
    assert_eq!(project.run().json()["tests"][0]["verdict"], "pass");
}

#[test]
fn a_mutant_that_explodes_is_unknown() {
    let neo4j = Neo4j::shared();
    let query = "UNWIND range(1, CASE WHEN $n > 0 THEN 1 ELSE 100000 END) AS a\n\
        UNWIND range(1, a) AS b UNWIND range(1, b) AS c RETURN count(c)";
    let tables = format!(
        "[generate]\noperators = ['{}']\n[[case]]\nparams = {{ n = 1 }}",
        crate::COMPARISONS
    );
    let project = campaign(&neo4j, query, &tables);
    let report = project.run().json();
    let unknown = with_status(&report, "unknown");
    assert!(!unknown.is_empty() && with_status(&report, "killed").is_empty(), "{report:#}");
    assert!(unknown.iter().all(|it| it["reason"].as_str().unwrap().contains("did not end within")));
    assert_ne!(report["verdict"], "pass");
}

#[test]
fn a_daemon_gives_the_same_statuses() {
    let (neo4j, daemon) = (Neo4j::shared(), Daemon::start(&[]));
    let project = friends(&neo4j);
    let served = project
        .mutrig(&["run", "campaign.toml", "--json", "--server", &daemon.address])
        .exits(1)
        .json();
    let local = project.run().json();
    for status in ["killed", "survived", "invalid"] {
        assert_eq!(with_status(&served, status).len(), with_status(&local, status).len());
    }
}

#[test]
fn mistakes_in_cases_are_pointed_at() {
    let neo4j = Neo4j::shared();
    for (query, tables, place, cause) in [
        ("RETURN $a + 1", "", "query.cypher:1", "no case runs this query"),
        ("RETURN $a + 1", "[[case]]\nparams = { b = 1 }", "campaign.toml:3", "lack `a`"),
        (
            "RETURN 1 + 1",
            "[[case]]\ndata = '''\nCREATE ();\nCREATE ({n: 1 / 0})'''",
            "campaign.toml:6",
            "by zero",
        ),
        ("\nRETURN nothing + 1", "", "query.cypher:2", "nothing"),
        ("RETURN 1 + 1", "[[case]]\nquery = 'other'", "campaign.toml:4", "no query has the name"),
        ("RETURN $a", "[[case]]\nparams = { a = 2024-02-29 }", "campaign.toml:4", "TOML date"),
    ] {
        campaign(&neo4j, query, tables).run().exits(2).says(place).says(cause);
    }
}

#[test]
fn an_operator_from_a_library_has_its_mutants_run_with_the_options_given() {
    let neo4j = Neo4j::shared();
    let plugin = mutrig_tests::artifacts().join("examples/libfirst_rows.so");
    for (rows, status) in [(1, "killed"), (2, "survived")] {
        let tables = format!("[operators.first-rows]\nrows = {rows}\n[[case]]");
        let project = campaign(&neo4j, "UNWIND [1, 2] AS x RETURN x ORDER BY x", &tables);
        let run = ["run", "campaign.toml", "--json", "--plugins", plugin.to_str().unwrap()];
        let run = project.mutrig(&run).json();
        assert!(with_status(&run, status).iter().any(|it| it["operator"] == "first-rows"), "{run}");
    }
}
