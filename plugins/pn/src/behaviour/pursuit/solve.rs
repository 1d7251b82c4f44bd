//! All the methods that look at one slice, in their order.

use mutrig_search::{Budget, Finding, Usage};

use super::compass::Compass;
use super::cover::{is_out_of_reach, may_grow};
use super::dead_ends::dead_ends;
use super::fusion::fused;
use super::goal::Goal;
use super::regions::independent_parts;
use super::shortest::shortest;
use super::slice::Slice;
use super::tally::tally;
use super::targets::{self, Target};

/// The work of fusing a slice is at most so many times that of making it.
const FUSION_COST: u64 = 12;

/// A way consists of transitions. `work` is what earlier parts of the same goal have used.
pub fn search(slice: &Slice, budget: &Budget, work: &mut u64) -> Finding {
    *work += slice.cost();
    let parts = if slice.is_coarse { Vec::new() } else { independent_parts(slice) };
    if parts.len() > 1 {
        let findings = parts.into_iter().map(|part| {
            match budget.allows(Usage { work: *work, ..Usage::default() }) {
                true => search(&Slice::new(slice.net, part), budget, work),
                false => Finding::Unknown,
            }
        });
        return if matches!(slice.goal, Goal::Any(_)) {
            nearest(findings)
        } else {
            in_a_row(findings)
        };
    }
    let cost = FUSION_COST * slice.cost();
    let fused = (cost < budget.work()).then(|| fused(slice)).flatten();
    *work += fused.as_ref().map_or(0, |_| cost / 2);
    let small = fused.as_ref().unwrap_or(slice);
    let compass = Compass::new(small, targets(small, budget.work() / 2, work));
    match shortest(small, compass, budget, work) {
        Finding::Unknown if may_grow(small) && is_out_of_reach(small, budget) => Finding::NoWay,
        Finding::Unknown if !slice.is_coarse => tally(slice, budget),
        finding => finding,
    }
}

/// Each reachable marking that meets the slice's goal is in one of these.
pub fn targets(slice: &Slice, most_work: u64, work: &mut u64) -> Vec<Target> {
    match &slice.goal {
        Goal::Dead(_) => dead_ends(slice, most_work, work),
        Goal::All(parts) => targets::of_all(parts.iter().copied()),
        Goal::Any(parts) => targets::of_any(parts.iter().copied()),
    }
}

fn nearest(mut findings: impl Iterator<Item = Finding>) -> Finding {
    let nearest = findings.try_fold(None::<Vec<_>>, |best, finding| match finding {
        Finding::Way(way) => Some(best.into_iter().chain([way]).min_by_key(Vec::len)),
        Finding::NoWay => Some(best),
        Finding::Unknown => None,
    });
    nearest.map_or(Finding::Unknown, |way| way.map_or(Finding::NoWay, Finding::Way))
}

fn in_a_row(findings: impl Iterator<Item = Finding>) -> Finding {
    let mut whole = Some(Vec::new());
    for finding in findings {
        match finding {
            Finding::Way(way) => whole.iter_mut().for_each(|whole| whole.extend(&way)),
            Finding::NoWay => return Finding::NoWay,
            Finding::Unknown => whole = None,
        }
    }
    whole.map_or(Finding::Unknown, Finding::Way)
}
