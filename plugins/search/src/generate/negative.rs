//! Turns mutants' ways to faults into tests.

use std::collections::BTreeMap;

use mutrig_sdk::{Event, Result, Scenario, Unspecified};

use super::judge::Case;
use crate::collections::Tree;
use crate::steps::{Branch, Pair, Product, Step};
use crate::{Model, Question, System};

/// A mutant's way to a fault.
pub struct Way {
    pub steps: Vec<Step>,
    /// The mutant can answer it with an observation that the model rules out.
    pub exposes: bool,
}

/// Runs the inputs on the mutant, and follows its best run: one that ends at the fault and, if it
/// can, shows a difference. `None` if the model itself crashes on them.
pub fn replay<M: Model, S: System>(
    product: &mut Product<M, S>,
    inputs: &[Event],
    question: Question,
) -> Result<Option<Way>> {
    let mut tree = Tree::<(usize, Pair), Option<Branch>>::new([(0, Pair::OFF)]);
    let mut ends = Vec::new();
    while let Some((index, (sent, pair))) = tree.visit() {
        let Some(input) = inputs.get(sent) else {
            ends.push((!product.answers_question(pair.mutant, question), !pair.exposed, index));
            continue;
        };
        let input = product.beliefs.label(input);
        for (next, branch) in product.step(pair, input)? {
            tree.reach((sent + 1, next), Some((index, branch)));
        }
    }
    let Some((_, hidden, end)) = ends.into_iter().min() else { return Ok(None) };
    let step = |(branch, input): (Option<Branch>, &Event)| {
        branch.map_or(Step::sending(input.clone()), |branch| product.beliefs.step(branch))
    };
    let steps: Vec<Step> = tree.path(end).1.into_iter().zip(inputs).map(step).collect();
    Ok(Some(Way { exposes: !hidden || exposes(product, &steps)?, steps }))
}

/// Whether any run that makes the steps' choices shows a difference.
fn exposes<M: Model, S: System>(product: &mut Product<M, S>, steps: &[Step]) -> Result<bool> {
    let mut tree = Tree::<(usize, Pair), ()>::new([(0, Pair::OFF)]);
    while let Some((_, (sent, pair))) = tree.visit() {
        let Some(step) = steps.get(sent) else { continue };
        let input = product.beliefs.label(&step.input);
        for (next, branch) in product.step(pair, input)? {
            let Some(branch) = branch else { return Ok(true) };
            if product.beliefs.step(branch) == *step {
                tree.reach((sent + 1, next), None);
            }
        }
    }
    Ok(false)
}

pub struct Test {
    pub fault: u32,
    pub steps: Vec<Step>,
    pub mutants: Vec<u32>,
    /// Those of its mutants that it kills.
    pub exposed: Vec<u32>,
}

/// One test for each distinct fault and input sequence, shortest first.
pub fn tests(scenario: &Scenario, cases: &[Case]) -> Vec<Test> {
    let mut tests: BTreeMap<_, Vec<Test>> = BTreeMap::new();
    for (case, mutant) in cases.iter().zip(0..) {
        for (fault, way) in case.ways() {
            let inputs: Vec<Event> = way.steps.iter().map(|step| step.input.clone()).collect();
            let alike = tests.entry((fault, inputs.len(), inputs)).or_default();
            // Where a choice decides which inputs may follow, a test cannot do without it.
            let merges = |test: &Test| {
                scenario.unspecified == Unspecified::Ignored || test.steps == way.steps
            };
            let index = alike.iter().position(merges).unwrap_or_else(|| {
                let (mutants, exposed) = Default::default();
                alike.push(Test { fault, steps: way.steps.clone(), mutants, exposed });
                alike.len() - 1
            });
            let test = &mut alike[index];
            for (step, own) in test.steps.iter_mut().zip(&way.steps) {
                step.choice.take_if(|choice| Some(&*choice) != own.choice.as_ref());
            }
            test.mutants.push(mutant);
            test.exposed.extend(way.exposes.then_some(mutant));
        }
    }
    tests.into_values().flatten().collect()
}
