//! Applies operators to a model, and gives each mutant its id.

use hashbrown::HashSet;
use mutrig_input::composed;
use mutrig_proto::event::Kind;
use mutrig_proto::{self as proto, Status};
use mutrig_sdk::{AnyOperator, Message, Model, Mutation, Span};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::context::Context;
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Mutant {
    pub id: String,
    pub operator: String,
    pub description: String,
    pub edits: Message,
    /// Where it is in the model's text. A combination is where its first part is.
    pub span: Span,
    /// Of a combination: the ids of the mutants whose edits it has.
    pub parts: Vec<String>,
    /// Why its edits make no valid model, if that is known without a search.
    pub flaw: Option<String>,
}

impl Mutant {
    pub fn named(&self) -> proto::Mutant {
        proto::Mutant {
            id: self.id.clone(),
            operator: self.operator.clone(),
            description: self.description.clone(),
            parts: self.parts.clone(),
            status: self.flaw.as_ref().map_or(Status::Unspecified, |_| Status::Invalid).into(),
            reason: self.flaw.clone(),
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
            span: parts.first().map_or(Span::default(), |part| part.span),
            parts: ids,
            ..Self::default()
        })
    }
}

/// The mutants that the model has sifted come first.
pub fn list(
    model: &dyn Model,
    operators: &[Box<dyn AnyOperator>],
    context: &Context,
) -> Result<Vec<Mutant>> {
    let view = model.view()?;
    let (mut sifted, mut validated) = (Vec::new(), Vec::new());
    for operator in operators {
        // A large net has millions of mutants.
        context.unless_cancelled()?;
        let info = operator.info();
        let blame = |cause: Error| cause.within(format!("operator `{}`", info.name));
        let mutations = operator.mutate_encoded(&view).map_err(|cause| blame(cause.into()))?;
        let made = mutations.into_iter().map(|Mutation { description, edits, span }| Mutant {
            span,
            operator: info.name.clone(),
            description,
            edits,
            ..Mutant::default()
        });
        if info.sifted {
            sifted.extend(made);
        } else {
            validated.extend(validate(made.collect(), model, context).map_err(blame)?);
        }
    }
    let (mut all, mut ids) = (sift(sifted, model)?, Ids::default());
    all.append(&mut validated);
    for Mutant { id, operator, description, .. } in &mut all {
        *id = ids.of(composed(&format!("{operator}\n{description}")).as_bytes());
    }
    Ok(all)
}

fn sift(mut mutants: Vec<Mutant>, model: &dyn Model) -> Result<Vec<Mutant>> {
    let edits = Vec::from_iter(mutants.iter().map(|mutant| mutant.edits.clone()));
    let (mut kept, mut indices) = (model.sift(&edits)?.into_iter().peekable(), 0..);
    mutants.retain(|_| indices.next().and_then(|index| kept.next_if_eq(&index)).is_some());
    Ok(mutants)
}

/// Notes the flaws of one operator's mutants, and warns of them once.
fn validate(mut mutants: Vec<Mutant>, model: &dyn Model, context: &Context) -> Result<Vec<Mutant>> {
    for mutant in &mut mutants {
        context.unless_cancelled()?;
        match model.validate(&mutant.edits) {
            Err(mutrig_sdk::Error::InvalidMutant(flaw)) => mutant.flaw = Some(flaw),
            valid => valid?,
        }
    }
    let mut flawed = mutants.iter().filter_map(|mutant| Some((mutant, mutant.flaw.as_ref()?)));
    if let Some((Mutant { operator, description, .. }, flaw)) = flawed.next() {
        let (count, total) = (flawed.count() + 1, mutants.len());
        context.emit(Kind::Note(format!(
            "the operator `{operator}` makes invalid mutants ({count} of {total}), such as \
             \"{description}\": {flaw}"
        )));
    }
    Ok(mutants)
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
