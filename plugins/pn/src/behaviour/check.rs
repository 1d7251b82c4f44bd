//! Lists the markings of a net, which is fastest where they are few, and in between pursues each
//! question that is still open.

use mutrig_sdk::views::net::TransitionId;
use mutrig_sdk::{CheckReport, Limit, Result, Violation};
use mutrig_search::{Budget, Finding, Job, Question};

use super::original::Original;
use super::packed;
use super::pursuit::pursue_original;
use crate::firing::Marking;

/// The markings that each turn lists, and then the work of a pursuit.
const TURNS: [(u64, u64); 3] =
    [(100_000, 4_000_000), (5_000_000, 50_000_000), (u64::MAX, 200_000_000)];

const REDUCED: &str = "most markings needed no visit; `--full` counts them all";

/// No search stores more than `states` states.
pub fn check(original: &Original, full: bool, states: u64, job: &Job) -> Result<CheckReport> {
    let mut open = Vec::from_iter(Question::of_check(&original.scenario).into_iter().enumerate());
    if full {
        return packed::check(original, &open, true, states, job);
    }
    let (mut report, mut violations) = (CheckReport::default(), Vec::new());
    for (listed, work) in TURNS {
        let earlier = (report.states, report.edges);
        report = packed::check(original, &open, false, listed.min(states), job)?;
        if report.limit == Some(Limit::Time) {
            (report.states, report.edges) = earlier.max((report.states, report.edges));
        }
        violations.append(&mut report.violations);
        if report.complete || report.limit == Some(Limit::Time) {
            break;
        }
        open.retain(|open| violations.iter().all(|it| it.fault.unwrap_or(0) as usize != open.0));
        let budget = Budget::whole(job, states, work);
        for (index, question) in std::mem::take(&mut open) {
            match pursue_original(&original.unchanged(), question, &budget, job)? {
                Finding::Way(way) => violations.push(violation(original, index, &way)),
                Finding::NoWay => {}
                Finding::Unknown => open.push((index, question)),
            }
        }
        if open.is_empty() {
            (report.complete, report.limit) = (true, None);
            report.notes.push(REDUCED.into());
        }
        if report.complete
            || listed >= states
            || listed > TURNS[0].0 && !report.unbounded.is_empty()
        {
            break;
        }
    }
    violations.sort_by_key(|it| it.fault);
    Ok(CheckReport { violations, ..report })
}

fn violation(original: &Original, index: usize, way: &[TransitionId]) -> Violation {
    let net = original.unchanged();
    Question::violation(original, index, &net.actions(way), &Marking::bytes(&net.replay(way).0))
}
