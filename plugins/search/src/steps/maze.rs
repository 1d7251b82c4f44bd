//! Where input sequences lead a mutant.

use mutrig_sdk::{Event, Result, Scenario, Unspecified};

use super::{End, Graph, OFF, Pair, Product};
use crate::collections::Numbered;
use crate::{Model, Question, System, Usage};

pub struct Maze<'a, M, S> {
    pub product: Product<'a, M, S>,
    /// Where the original decides which inputs may be sent, a node is one of these. Elsewhere it is
    /// a state of the mutant.
    pairs: Option<Numbered<Pair>>,
}

impl<'a, M: Model, S: System> Maze<'a, M, S> {
    pub fn new(model: &'a M, mutant: &'a S, scenario: &'a Scenario) -> Self {
        let free = scenario.unspecified == Unspecified::Free;
        let pairs = free.then(|| Numbered::from_iter([Pair::OFF]));
        let mut product = Product::new(model, mutant);
        product.mutant = Graph::new(mutant, scenario, model.signature());
        Self { product, pairs }
    }

    /// Appends each input with each node that it can lead to.
    pub fn successors(&mut self, node: u32, next: &mut Vec<(u32, u32)>) -> Result<()> {
        let Some(pairs) = &mut self.pairs else {
            let edges = self.product.mutant.expand(node).iter();
            next.extend(edges.filter_map(|edge| Some((edge.input, edge.settled()?))));
            return Ok(());
        };
        let pair = pairs[node as usize];
        for input in self.product.inputs(pair)? {
            for (pair, _) in self.product.step(pair, input)? {
                if pair.mutant.state().is_some() {
                    next.push((input, pairs.insert_full(pair).0 as u32));
                }
            }
        }
        Ok(())
    }

    fn end(&self, node: u32) -> End {
        self.pairs.as_ref().map_or(End::Settled(node), |pairs| pairs[node as usize].mutant)
    }

    /// The mutant's state, once it has booted.
    pub fn state(&self, node: u32) -> Option<&[u8]> {
        match self.end(node) {
            End::Settled(state) if state != OFF => Some(&self.product.mutant.states[state]),
            _ => None,
        }
    }

    pub fn answers(&self, node: u32, question: Question) -> bool {
        self.product.answers_question(self.end(node), question)
    }

    pub fn usage(&self) -> Usage {
        match &self.pairs {
            Some(pairs) => self.product.usage(pairs.len() as u32),
            None => self.product.mutant.usage(),
        }
    }

    pub fn event(&self, input: u32) -> Event {
        let Product { beliefs, mutant, .. } = &self.product;
        if self.pairs.is_some() { &beliefs.graph.alphabet } else { &mutant.alphabet }.event(input)
    }
}
