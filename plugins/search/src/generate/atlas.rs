//! The one search of the original that serves all mutants.

use mutrig_sdk::{Limit, Result};

use crate::collections::{Tree, slot};
use crate::steps::{Beliefs, Branch, OFF, Step};
use crate::{Budget, Job, Model, System, parallel};

/// The beliefs that tests can lead to, and a shortest way to each.
pub struct Atlas<'a, M> {
    pub beliefs: Beliefs<'a, M>,
    /// What kept it from being whole.
    pub limit: Option<Limit>,
    /// The expanded beliefs, nearest first.
    pub order: Vec<u32>,
    tree: Tree<u32, Branch>,
}

/// A way from the boot: the atlas's way to a belief, and further steps from there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    pub anchor: u32,
    pub steps: Vec<Step>,
}

impl<'a, M: Model> Atlas<'a, M> {
    pub fn new(mut beliefs: Beliefs<'a, M>, budget: &Budget, job: &Job) -> Result<Self> {
        let mut tree = Tree::new([OFF]);
        let (mut order, mut limit) = (Vec::new(), None);
        while let Some((index, belief)) = tree.visit() {
            // An earlier search may have used up the budget, but what it expanded is still free.
            if !beliefs.is_cheap(belief) && !budget.allows(beliefs.usage()) {
                limit = budget.limit()?;
                break;
            }
            if index % 4096 == 4095 {
                job.progress("states explored", index.into(), None);
            }
            for &branch in beliefs.expand(belief)?.iter().filter(|branch| branch.sendable) {
                tree.reach(branch.to, Some((index, branch)));
            }
            order.push(belief);
        }
        Ok(Self { beliefs, limit, order, tree })
    }

    /// Finds the ways anew, so that they send these inputs only where there is no other way.
    pub fn avoid(&mut self, avoided: &[u32]) {
        if avoided.is_empty() {
            return;
        }
        let mut tree = Tree::new([OFF]);
        for avoided in [avoided, &[]] {
            tree.rewind();
            while let Some((index, belief)) = tree.visit() {
                for &branch in self.beliefs.branches(belief) {
                    if branch.sendable && avoided.binary_search(&branch.input).is_err() {
                        tree.reach(branch.to, Some((index, branch)));
                    }
                }
            }
        }
        self.order.sort_by_cached_key(|&belief| tree.find(belief));
        self.tree = tree;
    }

    pub fn model(&self) -> &'a M {
        self.beliefs.graph.system
    }

    /// The beliefs that were reached, expanded or not, nearest first.
    pub fn reached(&self) -> impl Iterator<Item = u32> {
        (0..self.tree.count()).map(|index| self.tree.node(index))
    }

    /// For each mutant, the first belief where it may leave the original. On the way there it
    /// cannot.
    pub fn departures(
        &self,
        mutants: &[Option<M::Mutant<'a>>],
        job: &Job,
    ) -> Result<Vec<Option<u32>>> {
        let mut listed: Vec<bool> = Vec::new();
        let footprints = self
            .order
            .iter()
            .flat_map(|&belief| self.beliefs.footprint(belief).map(move |state| (state, belief)));
        let (states, beliefs): (Vec<&[u8]>, Vec<u32>) = footprints
            .filter(|&(state, _)| !std::mem::replace(slot(&mut listed, state), true))
            .map(|(state, belief)| (&self.beliefs.graph.states[state], belief))
            .unzip();
        let (first, initial) = (self.model().first_difference(&states), self.model().initial());
        parallel::try_map(job.limits.threads, &mut Vec::from_iter(mutants), |mutant| match mutant {
            // A mutant may always be taken to depart at the boot.
            Some(mutant) if mutant.initial() != initial || !job.in_time()? => Ok(Some(OFF)),
            _ => Ok(mutant.as_ref().and_then(&first).map(|index| beliefs[index])),
        })
    }

    /// The branches that lead to a belief, from the last to the first.
    pub fn way_back(&self, belief: u32) -> impl Iterator<Item = Branch> {
        let ancestors = self.tree.find(belief).map(|index| self.tree.ancestors(index));
        ancestors.into_iter().flatten().map(|(_, branch)| branch)
    }

    pub fn steps(&self, route: &Route) -> Vec<Step> {
        let way = self.way_back(route.anchor).map(|branch| self.beliefs.step(branch));
        let mut steps: Vec<Step> = way.collect();
        steps.reverse();
        steps.extend_from_slice(&route.steps);
        steps
    }
}
