//! Finds a mutant's ways to a fault, or the cheapest proof that it has none.

use mutrig_sdk::{Result, Role, Unspecified};

use super::ways::{Rules, Ways, ways};
use crate::{Budget, Model, Mutant, Question};

pub fn pursue<S: Mutant>(
    model: &impl Model,
    mutant: &S,
    question: Question,
    k: u32,
    budget: &Budget,
) -> Result<Ways> {
    let scenario = model.scenario();
    let real = Rules { roles: &scenario.roles, free: scenario.unspecified == Unspecified::Free };
    let plain = Rules { roles: &vec![Role::Input; scenario.roles.len()], free: false };

    let search = |mutant: &S, rules: Rules, k| {
        let found = ways(model, mutant, rules, question, k, budget)?;
        if found.found.is_empty() && !found.complete {
            // Where inputs are free, what a mutant shows decides which it may be sent.
            for abstraction in (0..).map_while(|level| mutant.abstraction(level, rules.free)) {
                let found = ways(model, &abstraction, rules, question, 1, budget)?;
                if found.found.is_empty() {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    };

    // Every way that a test can take is also a way of plain moves, which are far cheaper to search.
    if let Some(focused) = mutant.focused(question) {
        let first = search(&focused, plain, 1)?;
        let none = first.found.is_empty();
        if none && first.complete || real == plain && (none || k == 1) {
            return Ok(first);
        }
        if real == plain {
            let all = ways(model, mutant, real, question, k, budget)?;
            return Ok(if all.found.is_empty() { Ways { complete: false, ..first } } else { all });
        }
    }
    search(mutant, real, k)
}
