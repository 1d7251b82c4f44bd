use std::collections::HashSet;

use mutrig_sdk::{Datum, Graph, Node, Samples};

use crate::{REALISTIC, load, mutants, queries};

/// Whether the operators make this mutant and it is kept. They must make it.
fn is_kept(query: &str, mutant: &str) -> bool {
    let all = mutants(&*load(query).unwrap());
    let mut alike = all.iter().filter(|it| it.text == mutant).peekable();
    assert!(alike.peek().is_some(), "no operator makes {mutant}");
    alike.any(|it| it.kept)
}

/// Each query has `#` for a part, which is the first string in the original.
fn check(kept: bool, examples: &[[&str; 3]]) {
    for [query, old, new] in examples {
        assert_eq!(
            is_kept(&query.replace('#', old), &query.replace('#', new)),
            kept,
            "{query}: {new}"
        );
    }
}

#[test]
fn equivalent_mutants_are_dropped() {
    check(
        false,
        &[
            ["MATCH (a#)-->(b), (a:A)-->(c) RETURN c", ":A", ""],
            ["MATCH (a)-[:R]->(b)# (a)-[:S]->(c) RETURN c", ",", " MATCH"],
            ["# (a)-->(b) WITH b MATCH (b)-->(c) RETURN c", "MATCH", "OPTIONAL MATCH"],
            ["# (a)-->(b) WITH a, count(b) AS n WHERE n > 1 RETURN a", "MATCH", "OPTIONAL MATCH"],
            ["# (a) DETACH DELETE a", "MATCH", "OPTIONAL MATCH"],
            ["MATCH (a) RETURN# a", "", " DISTINCT"],
            ["MATCH (a)-->(b) RETURN# a.x, count(*)", "", " DISTINCT"],
            ["MATCH (a)-->(b) RETURN count(#) AS n", "b", "*"],
            ["MATCH (a) RETURN min(#a.x) AS n", "", "DISTINCT "],
            ["MATCH (a) WHERE COUNT { (a)--() } # 0 RETURN a", ">", "<>"],
            ["MATCH (a) WHERE # AND a.x < 5 RETURN a", "a.x > 1", "(a.x > 1 OR a.x IS NULL)"],
            ["MATCH (a) WHERE a.s # 'abc' RETURN a", "=", "=~"],
            ["MATCH (a) FOREACH (i IN CASE WHEN a.x THEN [#] END | SET a:A)", "1", "2"],
            ["MATCH (a) RETURN a# LIMIT 2", " SKIP 0", ""],
        ],
    );
}

#[test]
fn those_that_only_look_equivalent_are_kept() {
    check(
        true,
        &[
            ["MATCH (a#) OPTIONAL MATCH (a:A)-->(c) RETURN c", ":A", ""],
            ["MATCH (a)-[:R]->(b)# (a)-[:S|R]->(c) RETURN c", ",", " MATCH"],
            ["# (a)-->(b) WITH a, count(b) AS n WHERE n < 1 RETURN a", "MATCH", "OPTIONAL MATCH"],
            ["# (a) DETACH DELETE a RETURN count(*)", "MATCH", "OPTIONAL MATCH"],
            ["RETURN EXISTS { # (a:A) } AS e", "MATCH", "OPTIONAL MATCH"],
            ["MATCH (a)-->() RETURN# a", "", " DISTINCT"],
            ["MATCH (a)-[r]-(b) RETURN count(#r) AS n", "", "DISTINCT "],
            ["MATCH (a) OPTIONAL MATCH (a)-->(b) RETURN count(#) AS n", "b", "*"],
            ["MATCH (a) WHERE (#) OR a.x < 5 RETURN a", "a.x > 9", "a.x > 9 OR a.x IS NULL"],
            [
                "MATCH (a) WHERE a.x > 1 SET a.x = $x RETURN # AS x",
                "a.x",
                "coalesce(a.x, '<null>')",
            ],
            ["MATCH (a) FOREACH (i IN CASE WHEN a.x THEN [#] END | SET a.i = i)", "1", "2"],
            ["MATCH (a) WHERE a.s # 'a.c' RETURN a", "=", "=~"],
        ],
    );
}

#[test]
fn incompetent_mutants_are_dropped() {
    check(
        false,
        &[
            ["MATCH (a)-->(b) WITH a RETURN # AS x", "a", "b"],
            ["MATCH (a) RETURN a LIMIT #", "3", "-3"],
            ["MATCH (a) RETURN# a.x ORDER BY a.y", "", " DISTINCT"],
            ["MATCH (a) WHERE a.s STARTS WITH 'x' RETURN #(a.s) AS s", "min", "sum"],
            ["# (a)-[:R]-(b)", "MERGE", "CREATE"],
        ],
    );
}

#[test]
fn types_seen_at_run_time_guide_the_operators() {
    let model = load("MATCH (p:P) RETURN p.a + p.b AS x").unwrap();
    let texts = |[a, b, c]: [Datum; 3]| {
        let properties = [("a".into(), a), ("b".into(), b), ("c".into(), c)].into();
        let nodes = vec![Node { id: 0, labels: vec!["P".into()], properties }];
        let samples = Samples { graph: Graph { nodes, ..Graph::default() }, ..Samples::default() };
        let all = mutants(&*queries(&*model).informed(&samples).unwrap());
        Vec::from_iter(all.into_iter().filter(|it| it.kept).map(|it| it.text)).concat()
    };
    let text = || Datum::Text("x".into());
    let (numbers, strings) =
        (texts([Datum::Int(1), Datum::Float(1.5), text()]), texts([text(), text(), text()]));
    assert!(numbers.contains("p.a - p.b") && !numbers.contains("p.c"));
    assert!(!strings.contains("p.a - p.b") && strings.contains("p.a + p.c"));
}

#[test]
fn a_mutant_file_keeps_the_rest_of_the_text() {
    let model = load("RETURN 'x'; // one\nMATCH (a)   WHERE/* why */(a.x<$n)RETURN a;\n").unwrap();
    let mutant = mutants(&*model).into_iter().find(|it| it.text.contains("a.x<=$n")).unwrap();
    let file = model.mutant_file(&mutant.edits).unwrap();
    assert_eq!(file.bytes, b"RETURN 'x'; // one\nMATCH (a)   WHERE/* why */(a.x<=$n)RETURN a;\n");
}

#[test]
fn mutants_differ_and_keep_their_descriptions_when_other_queries_change() {
    let kept = |text: &str| mutants(&*load(text).unwrap()).into_iter().filter(|it| it.kept);
    let all = Vec::from_iter(kept(REALISTIC));
    assert_eq!(all.iter().map(|it| &it.text).collect::<HashSet<_>>().len(), all.len());
    let moved: HashSet<_> =
        kept(&format!("RETURN 1;\n{REALISTIC}")).map(|it| it.description).collect();
    assert!(all.iter().all(|it| moved.contains(&it.description)));
}
