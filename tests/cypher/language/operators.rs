//! Neo4j shows each operator changing a result, on data that the plugin proposes.

use mutrig_sdk::{Likeness, ProposeRequest};

use super::lab::{Subject, with_session};

/// An operator, a query, and one of the mutants that it must make.
#[rustfmt::skip]
const EXAMPLES: [[&str; 3]; 61] = [
    ["change-direction", "MATCH (a:A)-[:R]->(b) RETURN b", "MATCH (a:A)<-[:R]-(b) RETURN b"],
    ["drop-label", "MATCH (a:A:B) RETURN a", "MATCH (a:B) RETURN a"],
    ["drop-type", "MATCH (a)-[:R|S]->() RETURN a", "MATCH (a)-[:R]->() RETURN a"],
    ["change-length", "MATCH (a)-[:R*1..3]->() RETURN a", "MATCH (a)-[:R*1..4]->() RETURN a"],
    ["toggle-optional", "MATCH (a:A) RETURN a", "OPTIONAL MATCH (a:A) RETURN a"],
    ["drop-property-test", "MATCH (a {x: 1, y: $y}) RETURN a", "MATCH (a {x: 1}) RETURN a"],
    ["split-or-join-match", "MATCH (a)-->(b), (a)-->(c) RETURN c", "MATCH (a)-->(b) MATCH (a)-->(c) RETURN c"],
    ["unbind-variable", "MATCH (a)-->(b), (b)-->(c) RETURN c", "MATCH (a)-->(b), ()-->(c) RETURN c"],
    ["swap-shortest", "MATCH p = shortestPath((a:A)-[*]->(b:B)) RETURN p", "MATCH p = allShortestPaths((a:A)-[*]->(b:B)) RETURN p"],
    ["change-label-expression", "MATCH (a:A&B) RETURN a", "MATCH (a:A|B) RETURN a"],
    ["change-quantifier", "MATCH (a:A) (()-[:R]->())+ (b) RETURN b", "MATCH (a:A) (()-[:R]->()){0,} (b) RETURN b"],
    ["change-selector", "MATCH SHORTEST 1 (a:A)-->+(b:B) RETURN b", "MATCH SHORTEST 2 (a:A)-->+(b:B) RETURN b"],
    ["change-inline-where", "MATCH ALL SHORTEST (:A)-[r WHERE r.x > 1]->()-->+(b:B) RETURN b", "MATCH ALL SHORTEST (:A)-[r]->()-->+(b:B) WHERE r.x > 1 RETURN b"],
    ["toggle-distinct", "MATCH (a) RETURN a.x", "MATCH (a) RETURN DISTINCT a.x"],
    ["change-paging", "MATCH (a) RETURN a.x SKIP 1 LIMIT 5", "MATCH (a) RETURN a.x SKIP 5 LIMIT 1"],
    ["change-order", "MATCH (a) RETURN a ORDER BY a.x, a.y", "MATCH (a) RETURN a ORDER BY a.y, a.x"],
    ["change-case", "RETURN CASE WHEN $x > 1 THEN 1 ELSE 0 END AS c", "RETURN CASE WHEN $x > 1 THEN 1 END AS c"],
    ["swap-quantifier", "RETURN any(x IN $l WHERE x > 1) AS q", "RETURN single(x IN $l WHERE x > 1) AS q"],
    ["swap-aggregate", "MATCH (a) RETURN a.k, sum(a.x) ORDER BY sum(a.x)", "MATCH (a) RETURN a.k, avg(a.x) AS `sum(a.x)` ORDER BY `sum(a.x)`"],
    ["change-union", "MATCH (a:A) RETURN a UNION MATCH (a:B) RETURN a", "MATCH (a:A) RETURN a UNION ALL MATCH (a:B) RETURN a"],
    ["drop-where", "MATCH (a) WHERE a.x > 1 RETURN a", "MATCH (a) RETURN a"],
    ["move-where", "MATCH (a) OPTIONAL MATCH (a)-->(b) WHERE b.x > 1 RETURN b", "MATCH (a) OPTIONAL MATCH (a)-->(b) WITH * WHERE b.x > 1 RETURN b"],
    ["change-grouping", "MATCH (a)-->(b) WITH a, b, count(*) AS c RETURN a, c", "MATCH (a)-->(b) WITH a, count(*) AS c RETURN a, c"],
    ["drop-import", "MATCH (a) CALL (a) { MATCH (a)-->(b) RETURN b } RETURN b", "MATCH (a) CALL () { MATCH (a)-->(b) RETURN b } RETURN b"],
    ["drop-with-variable", "MATCH (a)-->(b) WITH a, b MATCH (b)-->(c) RETURN c", "MATCH (a)-->(b) WITH a MATCH (b)-->(c) RETURN c"],
    ["change-subquery-test", "MATCH (a) WHERE EXISTS { (a)-->() } RETURN a", "MATCH (a) WHERE COUNT { (a)-->() } = 1 RETURN a"],
    ["toggle-optional-call", "MATCH (a) CALL (a) { MATCH (a)-->(b) RETURN b } RETURN b", "MATCH (a) OPTIONAL CALL (a) { MATCH (a)-->(b) RETURN b } RETURN b"],
    ["swap-comparison", "MATCH (a) WHERE a.x < 40 RETURN a", "MATCH (a) WHERE a.x <= 40 RETURN a"],
    ["swap-connective", "MATCH (a) WHERE a.x > 1 OR a.y > 1 RETURN a", "MATCH (a) WHERE a.x > 1 XOR a.y > 1 RETURN a"],
    ["shift-index", "RETURN $l[1..3] AS l", "RETURN $l[..3] AS l"],
    ["nudge-number", "MATCH (a) RETURN a LIMIT 10", "MATCH (a) RETURN a LIMIT 11"],
    ["swap-rounding", "RETURN floor($x) AS x", "RETURN round($x) AS x"],
    ["swap-arithmetic", "MATCH (a) RETURN a.x - a.y AS d", "MATCH (a) RETURN a.x + a.y AS d"],
    ["swap-string-test", "MATCH (a) WHERE a.s STARTS WITH 'ab' RETURN a", "MATCH (a) WHERE a.s CONTAINS 'ab' RETURN a"],
    ["toggle-not", "MATCH (a) WHERE NOT (a)-->() RETURN a", "MATCH (a) WHERE (a)-->() RETURN a"],
    ["drop-list-element", "MATCH (a) WHERE a.x IN [17, 42] RETURN a", "MATCH (a) WHERE a.x IN [17] RETURN a"],
    ["regroup-condition", "RETURN $p AND ($q OR $r) AS b", "RETURN ($p AND $q) OR $r AS b"],
    ["swap-function", "MATCH ()-[r]->() RETURN startNode(r) AS n", "MATCH ()-[r]->() RETURN endNode(r) AS n"],
    ["change-map-projection", "MATCH (a) RETURN a {.x, .y} AS m", "MATCH (a) RETURN a {.x, .y, .*} AS m"],
    ["flip-null-test", "MATCH (a) WHERE a.x IS NULL RETURN a", "MATCH (a) WHERE a.x IS NOT NULL RETURN a"],
    ["mask-null", "MATCH (a) RETURN a.x", "MATCH (a) RETURN coalesce(a.x, '<null>') AS `a.x`"],
    ["admit-null", "MATCH (a) WHERE a.x = 1 AND a:A RETURN a", "MATCH (a) WHERE (a.x = 1 OR a.x IS NULL) AND a:A RETURN a"],
    ["vary-null-condition", "MATCH (a) WHERE a.x = 1 RETURN a", "MATCH (a) WHERE a.x IS NOT NULL RETURN a"],
    ["change-coalesce", "MATCH (a) RETURN coalesce(a.x, 0) AS x", "MATCH (a) RETURN a.x AS x"],
    ["change-type-test", "MATCH (a) RETURN a.x IS :: INTEGER AS t", "MATCH (a) RETURN a.x IS :: INTEGER NOT NULL AS t"],
    ["drop-write", "MATCH (a) SET a.x = 1, a.y = 2", "MATCH (a) SET a.x = 1"],
    ["swap-merge", "MERGE (a:A {k: 1}) ON CREATE SET a.x = 1", "CREATE (a:A {k: 1}) SET a.x = 1"],
    ["move-merge-key", "MERGE (a {k: 1, v: 2})", "MERGE (a {k: 1}) SET a.v = 2"],
    ["swap-merge-action", "MERGE (a:A) ON CREATE SET a.x = 1", "MERGE (a:A) SET a.x = 1"],
    ["merge-whole-path", "MATCH (a:A) MERGE (b:B) MERGE (a)-[:R]->(b)", "MATCH (a:A) MERGE (a)-[:R]->(b:B)"],
    ["swap-set-mode", "MATCH (a) SET a += $m", "MATCH (a) SET a = $m"],
    ["toggle-detach", "MATCH (a:A) DETACH DELETE a", "MATCH (a:A) DELETE a"],
    ["reverse-written", "CREATE (:A)-[:R]->(:B)", "CREATE (:A)<-[:R]-(:B)"],
    ["drop-written", "CREATE (:A:B)", "CREATE (:A)"],
    ["shorten-list", "FOREACH (x IN $l | CREATE ({x: x}))", "FOREACH (x IN $l[..1] | CREATE ({x: x}))"],
    ["swap-variable", "MATCH (a)-->(b) RETURN a", "MATCH (a)-->(b) RETURN b AS a"],
    ["swap-key", "MATCH (a) WHERE a.born < a.died RETURN a.born AS y", "MATCH (a) WHERE a.born < a.died RETURN a.died AS y"],
    ["swap-label", "MATCH (a:A)--(:B) RETURN a", "MATCH (a:B)--(:B) RETURN a"],
    ["swap-type", "MATCH (a)-[:R]->()-[:S]->() RETURN a", "MATCH (a)-[:S]->()-[:S]->() RETURN a"],
    ["swap-parameter", "MATCH ({k: $from})-->(b {k: $to}) RETURN b", "MATCH ({k: $to})-->(b {k: $to}) RETURN b"],
    ["swap-constant", "MATCH (a {s: 'open'}) SET a.s = 'closed'", "MATCH (a {s: 'open'}) SET a.s = 'open'"],
];

#[test]
fn each_operator_changes_a_result() {
    let names = mutrig_cypher::plugin().operators.into_iter().map(|it| it.info().name);
    assert_eq!(Vec::from_iter(names), EXAMPLES.map(|[operator, ..]| operator));
    with_session(|session| {
        let is_shown = |[operator, query, text]: &[&str; 3]| {
            let subject = Subject::load(query).unwrap();
            let Some(mutant) = subject
                .mutants()
                .into_iter()
                .find(|it| it.operator == *operator && it.text == *text)
            else {
                return false;
            };
            let request = ProposeRequest { edits: mutant.edits, seed: 0, count: 4 };
            subject.queries.propose(&request).unwrap().iter().any(|proposal| {
                let setup =
                    Vec::from_iter(Some(proposal.setup.clone()).filter(|it| !it.is_empty()));
                let trial = subject.on(&setup, &proposal.parameters);
                let baseline = subject.baseline(0, &trial, session).unwrap();
                matches!(
                    subject.judge(&baseline, text, &trial, session),
                    Ok(Likeness::Different(_))
                )
            })
        };
        let (_, missing): (Vec<_>, Vec<_>) = EXAMPLES.into_iter().partition(is_shown);
        assert!(missing.is_empty(), "{missing:#?}");
    });
}
