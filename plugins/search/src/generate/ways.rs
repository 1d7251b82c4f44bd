//! A mutant's shortest input sequences to a fault.

use std::collections::VecDeque;

use mutrig_sdk::{Result, Unspecified};

use crate::collections::{Numbered, slot};
use crate::steps::{End, OFF, Pair, Product};
use crate::{Budget, Model, Question, System, Usage};

pub struct Ways {
    /// Shortest first, and in the order of their inputs. Each begins with the boot.
    pub found: Vec<Vec<u32>>,
    /// As many were found as were asked for, or there are no more.
    pub complete: bool,
}

/// Where input sequences lead a mutant. What it learns serves every fault.
pub struct Maze<'a, M, S> {
    pub product: Product<'a, M, S>,
    /// Where the original decides which inputs may be sent, a node is one of these. Elsewhere it is
    /// a state of the mutant.
    pairs: Option<Numbered<Pair>>,
}

impl<'a, M: Model, S: System> Maze<'a, M, S> {
    pub fn new(model: &'a M, mutant: &'a S) -> Self {
        let free = model.scenario().unspecified == Unspecified::Free;
        let pairs = free.then(|| Numbered::from_iter([Pair::OFF]));
        Self { product: Product::new(model, mutant), pairs }
    }

    /// The `k` shortest sequences on which the mutant can come to its first answer to the question.
    ///
    /// This is a breadth-first search of sequences, each with the nodes that it leads to. Only the
    /// first `k` sequences that come to a node go on from there.
    pub fn ways(&mut self, question: Question, k: u32, budget: &Budget) -> Result<Ways> {
        // Each is an earlier sequence and one more input.
        let mut sequences = vec![(0, 0)];
        let mut queue = VecDeque::from([(0, OFF)]);
        let mut visits: Vec<u32> = Vec::new();
        let (mut found, mut next, mut work) = (Vec::new(), Vec::new(), 0);
        let before = self.usage().work;
        while let Some((sequence, node)) = queue.pop_front() {
            let usage = self.usage();
            let bytes = usage.bytes + 32 * sequences.len() as u64;
            if !budget.allows(Usage { work: usage.work - before + work, bytes, ..usage }) {
                return Ok(Ways { found, complete: false });
            }
            self.successors(node, &mut next)?;
            if queue.front().is_some_and(|front| front.0 == sequence) {
                continue;
            }
            work += 1 + next.len() as u64 / 2;
            next.sort_unstable();
            next.dedup();
            for group in next.chunk_by(|one, other| one.0 == other.0) {
                let longer = sequences.len();
                let (queued, mut arrived) = (queue.len(), false);
                for &(_, node) in group {
                    let visits = slot(&mut visits, node);
                    if *visits == k {
                        continue;
                    }
                    *visits += 1;
                    if self.answers(node, question) {
                        arrived = true;
                    } else {
                        queue.push_back((longer, node));
                    }
                }
                if arrived || queue.len() > queued {
                    sequences.push((sequence, group[0].0));
                }
                found.extend(arrived.then(|| spell(&sequences, longer)));
                if found.len() == k as usize {
                    return Ok(Ways { found, complete: true });
                }
            }
            next.clear();
        }
        Ok(Ways { found, complete: self.product.mutant.exact })
    }

    /// Appends each input with each node that it can lead to.
    fn successors(&mut self, node: u32, next: &mut Vec<(u32, u32)>) -> Result<()> {
        let Some(pairs) = &mut self.pairs else {
            let edges = self.product.mutant.expand(node).iter();
            next.extend(edges.filter_map(|edge| Some((edge.input, edge.settled()?))));
            return Ok(());
        };
        let pair = pairs[node as usize];
        for input in self.product.inputs(pair)? {
            for (pair, _) in self.product.step(pair, input)? {
                if pair.mutant != End::Hung {
                    next.push((input, pairs.insert_full(pair).0 as u32));
                }
            }
        }
        Ok(())
    }

    fn answers(&mut self, node: u32, question: Question) -> bool {
        let end = self.pairs.as_ref().map_or(End::Settled(node), |all| all[node as usize].mutant);
        self.product.answers_question(end, question)
    }

    fn usage(&self) -> Usage {
        match &self.pairs {
            Some(pairs) => self.product.usage(pairs.len() as u32),
            None => self.product.mutant.usage(),
        }
    }
}

fn spell(sequences: &[(usize, u32)], mut sequence: usize) -> Vec<u32> {
    let mut inputs = Vec::new();
    while sequence != 0 {
        inputs.push(sequences[sequence].1);
        sequence = sequences[sequence].0;
    }
    inputs.reverse();
    inputs
}
