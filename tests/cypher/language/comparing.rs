//! What a query leaves open never kills, and what it specifies does.

use mutrig_sdk::{Fields, Likeness};

use super::lab::{Subject, run, with_session};

/// Bob and Cy are the same age, and Ann reaches Di through either.
const DATA: &str = "CREATE (a:P {name: 'Ann', age: 20}), (b:P {name: 'Bob', age: 30}),
    (c:P {name: 'Cy', age: 30}), (d:P {name: 'Di', age: 40}),
    (a)-[:K]->(b), (a)-[:K]->(c), (b)-[:K]->(d), (c)-[:K]->(d)";

/// Queries with `#` for a part. The original has the first part, then come other ways to resolve
/// what it leaves open, and last a real fault.
#[rustfmt::skip]
const EXAMPLES: [(&str, &[&str]); 29] = [
    ("MATCH (p:P) RETURN p.name #", &["", "ORDER BY p.name DESC", "ORDER BY p.name", "SKIP 1"]),
    ("MATCH (p:P) RETURN p.name ORDER BY #", &["p.age", "p.age, p.name", "p.age, p.name DESC", "p.age DESC"]),
    ("MATCH (p:P) RETURN p.name ORDER BY # LIMIT 2", &["p.age", "p.age, p.name", "p.age, p.name DESC", "p.age DESC"]),
    ("MATCH (p:P) WHERE # LIMIT 1", &["p.age > 20 RETURN p", "p.age = 40 RETURN p", "p.name = 'Cy' RETURN p", "p.age = 20 RETURN p"]),
    ("MATCH (p:P)-->(q) RETURN q.name, count(*) ORDER BY # SKIP 1 LIMIT 1", &["COUNT(*) DESC", "count(*) DESC, q.name", "count(*) DESC, q.name DESC", "q.name = 'Bob' DESC, q.name DESC"]),
    ("MATCH (p:P) WITH p ORDER BY # RETURN p.name", &["p.age LIMIT 2", "p.age, p.name LIMIT 2", "p.age, p.name DESC LIMIT 2", "p.age LIMIT 3"]),
    ("MATCH (p:P) WITH p ORDER BY # LIMIT 3 MATCH (p)-->(q) RETURN q.name", &["p.age", "p.age, p.name DESC", "p.age DESC"]),
    ("MATCH (p:P) CALL (p) { MATCH (p)-->(q) RETURN q ORDER BY # } RETURN q.name", &["q.age LIMIT 1", "q.name LIMIT 1", "q.name DESC LIMIT 1", "q.age LIMIT 2"]),
    ("MATCH (p:P) RETURN COLLECT { MATCH (p)--(q) RETURN q.age ORDER BY # }", &["q.age", "q.age, q.name DESC", "q.age DESC"]),
    ("MATCH (p:P) WITH p # RETURN collect(p.name)", &["", "ORDER BY p.name DESC", "ORDER BY p.name", "WHERE p.age > 20"]),
    ("MATCH (p:P) WITH p ORDER BY # RETURN collect(p.name)", &["p.name", "p.age, p.name", "p.name DESC"]),
    ("MATCH (p:P) WITH p # RETURN head(collect(p.name)), collect(p.name)[..2], count(*)", &["", "ORDER BY p.name DESC", "ORDER BY p.name", "SKIP 1"]),
    ("MATCH (p:P {name: 'Ann'}) RETURN p {friends: #}", &["[(p)-->(q) | q.name]", "['Bob', 'Cy']", "['Cy', 'Bob']", "['Bob']"]),
    ("MATCH (p:P)-->(q) WITH p, collect(q.name) AS qs MATCH (p)--(r) RETURN p.name, #, count(r)", &["qs", "reverse(qs)", "tail(qs)"]),
    ("MATCH (a {name: 'Ann'}), (d {name: 'Di'}) MATCH p = # RETURN length(p), nodes(p)", &["shortestPath((a)-[*]-(d))", "(a)--({name: 'Bob'})--(d)", "(a)--({name: 'Cy'})--(d)", "(a)--({name: 'Cy'})"]),
    ("MATCH (a {name: 'Ann'}), (b {name: 'Bob'}) MATCH p = # RETURN p", &["shortestPath((a)-[*]-(b))", "(a)--(b)", "(a)--({name: 'Cy'})"]),
    ("MATCH SHORTEST 1 ({name: 'Ann'})-->(m #)-->+(d) RETURN m.name, d.name", &["", "{name: 'Bob'}", "{name: 'Cy'}", "{name: 'Di'}"]),
    ("MATCH (p:P) RETURN rand(), randomUUID(), datetime(), timestamp(), elementId(p), #", &["p.age", "p.age + 0.0", "p.age + 1"]),
    ("MATCH (p:P) RETURN p.name ORDER BY rand() LIMIT #", &["2", "1 + 1", "3"]),
    ("UNWIND # AS x RETURN sum(x)", &["[0.1, 0.2, 0.3]", "[0.3, 0.2, 0.1]", "[0.3, 0.2, 0.1001]"]),
    ("MATCH (p:P) CREATE (p)-[:SAW {at: datetime()}]->(e:E {#}) RETURN e", &["id: randomUUID()", "id: randomUUID() + ''", ""]),
    ("MATCH (p:P)-->(q) WITH p, q # SET q.last = p.name, q.seen = true", &["", "ORDER BY p.name", "ORDER BY p.name DESC", "WHERE q.age = 30"]),
    ("MATCH (p:P)-->(q) WITH p, q # CALL (p, q) { SET q.last = p.name, q.seen = true }", &["", "ORDER BY p.name", "ORDER BY p.name DESC", "WHERE q.age = 30"]),
    ("MATCH (p {name: 'Ann'}), (q {name: #}) CREATE (p)-[:L]->(q)", &["'Bob'", "'B' + 'ob'", "'Cy'"]),
    ("CREATE (e:E {name: randomUUID()}) WITH e MATCH (p:P {name: #}) CREATE (e)-[:L]->(p) RETURN e.name, count(*)", &["'Bob'", "'B' + 'ob'", "'Cy'"]),
    ("MATCH (p:P) RETURN {name: elementId(p)}, #", &["p.name", "p.name + ''", "p.name + '!'"]),
    ("MATCH (p:P)-->(q) WITH p, q # SET q.n = coalesce(q.n, 1) * size(p.name) + p.age", &["", "ORDER BY p.name", "ORDER BY p.name DESC", "SET q.seen = true"]),
    ("MATCH (p:P) WITH p # CALL () { MERGE (c:C) SET c.n = coalesce(c.n, 0) + 1 RETURN c.n AS n } RETURN p.name, n", &["", "ORDER BY p.name", "ORDER BY p.name DESC", "SKIP 1"]),
    ("MATCH (p {age: 30}), (q {age: 30}) WHERE p <> q WITH p, q # MERGE (p)-[:L]-(q)", &["", "ORDER BY p.name", "ORDER BY p.name DESC", "LIMIT 0"]),
];

#[test]
fn only_what_is_specified_kills() {
    with_session(|session| {
        let (setup, none, mut wrong) = ([DATA.to_string()], Fields::new(), Vec::new());
        for (query, parts) in EXAMPLES {
            let subject = Subject::load(&query.replace('#', parts[0])).unwrap();
            let trial = subject.on(&setup, &none);
            let baseline = subject.baseline(0, &trial, session).unwrap();
            assert!(baseline.probes.iter().all(Option::is_some), "a probe of {query} fails");
            for (index, part) in parts.iter().enumerate() {
                let text = query.replace('#', part);
                let likeness = subject.judge(&baseline, &text, &trial, session).unwrap();
                if matches!(likeness, Likeness::Different(_)) != (index + 1 == parts.len()) {
                    wrong.push((text, likeness));
                }
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    });
}

#[test]
fn a_write_that_fails_spares_the_next() {
    with_session(|session| {
        let texts = ["UNWIND [0] AS x CREATE ({y: 1 / x})", "CREATE ()"];
        let (subject, none) = (Subject::load(texts[1]).unwrap(), Fields::new());
        let answers = run(session, &subject.on(&[], &none), &texts).unwrap();
        assert!(matches!(answers[..], [Err(_), Ok(_)]), "{answers:?}");
    });
}
