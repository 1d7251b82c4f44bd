//! The TCK's queries. Tests that need Neo4j take a seeded sample, unless MUTRIG_THOROUGH is set.

use mutrig_sdk::{Access, Datum, Fields, Likeness};

use super::lab::{Subject, run, with_session};
use super::tck::{Scenario, scenarios};

fn sample(count: usize) -> impl Iterator<Item = (Scenario, Subject)> {
    let mut all = scenarios();
    fastrand::Rng::with_seed(8).shuffle(&mut all);
    all.truncate(if std::env::var_os("MUTRIG_THOROUGH").is_some() { usize::MAX } else { count });
    all.into_iter().map(|scenario| {
        let subject = Subject::load(&scenario.query).unwrap();
        (scenario, subject)
    })
}

#[test]
fn every_valid_query_parses() {
    for Scenario { setup, query, .. } in scenarios() {
        for text in setup.iter().chain([&query]) {
            let subject = Subject::load(text).unwrap_or_else(|cause| panic!("{cause} in {text}"));
            assert_eq!(subject.statements.len(), 1, "{text}");
        }
    }
}

#[test]
fn no_read_query_kills_itself() {
    with_session(|session| {
        let (mut compared, mut refused) = (0, 0);
        let reads = sample(120).filter(|(_, it)| it.statements[0].command.access == Access::Reads);
        for (Scenario { setup, parameters, query }, subject) in reads {
            let mut fields = Fields::new();
            if let Some(Ok(rows)) = parameters.map(|text| session.read(&text).unwrap())
                && let Datum::Map(map) = &rows[0][0]
            {
                fields.clone_from(map);
            }
            let trial = subject.on(&setup, &fields);
            // Some scenarios expect an error, and some use syntax that Neo4j 5 has dropped.
            let Ok(baseline) = subject.baseline(0, &trial, session) else {
                refused += 1;
                continue;
            };
            assert!(baseline.probes.iter().all(Option::is_some), "a probe of {query} fails");
            let likeness = subject.judge(&baseline, &query, &trial, session).unwrap();
            assert!(!matches!(likeness, Likeness::Different(_)), "{likeness:?} for {query}");
            compared += 1;
        }
        println!("{compared} queries were compared with themselves, and Neo4j refused {refused}");
        assert!(refused * 10 <= compared);
    });
}

#[test]
fn neo4j_compiles_nearly_all_mutants() {
    with_session(|session| {
        let (mut rng, none) = (fastrand::Rng::with_seed(8), Fields::new());
        let (mut tried, mut failures) = (0, Vec::new());
        for (Scenario { query, .. }, subject) in sample(150) {
            let mut compile = |text: &str| {
                run(session, &subject.on(&[], &none), &[&format!("EXPLAIN {text}")])
                    .unwrap()
                    .remove(0)
            };
            let runs = subject.statements[0].command.access <= Access::Writes;
            let Some(mutant) = rng.choice(subject.mutants()).filter(|_| runs) else { continue };
            match compile(&mutant.text) {
                Err(_) if compile(&query).is_err() => continue,
                Err(failure) => failures.push(format!(
                    "{} {}: {}",
                    mutant.operator,
                    mutant.description,
                    failure.text()
                )),
                Ok(_) => {}
            }
            tried += 1;
        }
        println!("Neo4j refused {} of {tried} mutants: {failures:#?}", failures.len());
        assert!(failures.len() * 50 <= tried);
    });
}
