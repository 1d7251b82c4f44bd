//! How hard to try, where the job does not say.

use mutrig_sdk::Result;

use crate::collections::Numbered;
use crate::steps::Graph;
use crate::system::parameterised;
use crate::{Budget, Job, Model, Outline};

/// The share of most default budgets that a model with data gets.
const DATA_SHARE: u64 = 16;
/// The states that each scout may find, and its work.
const SCOUT: (u64, u64) = (8_000, 1_500_000);
/// The same for mapping the original and for checking it, beyond what scouts found: without data,
/// with it, and with arguments that are sampled or are solved in endless states.
const MAP: [(u64, u64); 3] = [(200_000, 200_000_000), (30_000, 12_000_000), (10_000, 2_000_000)];
const CHECK: [(u64, u64); 3] = [(5_000_000, u64::MAX), (300_000, u64::MAX), (50_000, 10_000_000)];

/// A model with variables or arguments seldom has an end of states. Its searches would use up any
/// budget and prove nothing, so they get less, and look far rather than wide.
#[derive(Clone, Copy)]
pub struct Effort {
    pub has_data: bool,
    /// Each state costs much, and no search is likely to end in a proof.
    is_hopeless: bool,
}

impl Effort {
    /// Sends out the scouts, and also returns the states that they found.
    pub fn scout<M: Model>(
        graph: &mut Graph<M>,
        outline: &Outline,
        job: &Job,
    ) -> Result<(Self, Numbered<u32>)> {
        let (states, work) = job.limits.states.map_or(SCOUT, |states| (states / 8, u64::MAX));
        let (scouted, endless) = graph.scout(outline, &Budget::whole(job, states, work))?;
        let has_arguments = parameterised(graph.system.signature()).next().is_some();
        let has_data = has_arguments || !outline.variables.is_empty();
        let is_hopeless = graph.sampled || has_arguments && endless;
        Ok((Self { has_data, is_hopeless }, scouted))
    }

    pub fn share(self, default: u64) -> u64 {
        self.pick([default, default / DATA_SHARE])
    }

    /// The first for a model without data, and else the second.
    pub fn pick<T: Copy>(self, choices: [T; 2]) -> T {
        choices[usize::from(self.has_data)]
    }

    pub fn mapping<'a>(self, graph: &Graph<impl Model>, job: &'a Job) -> Budget<'a> {
        // The searches of the mutants need memory while the map is kept.
        self.budget(MAP, graph, job).with_half_the_memory()
    }

    pub fn checking<'a>(self, graph: &Graph<impl Model>, job: &'a Job) -> Budget<'a> {
        self.budget(CHECK, graph, job)
    }

    fn budget<'a>(
        self,
        all: [(u64, u64); 3],
        graph: &Graph<impl Model>,
        job: &'a Job,
    ) -> Budget<'a> {
        let (used, (states, work)) =
            (graph.usage(), all[usize::from(self.has_data) + usize::from(self.is_hopeless)]);
        match job.limits.states {
            Some(states) => Budget::whole(job, states, u64::MAX),
            None => Budget::whole(job, used.states + states, used.work.saturating_add(work)),
        }
    }
}
