//! A fault's expression over the places.

use mutrig_sdk::views::net::PlaceId;
use mutrig_vdm::{Formula, Interval, MAX_VALUE};

use super::pursuit::{Compass, Potential, Target, dominated, targets};
use super::variant::Variant;

pub struct Fault {
    /// False for a deadlock, which is a question of its own.
    pub formula: Formula,
    pub places: Vec<PlaceId>,
    pub safety: Safety,
}

/// What is known to keep the original from a fault, in every marking, settled or not.
pub struct Safety {
    /// A search has seen them all.
    searched: bool,
    /// For each place, whether it is one of a few that are enough.
    pub sketch: Option<Vec<bool>>,
    /// Each of the fault's targets with a potential that bars the way there, once they are known.
    targets: Vec<(Target, Option<Potential>)>,
}

impl Fault {
    pub fn new(formula: Formula) -> Self {
        let targets = targets(&formula).into_iter().map(|target| (target, None)).collect();
        Self {
            places: formula.variables(),
            formula,
            safety: Safety { searched: false, sketch: None, targets },
        }
    }

    #[inline]
    pub fn holds(&self, count: impl Fn(PlaceId) -> i64) -> bool {
        if self.places.iter().all(|&place| count(place) <= MAX_VALUE) {
            return self.formula.holds(&count);
        }
        self.may_hold(|place| Interval::exactly(count(place).into()))
    }

    pub fn may_hold(&self, counts: impl Fn(PlaceId) -> Interval) -> bool {
        self.formula.judge(&counts) != Some(false)
    }

    /// Looks for the reasons that most mutants will share with the original.
    pub fn study(&self, original: &Variant, searched: bool, sketch: Option<Vec<bool>>) -> Safety {
        let barrier =
            |(target, _): &(Target, _)| (target.clone(), Compass::barrier(original, target));
        Safety { searched, sketch, targets: self.safety.targets.iter().map(barrier).collect() }
    }

    /// The targets from which the original's potentials do not bar the mutant.
    pub fn open_targets(&self, mutant: &Variant) -> impl Iterator<Item = &Target> {
        let open = |barrier: &Option<Potential>| barrier.as_ref().is_none_or(|it| !it.bars(mutant));
        self.safety.targets.iter().filter(move |it| open(&it.1)).map(|(target, _)| target)
    }

    /// Whether the original's safety carries over to the mutant.
    pub fn spares(&self, mutant: &Variant) -> bool {
        let Safety { searched, sketch, .. } = &self.safety;
        let matters = |place| sketch.as_ref().is_none_or(|kept| kept[place as usize]);
        (*searched || sketch.is_some()) && dominated(mutant, &self.formula, matters)
            || self.open_targets(mutant).next().is_none()
    }
}
