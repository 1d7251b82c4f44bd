//! The values to try for an event's parameters.
//!
//! Arguments are points in a `space` of integers. If few points can enable a rule, they are listed
//! (`admitted`). Boundaries are found by running the rules: a `probe` notes by how much each
//! comparison misses, and a `survey` follows lines to where a miss changes its sign. That needs no
//! knowledge of the functions, loops and assignments between a parameter and a comparison.

mod admitted;
mod line;
mod probe;
mod space;
mod stages;
mod survey;

use std::collections::BTreeSet;

use self::probe::Probe;
use self::space::{Point, Space};
use crate::{Data, Program, Store, Supply};

/// Up to so many tuples are all tried.
const SMALL: usize = 128;
/// No more than so many are chosen from a larger domain.
const MAX_SAMPLES: usize = 64;

/// Values for the parameters of one event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    /// The plainest first, and each once. Some enable no rule: they lie just outside a guard.
    pub tuples: Vec<Vec<Data>>,
    /// Every tuple that enables one of the rules is here. If not, a search proves nothing.
    pub exhaustive: bool,
    /// How many times a rule was evaluated to find them.
    pub work: u64,
}

/// The rules that one event may run, whose parameters are of the same types.
#[derive(Clone, Copy)]
struct Question<'a> {
    program: &'a Program,
    rules: &'a [usize],
    store: &'a Store,
    supply: Supply<'a>,
    space: &'a Space<'a>,
}

impl Program {
    /// The arguments worth trying in this store, for all the rules that one event may run.
    pub fn arguments(&self, rules: &[usize], store: &Store, supply: Supply) -> Arguments {
        let types = |rule: usize| self.rule(rule).parameters.iter().map(|it| &it.ty);
        let mut all = Arguments { exhaustive: true, ..Arguments::default() };
        let mut rest = rules.to_vec();
        while let Some(&first) = rest.first() {
            let rules: Vec<_> = rest.extract_if(.., |rule| types(*rule).eq(types(first))).collect();
            let space = &Space::new(&self.module, &self.rule(first).parameters);
            let points =
                Question { program: self, rules: &rules, store, supply, space }.answer(&mut all);
            let tuples = points.iter().map(|point| space.tuple(point));
            let new: Vec<_> =
                tuples.filter(|it| space.admits(it) && !all.tuples.contains(it)).collect();
            all.tuples.extend(new);
        }
        all
    }
}

impl Question<'_> {
    fn answer(self, all: &mut Arguments) -> Vec<Point> {
        let mut points = self.space.all(SMALL).unwrap_or_else(|| {
            let enabling = admitted::enabling(self, SMALL);
            all.exhaustive &= enabling.is_some();
            let mut probe = Probe::new(self);
            let samples = survey::samples(&mut probe).into_iter().take(MAX_SAMPLES);
            all.work += probe.work;
            let points = BTreeSet::from_iter(enabling.into_iter().flatten().chain(samples));
            points.into_iter().collect()
        });
        points.sort_by_cached_key(space::plainness);
        points
    }
}
