//! Applies operators to a model, and gives each mutant its id.

use hashbrown::HashSet;
use mutrig_proto as proto;
use mutrig_sdk::{AnyOperator, Message, Model};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::{Error, Result};
use crate::plugins::Offered;

pub struct Mutant {
    pub id: String,
    pub operator: String,
    pub description: String,
    pub edits: Message,
    /// Of a combination: the ids of the mutants whose edits it has.
    pub parts: Vec<String>,
}

impl Mutant {
    pub fn named(&self) -> proto::Mutant {
        proto::Mutant {
            id: self.id.clone(),
            operator: self.operator.clone(),
            description: self.description.clone(),
            parts: self.parts.clone(),
            ..proto::Mutant::default()
        }
    }

    /// The mutant that has the edits of all of them.
    pub fn combining(parts: &[&Self]) -> Result<Self> {
        let ids = Vec::from_iter(parts.iter().map(|part| part.id.clone()));
        Ok(Self {
            id: Ids::default().of(ids.concat().as_bytes()),
            operator: "combination".into(),
            description: Vec::from_iter(parts.iter().map(|it| &*it.description)).join("; and "),
            edits: Message::join(parts.iter().map(|part| &part.edits))?,
            parts: ids,
        })
    }
}

/// `proceed` is asked before each operator, since a large net has millions of mutants.
pub fn list(
    model: &dyn Model,
    operators: &[&Offered<dyn AnyOperator>],
    proceed: impl Fn() -> Result<()>,
) -> Result<Vec<Mutant>> {
    let view = model.view()?;
    let (mut named, mut edits) = (Vec::new(), Vec::new());
    for Offered { name, object, .. } in operators {
        proceed()?;
        let mutations = object.mutate_encoded(&view);
        let mutations =
            mutations.map_err(|cause| Error::from(cause).within(format!("operator `{name}`")))?;
        for mutation in mutations {
            named.push((name, mutation.description));
            edits.push(mutation.edits);
        }
    }
    let mut kept = model.sift(&edits)?.into_iter().peekable();
    let all = (0..).zip(named.into_iter().zip(edits));
    let mut ids = Ids::default();
    let mutant = |(_, ((name, description), edits)): (_, ((&String, _), _))| Mutant {
        id: ids.of(format!("{name}\n{description}").as_bytes()),
        operator: name.clone(),
        description,
        edits,
        parts: Vec::new(),
    };
    Ok(all.filter(|(index, _)| kept.next_if_eq(index).is_some()).map(mutant).collect())
}

/// Hands out short ids that derive from content, and never the same one twice.
#[derive(Default)]
pub struct Ids(HashSet<u64>);

impl Ids {
    pub fn of(&mut self, content: &[u8]) -> String {
        // Seeding with the clash keeps many copies of one content from walking the same chain.
        let mut id = xxh3_64_with_seed(content, 0) >> 16;
        while !self.0.insert(id) {
            id = xxh3_64_with_seed(content, id ^ self.0.len() as u64) >> 16;
        }
        format!("{id:012x}")
    }
}
