//! Why a mutant reaches no fault.

use mutrig_search::{Budget, Question};

use super::rule::{Link, Rule};
use super::variant::Variant;

pub fn avoids(mutant: &Variant, question: Question, _: &Budget) -> bool {
    question != Question::Deadlock
        && mutant.original.avoided.contains(&question)
        && restricts(mutant)
}

/// Whether each firing of the mutant is one of the original.
fn restricts(mutant: &Variant) -> bool {
    let narrower = |(before, after): (Link, Link)| {
        (after.clears, after.delta) == (before.clears, before.delta)
            && after.least >= before.least
            && after.most <= before.most
    };
    let restricted = |(before, after): (&Rule, Option<&Rule>)| {
        after.is_none_or(|after| before.differences(after).all(narrower))
    };
    mutant.tokens.is_empty()
        && !mutant.original.rules().prioritised
        && mutant.pairs().all(restricted)
}
