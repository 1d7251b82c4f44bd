//! A tester who knows the model, and faces a target that may be a mutant.

use std::collections::BTreeSet;

use mutrig_sdk::{Observation, Test, Unspecified};

use super::system::{BOOT, End, NODES, OFF, System};
use crate::reference::{Marking, Reached, reach};

/// The states that a correct target may be in.
pub type Belief = BTreeSet<Marking>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub target: Marking,
    pub belief: Belief,
    /// The target has shown what the model rules out.
    pub exposed: bool,
}

pub struct Tester<'a> {
    pub model: &'a System,
    pub target: &'a System,
}

pub fn off() -> Pair {
    Pair { target: OFF, belief: [OFF].into(), exposed: false }
}

/// The inputs of a test, from the boot on, each with what the target must show for it to go on.
pub fn steps(test: &Test) -> impl Iterator<Item = (u32, Option<&Observation>)> {
    let inputs = [BOOT].into_iter().chain(test.inputs.iter().map(|it| it.action));
    let choice = |step| test.choices.iter().find(|it| it.step == step).map(|it| &it.observation);
    inputs.zip((0..).map(choice))
}

impl System {
    pub fn may_be_sent(&self, belief: &Belief, input: u32) -> bool {
        self.scenario.unspecified == Unspecified::Ignored
            || belief.iter().all(|state| self.enables(state, input) == Some(true))
    }

    /// All that a correct target may do with the input.
    pub fn allowed(&self, belief: &Belief, input: u32) -> Option<Vec<End>> {
        let ends = belief.iter().map(|state| Some(self.step(state, input)?.ends));
        Some(ends.collect::<Option<Vec<_>>>()?.concat())
    }
}

impl Tester<'_> {
    /// `choice` leaves out the other allowed answers. A target that hangs ends up `OFF`.
    pub fn send(&self, pair: &Pair, input: u32, choice: Option<&Observation>) -> Option<Vec<Pair>> {
        let allowed = self.model.allowed(&pair.belief, input)?;
        let answers = self.target.step(&pair.target, input)?;
        let mut next = Vec::from_iter(answers.hangs.then(|| Pair { exposed: true, ..off() }));
        for End { observation, state, .. } in answers.ends {
            let agrees = |end: &&End| end.observation == observation;
            let exposed = pair.exposed || answers.hangs || !allowed.iter().any(|it| agrees(&it));
            let belief =
                allowed.iter().filter(|it| exposed || agrees(it)).map(|it| it.state.clone());
            if exposed || choice.is_none_or(|choice| *choice == observation) {
                next.push(Pair { target: state, belief: belief.collect(), exposed });
            }
        }
        Some(next)
    }

    /// Where a test can end.
    pub fn run(&self, test: &Test) -> Option<BTreeSet<Pair>> {
        steps(test).try_fold([off()].into(), |pairs: BTreeSet<Pair>, (input, choice)| {
            let send = |pair: Pair| match pair.exposed && pair.target == OFF {
                true => Some(vec![pair]),
                false => self.send(&pair, input, choice),
            };
            let next = pairs.into_iter().map(send).collect::<Option<Vec<_>>>()?;
            Some(next.into_iter().flatten().collect())
        })
    }

    pub fn exposes(&self, test: &Test) -> Option<bool> {
        let shorter = |length| Test { inputs: test.inputs[..length].to_vec(), ..test.clone() };
        for length in 0..=test.inputs.len() {
            if self.run(&shorter(length))?.iter().any(|pair| pair.exposed) {
                return Some(true);
            }
        }
        Some(false)
    }

    /// All that any test can come to, going on from the pairs that are `open`.
    pub fn explore(&self, open: impl Fn(&Pair) -> bool) -> Reached<Pair> {
        reach([off()], NODES, |pair| {
            let mut inputs = self.model.alphabet(&pair.target);
            inputs.retain(|&input| open(pair) && self.model.may_be_sent(&pair.belief, input));
            let next = inputs.into_iter().map(|input| self.send(pair, input, None));
            Some(next.collect::<Option<Vec<_>>>()?.concat())
        })
    }

    pub fn can_expose(&self) -> Option<bool> {
        self.explore(|pair| !pair.exposed).contains(|pair| pair.exposed)
    }
}
