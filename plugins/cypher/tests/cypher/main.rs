//! The plugin without a database. What needs Neo4j is tested with the daemon.

mod files;
mod mutants;
mod proposals;

use mutrig_sdk::{File, Message, Model, Queries, Result};

const REALISTIC: &str = include_str!("../realistic.cypher");

fn load(text: impl Into<Vec<u8>>) -> Result<Box<dyn Model>> {
    mutrig_cypher::plugin().formalisms[0]
        .load(&File { name: "q.cypher".into(), bytes: text.into() })
}

fn queries(model: &dyn Model) -> Box<dyn Queries> {
    model.queries().unwrap().unwrap()
}

#[derive(Debug, PartialEq)]
struct Mutant {
    description: String,
    edits: Message,
    text: String,
    /// It is not sifted out.
    kept: bool,
}

fn mutants(model: &dyn Model) -> Vec<Mutant> {
    let (view, queries) = (model.view().unwrap(), queries(model));
    let operators = mutrig_cypher::plugin().operators;
    let all = Vec::from_iter(operators.iter().flat_map(|it| it.mutate_encoded(&view).unwrap()));
    let kept = model.sift(&Vec::from_iter(all.iter().map(|it| it.edits.clone()))).unwrap();
    let mutant = |(index, it): (u32, mutrig_sdk::Mutation)| Mutant {
        text: queries
            .variant(&it.edits)
            .map_or_else(|cause| cause.to_string(), |it| it.command.text),
        kept: kept.contains(&index),
        description: it.description,
        edits: it.edits,
    };
    (0..).zip(all).map(mutant).collect()
}
