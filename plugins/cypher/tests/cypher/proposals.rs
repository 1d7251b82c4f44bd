use mutrig_sdk::{Proposal, ProposeRequest};

use crate::{load, mutants, queries};

fn propose(query: &str, part: &str) -> Vec<Proposal> {
    let model = load(query).unwrap();
    let edits = mutants(&*model).into_iter().find(|it| it.text.contains(part)).unwrap().edits;
    queries(&*model).propose(&ProposeRequest { edits, seed: 3, count: 4 }).unwrap()
}

#[test]
fn the_first_proposal_is_the_boundary_and_nothing_more() {
    let query = "MATCH (p:Person) WHERE p.age > 65 AND p.city = 'Oslo' RETURN p.name";
    let proposals = propose(query, ">= 65");
    assert_eq!(proposals[0].setup, "CREATE (:Person {age: 65, city: 'Oslo'})");
    assert_eq!(proposals, propose(query, ">= 65"));
}

#[test]
fn a_fault_past_a_large_limit_gets_enough_rows() {
    let query = "MATCH (:A {id: $id})-->(b:B) WITH b ORDER BY b.x, b.y LIMIT 50 MATCH (b)-->(c) RETURN b.y, c";
    assert!(propose(query, "b.y DESC")[0].graph.relationships.len() > 50);
}

#[test]
fn an_equivalent_mutant_gets_none() {
    assert_eq!(propose("MATCH (a) WHERE a.x > 5 AND a.x > 3 RETURN a", ">= 3"), []);
}

#[test]
fn a_function_that_is_not_forecast_still_gets_cases() {
    assert!(!propose("MATCH (a) WHERE vendor.score(a.x) > 5 RETURN a", ">= 5").is_empty());
}

#[test]
fn shrinking_takes_something_away_and_gives_statements() {
    let query = "UNWIND $ids AS id MATCH (a:`My Label` {id: id, s: 'it\\'s'})-[:R]->(b) RETURN b";
    let whole = propose(query, "<-[:R]-").pop().unwrap();
    let smaller = queries(&*load(query).unwrap()).shrink(&whole).unwrap();
    assert!(!smaller.is_empty());
    for Proposal { setup, literal, .. } in smaller {
        assert!(setup.len() + literal.len() < whole.setup.len() + whole.literal.len());
        load(format!("{setup}; RETURN {literal}")).unwrap();
    }
}
