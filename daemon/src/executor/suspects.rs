//! Finds the mutants that a failing target behaved like.

use std::collections::BTreeSet;

use mutrig_sdk::{Behaviour, ImitateRequest, Scenario, Trace};

use super::judge::Step;
use super::runner::inputs_of;
use crate::context::Context;
use crate::error::Result;
use crate::mutants::Mutant;

const MAX_SUSPECTS: usize = 5;
/// The most steps of passed tests, and again of failed ones, that suspects are held against.
const MAX_EVIDENCE_STEPS: usize = 5_000;

/// A sample of what the target did in the whole run.
#[derive(Default)]
pub struct Evidence {
    pub passed: Vec<Trace>,
    failed: Vec<Trace>,
    /// Of passed and of failed tests.
    steps: [usize; 2],
}

impl Evidence {
    pub fn add(&mut self, steps: &[Step]) {
        let has_failed = steps.iter().any(Step::is_wrong);
        let count = &mut self.steps[usize::from(has_failed)];
        if *count + steps.len() <= MAX_EVIDENCE_STEPS {
            *count += steps.len();
            if has_failed { &mut self.failed } else { &mut self.passed }.push(trace(steps));
        }
    }

    /// For each failure, those mutants that could have produced it which explain most of the run.
    pub fn suspects<'a>(
        &self,
        failures: Vec<Trace>,
        mutants: &'a [Mutant],
        (behaviour, scenario): (&dyn Behaviour, &Scenario),
        context: &Context,
    ) -> Result<Vec<Vec<&'a Mutant>>> {
        let imitate = |candidates: &[u32], traces| {
            let mutants =
                candidates.iter().map(|&index| mutants[index as usize].edits.clone()).collect();
            let request = ImitateRequest {
                scenario: scenario.clone(),
                mutants,
                traces,
                limits: context.limits(),
            };
            behaviour.imitate(&request, &context.host())
        };
        let imitators = imitate(&(0..mutants.len() as u32).collect::<Vec<_>>(), failures)?;
        let candidates =
            Vec::from_iter(imitators.iter().flatten().copied().collect::<BTreeSet<_>>());
        let mut explained = vec![0; mutants.len()];
        let traces = [&self.passed[..], &self.failed].concat();
        for &candidate in imitate(&candidates, traces)?.iter().flatten() {
            explained[candidates[candidate as usize] as usize] += 1;
        }
        let best = |imitators: Vec<u32>| {
            let most = imitators.iter().map(|&index| explained[index as usize]).max();
            let best =
                imitators.into_iter().filter(|&index| Some(explained[index as usize]) == most);
            let mut best: Vec<_> = best.map(|index| &mutants[index as usize]).collect();
            // The smallest change is the likeliest mistake.
            best.sort_by_key(|mutant| mutant.edits.0.len());
            best.truncate(MAX_SUSPECTS);
            best
        };
        Ok(imitators.into_iter().map(best).collect())
    }
}

pub fn trace(steps: &[Step]) -> Trace {
    let settled = steps.iter().filter(|step| step.seen.values().is_some());
    Trace {
        inputs: inputs_of(steps),
        observations: settled.map(|step| step.seen.observation()).collect(),
    }
}
