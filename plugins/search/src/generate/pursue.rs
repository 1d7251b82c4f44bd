//! Finds a mutant's ways to a fault, or the cheapest proof that it has none.

use mutrig_sdk::{Result, Role, Scenario, Unspecified};

use super::ways::{Ways, ways};
use crate::{Budget, Job, Model, Mutant, Question};

pub enum Finding {
    /// The actions of a shortest way.
    Way(Vec<u32>),
    NoWay,
    Unknown,
}

/// Looks for a way as if every action were an input, in a few searches that may each do so much
/// work. Also returns the work that it did.
pub fn plain_way(
    model: &impl Model,
    system: &impl Mutant,
    question: Question,
    work: u64,
    job: &Job,
) -> Result<(Finding, u64)> {
    let (pursuit, budget) = (Pursuit::new(model, 1), Budget::whole(job, u64::MAX, work));
    let ways = pursuit.search(system, &pursuit.plain, question, 1, &budget)?;
    let finding = match ways.first() {
        Some(actions) => Finding::Way(actions),
        None if ways.complete => Finding::NoWay,
        None => Finding::Unknown,
    };
    Ok((finding, budget.spent()))
}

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

    /// `focused` carries what one attempt has learned on to the next.
    pub fn ways<S: Mutant>(
        &self,
        mutant: &S,
        question: Question,
        focused: &mut Option<S>,
        budget: &Budget,
    ) -> Result<Ways> {
        let real = self.model.scenario();
        *focused = focused.take().or_else(|| mutant.focused(question));
        if let Some(focused) = focused {
            let first = self.first_way(focused, question, budget)?;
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

    /// Refines the focused mutant until its way, if it has one, is the mutant's too.
    fn first_way<S: Mutant>(
        &self,
        focused: &mut S,
        question: Question,
        budget: &Budget,
    ) -> Result<Ways> {
        loop {
            let first = self.search(focused, &self.plain, question, 1, budget)?;
            if first.found.is_empty() && first.complete {
                return Ok(first);
            }
            match focused.refined(first.first().as_deref()) {
                None => return Ok(first),
                // With a larger budget the coarser system may yet be the easier.
                Some(mut finer) if !first.complete => {
                    return self.first_way(&mut finer, question, budget);
                }
                Some(finer) => *focused = finer,
            }
        }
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
