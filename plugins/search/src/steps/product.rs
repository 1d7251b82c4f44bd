//! A mutant that is tested against the original.

use mutrig_sdk::{Result, Unspecified};

use super::{Beliefs, Branch, End, Graph, OFF};
use crate::collections::sorted_set;
use crate::{Model, Question, System, Usage};

/// Where the mutant is, and where the tester believes a correct target to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub mutant: End,
    pub belief: u32,
    /// The mutant has shown what the model rules out. From then on the belief holds every state
    /// that a correct target may be in.
    pub exposed: bool,
}

impl Pair {
    pub const OFF: Self = Self { mutant: End::Settled(OFF), belief: OFF, exposed: false };
}

pub struct Product<'a, M, S> {
    pub beliefs: Beliefs<'a, M>,
    pub mutant: Graph<'a, S>,
    work: u64,
}

impl<'a, M: Model, S: System> Product<'a, M, S> {
    pub fn new(model: &'a M, mutant: &'a S) -> Self {
        let beliefs = Beliefs::new(model);
        Self { mutant: Graph::beside(mutant, &beliefs.graph), beliefs, work: 0 }
    }

    /// Whether neither side has answers but those found.
    pub fn is_exact(&self) -> bool {
        self.mutant.is_exact() && !self.beliefs.graph.sampled
    }

    /// The inputs that either side enables or offers, as the beliefs label them.
    pub fn inputs(&mut self, pair: Pair) -> Result<Vec<u32>> {
        let original = self.beliefs.expand(pair.belief)?.iter().map(|branch| branch.input);
        let mut inputs: Vec<u32> = original.collect();
        inputs.extend(self.beliefs.refused(pair.belief));
        if let End::Settled(state) = pair.mutant {
            self.mutant.expand(state);
            inputs.extend(self.mutant.inputs_in(&mut self.beliefs.graph.alphabet, state));
        }
        Ok(sorted_set(inputs))
    }

    /// Where the input can lead, if it may be sent, each with the branch that a correct target
    /// would take to look the same.
    pub fn step(&mut self, pair: Pair, input: u32) -> Result<Vec<(Pair, Option<Branch>)>> {
        let End::Settled(state) = pair.mutant else { return Ok(vec![(pair, None)]) };
        let own = self.mutant.alphabet.import(&self.beliefs.graph.alphabet, input);
        let edges = self.mutant.answers(state, own);
        self.work += 6 * edges.len() as u64;
        let edges = edges.into_iter().filter(|edge| edge.end != End::Lost);
        let free = self.beliefs.graph.system.scenario().unspecified == Unspecified::Free;
        if pair.exposed && !free {
            return Ok(edges.map(|edge| (Pair { mutant: edge.end, ..pair }, None)).collect());
        }

        let branches = self.beliefs.answers(pair.belief, input)?;
        if !branches[0].sendable {
            return Ok(Vec::new());
        }
        let mut pairs = Vec::new();
        for edge in edges {
            let branch = self.beliefs.allowing(&branches, &self.mutant, edge);
            let branch = branch.filter(|_| !pair.exposed);
            let belief = match branch {
                Some(branch) => branch.to,
                None if free => self.beliefs.union(&branches),
                None => OFF,
            };
            pairs.push((Pair { mutant: edge.end, belief, exposed: branch.is_none() }, branch));
        }
        Ok(pairs)
    }

    pub fn answers_question(&self, mutant: End, question: Question) -> bool {
        matches!(mutant, End::Settled(state) if self.mutant.answers_question(state, question))
    }

    /// With this many pairs stored.
    pub fn usage(&self, pairs: u32) -> Usage {
        let own = Usage { states: pairs.into(), work: self.work, bytes: 96 * u64::from(pairs) };
        own + self.beliefs.usage() + self.mutant.usage()
    }
}
