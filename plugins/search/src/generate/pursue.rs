//! Finds a mutant's ways to a fault, or the cheapest proof that it has none.

use mutrig_sdk::{Result, Role, Scenario, Unspecified};

use super::ways::{Ways, ways};
use crate::{Budget, Model, Mutant, Question};

pub struct Pursuit<'a, M> {
    model: &'a M,
    /// Any action can be sent at any time. Every way that a test can take is also a way here, where
    /// it is far cheaper to search.
    plain: Scenario,
    /// The model's own scenario is like that.
    is_plain: bool,
    k: u32,
}

impl<'a, M: Model> Pursuit<'a, M> {
    pub fn new(model: &'a M, k: u32) -> Self {
        let real = model.scenario();
        let (roles, unspecified) = (vec![Role::Input; real.roles.len()], Unspecified::Ignored);
        let plain = Scenario { roles, unspecified, setup: Vec::new(), ..real.clone() };
        Self { model, is_plain: plain == *real, plain, k }
    }

    pub fn ways(&self, mutant: &impl Mutant, question: Question, budget: &Budget) -> Result<Ways> {
        let real = self.model.scenario();
        if let Some(focused) = mutant.focused(question) {
            let first = self.search(&focused, &self.plain, question, 1, budget)?;
            let none = first.found.is_empty();
            if none && first.complete || self.is_plain && (none || self.k == 1) {
                return Ok(first);
            }
            if self.is_plain {
                let all = ways(self.model, mutant, real, question, self.k, budget)?;
                return Ok(if all.found.is_empty() {
                    Ways { complete: false, ..first }
                } else {
                    all
                });
            }
        }
        self.search(mutant, real, question, self.k, budget)
    }

    /// Where the mutant has too many states, its abstractions may still show that it has no way.
    fn search(
        &self,
        mutant: &impl Mutant,
        scenario: &Scenario,
        question: Question,
        k: u32,
        budget: &Budget,
    ) -> Result<Ways> {
        let own = ways(self.model, mutant, scenario, question, k, budget)?;
        if own.found.is_empty() && !own.complete {
            // Where inputs are free, what a mutant shows decides which it may be sent.
            let faithful = scenario.unspecified == Unspecified::Free;
            for abstraction in (0..).map_while(|level| mutant.abstraction(level, faithful)) {
                let coarse = ways(self.model, &abstraction, scenario, question, 1, budget)?;
                if coarse.found.is_empty() {
                    return Ok(coarse);
                }
            }
        }
        Ok(own)
    }
}
