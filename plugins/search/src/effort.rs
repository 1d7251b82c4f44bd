//! How hard to try, where the job does not say.

use crate::system::parameterised;
use crate::{Budget, Job, Model, Outline, Usage};

/// The share of each default budget that a model with data gets.
const DATA_SHARE: u64 = 16;
/// The most states of the original that are mapped, without data and with it.
const ATLAS_STATES: [u64; 2] = [200_000, 30_000];
const ATLAS_WORK: u64 = 200_000_000;
/// What each scout may find and do.
const SCOUT_STATES: u64 = 8_000;
const SCOUT_WORK: u64 = 2_000_000;

/// A model with variables or arguments seldom has an end of states. Its searches would use up any
/// budget and prove nothing, so they get less, and look far rather than wide.
#[derive(Clone, Copy)]
pub struct Effort {
    pub has_data: bool,
}

impl Effort {
    pub fn of(model: &impl Model, outline: &Outline) -> Self {
        let has_arguments = parameterised(model.signature()).next().is_some();
        Self { has_data: has_arguments || !outline.variables.is_empty() }
    }

    pub fn share(self, default: u64) -> u64 {
        if self.has_data { default / DATA_SHARE } else { default }
    }

    /// For mapping the original, of which scouts have `used` some.
    pub fn mapping<'a>(self, used: Usage, job: &'a Job) -> Budget<'a> {
        let states = used.states + ATLAS_STATES[usize::from(self.has_data)];
        match job.limits.states {
            Some(states) => Budget::whole(job, states, u64::MAX),
            None => Budget::whole(job, states, used.work + self.share(ATLAS_WORK)),
        }
    }

    pub fn scouting<'a>(job: &'a Job) -> Budget<'a> {
        match job.limits.states {
            Some(states) => Budget::whole(job, states / 8, u64::MAX),
            None => Budget::whole(job, SCOUT_STATES, SCOUT_WORK),
        }
    }
}
