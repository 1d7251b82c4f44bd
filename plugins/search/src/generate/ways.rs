//! A mutant's shortest input sequences to a fault.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mutrig_sdk::{Event, Result};

use crate::collections::{Numbered, slot};
use crate::steps::{Maze, OFF};
use crate::{Budget, Guide, Model, Mutant, Question, Usage};

pub struct Ways {
    /// Shortest first. Each begins with the boot.
    pub found: Vec<Vec<Event>>,
    /// As many were found as were asked for, or there are no more.
    pub complete: bool,
}

/// The `k` shortest sequences on which the scenario can bring the mutant to its first answer to the
/// question.
///
/// This is A*, in which the `k` shortest sequences that come to a node go on from there.
pub fn ways<M: Model>(
    model: &M,
    mutant: &impl Mutant,
    question: Question,
    k: u32,
    budget: &Budget,
) -> Result<Ways> {
    let (mut maze, mut guide) =
        (Maze::new(model, mutant, model.scenario()), mutant.guide(question));
    let mut arrivals = Arrivals { k, ..Arrivals::default() };
    // Each is an earlier sequence and one more input.
    let mut sequences = Numbered::from_iter([(u32::MAX, 0)]);
    let start = Visit { length: Reverse(0), depth: 0, sequence: Reverse(0), node: OFF, end: false };
    let mut queue = BinaryHeap::from([start]);
    let (mut found, mut next) = (Numbered::default(), Vec::new());

    while let Some(visit) = queue.pop() {
        let Visit { length: Reverse(length), depth, sequence: Reverse(sequence), node, end } =
            visit;
        let bytes = 96 * arrivals.all.len() as u64;
        if end {
            found.insert(sequence);
        }
        if found.len() == k as usize
            || !budget.allows(maze.usage() + Usage { states: 0, work: arrivals.work, bytes })
        {
            let complete = found.len() == k as usize;
            return Ok(Ways { found: spell(&maze, &sequences, &found), complete });
        }
        if end || arrivals.is_beaten(node, depth) {
            continue;
        }
        if let Some(state) = maze.state(node) {
            let Some(distance) = guide.distance(state, length - depth, &mut arrivals.work) else {
                continue;
            };
            if depth + distance > length {
                queue.push(Visit { length: Reverse(depth + distance), ..visit });
                continue;
            }
        }
        maze.successors(node, &mut next)?;
        for (input, node) in next.drain(..) {
            let (longer, depth) = ((sequence, input), depth + 1);
            if arrivals.admit(node, depth, longer) {
                let end = maze.answers(node, question);
                let length = Reverse(length.max(depth + u32::from(!end)));
                let sequence = Reverse(sequences.insert_full(longer).0 as u32);
                queue.push(Visit { length, end, depth, sequence, node });
            }
        }
    }
    Ok(Ways { found: spell(&maze, &sequences, &found), complete: maze.product.is_exact() })
}

/// A sequence at one of the nodes that it leads to. The greatest is the most promising.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    /// No way that goes on from here is shorter.
    length: Reverse<u32>,
    /// The node answers the question.
    end: bool,
    depth: u32,
    sequence: Reverse<u32>,
    node: u32,
}

/// The sequences that have come to each node.
#[derive(Default)]
struct Arrivals {
    k: u32,
    /// For each node, the index of its last arrival.
    last: Vec<Option<u32>>,
    all: Vec<Arrival>,
    work: u64,
}

struct Arrival {
    depth: u32,
    sequence: (u32, u32),
    previous: Option<u32>,
}

impl Arrivals {
    fn at(&self, node: u32) -> impl Iterator<Item = &Arrival> {
        let get = |index: Option<u32>| index.map(|index| &self.all[index as usize]);
        let last = get(self.last.get(node as usize).copied().flatten());
        std::iter::successors(last, move |arrival| get(arrival.previous))
    }

    /// Whether `k` sequences come to the node in fewer steps.
    fn is_beaten(&mut self, node: u32, depth: u32) -> bool {
        self.work += 1 + u64::from(self.k) / 8;
        self.at(node).filter(|arrival| arrival.depth < depth).count() >= self.k as usize
    }

    /// Records an arrival, unless it is known or `k` others are as short.
    fn admit(&mut self, node: u32, depth: u32, sequence: (u32, u32)) -> bool {
        if self.is_beaten(node, depth + 1) || self.at(node).any(|it| it.sequence == sequence) {
            return false;
        }
        let previous = slot(&mut self.last, node).replace(self.all.len() as u32);
        self.all.push(Arrival { depth, sequence, previous });
        self.work += 3;
        true
    }
}

fn spell<M: Model, S: Mutant>(
    maze: &Maze<M, S>,
    sequences: &Numbered<(u32, u32)>,
    found: &Numbered<u32>,
) -> Vec<Vec<Event>> {
    let inputs = |&(mut sequence): &u32| {
        let mut inputs = Vec::new();
        while sequence != 0 {
            let (earlier, input) = sequences[sequence as usize];
            inputs.push(maze.event(input));
            sequence = earlier;
        }
        inputs.reverse();
        inputs
    };
    found.iter().map(inputs).collect()
}
