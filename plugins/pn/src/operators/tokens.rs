//! Operators on the initial marking.

use mutrig_sdk::Span;
use mutrig_sdk::views::net::{Edit, MAX_TOKENS, Net};

use super::samples::places_for_tokens;
use super::{Mutation, place_names};

pub fn add(net: &Net) -> Vec<Mutation> {
    steps(net, 1).iter().map(|step| step.alone("more")).collect()
}

pub fn remove(net: &Net) -> Vec<Mutation> {
    steps(net, -1).iter().map(|step| step.alone("fewer")).collect()
}

pub fn relocate(net: &Net) -> Vec<Mutation> {
    let (targets, sample) = (steps(net, 1), places_for_tokens(net));
    let mut mutants = Vec::new();
    for (index, from) in steps(net, -1).iter().enumerate() {
        let tried = sample.at(index).filter_map(|it| targets.get(it));
        mutants.extend(tried.filter(|to| to.name != from.name).map(|to| Mutation {
            description: format!("a token starts in {} instead of {}", to.name, from.name),
            span: from.span,
            edits: vec![from.edit, to.edit],
        }));
    }
    sample.mark(mutants)
}

/// A change by one token that a place has the tokens or the room for.
struct Step {
    name: String,
    span: Span,
    edit: Edit,
}

fn steps(net: &Net, by: i32) -> Vec<Step> {
    let places = (0..).zip(&net.places).zip(place_names(net));
    let steps = places.filter_map(|((index, place), name)| {
        let tokens = place.tokens.checked_add_signed(by)?;
        let edit = Edit::SetTokens { place: index, tokens };
        (tokens <= place.capacity.unwrap_or(MAX_TOKENS)).then_some(Step {
            name,
            span: place.span,
            edit,
        })
    });
    steps.collect()
}

impl Step {
    fn alone(&self, comparative: &str) -> Mutation {
        let description = format!("{} starts with one token {comparative}", self.name);
        Mutation { description, span: self.span, edits: vec![self.edit] }
    }
}
