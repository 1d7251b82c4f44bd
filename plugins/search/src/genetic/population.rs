//! Selection, crossover and mutation of sets of mutants.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::fitness::Fitness;
use crate::collections::sorted_set;

/// The indices of the mutants whose edits are made together, in order.
pub type Genome = Vec<u32>;

const SIZE: usize = 48;

pub struct Population {
    /// The smallest genome for each fitness, so that copies of one idea do not crowd out others.
    members: BTreeMap<Fitness, Genome>,
    /// The genes that do better than the original by themselves, kept in the same way.
    promising: BTreeMap<Fitness, u32>,
    original: Fitness,
    genes: u32,
}

impl Population {
    pub fn new(genes: u32, original: Fitness) -> Self {
        let members = BTreeMap::from([(original.clone(), Vec::new())]);
        Self { members, promising: BTreeMap::new(), original, genes }
    }

    pub fn admit(&mut self, genome: Genome, fitness: Fitness) {
        if let [gene] = genome[..]
            && fitness.rank() < self.original.rank()
        {
            self.promising.insert(fitness.clone(), gene);
        }
        if self.members.get(&fitness).is_none_or(|rival| genome.len() <= rival.len()) {
            self.members.insert(fitness, genome);
        }
        if self.members.len() > SIZE {
            self.members.pop_last();
        }
    }

    /// A child with at most so many genes.
    pub fn breed(&self, most: usize, random: &mut Rng) -> Genome {
        let mut genes = tournament(&self.members, random).cloned().unwrap_or_default();
        if random.bool() {
            let mate = tournament(&self.members, random).into_iter().flatten();
            genes.extend(mate.filter(|_| random.u8(..4) > 0));
        }
        random.shuffle(&mut genes);
        genes.truncate(most - 1);
        // Edits that show nothing until they come together can only be met by chance.
        let added = if random.bool() { 1 } else { most - genes.len() };
        for _ in 0..added {
            let promising = random.choice(self.promising.values()).filter(|_| random.bool());
            genes.push(promising.copied().unwrap_or_else(|| random.u32(..self.genes)));
        }
        sorted_set(genes)
    }
}

/// The better of two that are drawn.
fn tournament<'a, T>(ranked: &'a BTreeMap<Fitness, T>, random: &mut Rng) -> Option<&'a T> {
    ranked.values().nth(random.usize(..ranked.len()).min(random.usize(..ranked.len())))
}
