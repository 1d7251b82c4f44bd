//! The few places that keep a net from a fault.
//!
//! With no regard for its other places a net can only do more. If it still avoids the fault, so
//! does every mutant that leaves those few alone, and other mutants have a small net to try first.

use mutrig_sdk::Result;
use mutrig_sdk::views::net::PlaceId;
use mutrig_search::{Finding, Job, Question, plain_way};

use super::Focus;
use crate::behaviour::original::Original;
use crate::behaviour::variant::Variant;
use crate::firing::RAISES;

/// The work of all searches for one sketch, and the share of what is left that one may use.
const WORK: u64 = 20_000_000;
const SHARE: u64 = 16;

/// For each place, whether it is needed. It starts from the fault's own places, adds those that
/// block each way there, and then drops those that it can do without.
pub fn sketch(original: &Original, fault: u32, job: &Job) -> Result<Option<Vec<bool>>> {
    let (net, question, mut left) = (original.unchanged(), Question::Fault(fault), WORK);
    let mut attempt = |kept: &[bool]| {
        left = left.saturating_sub(kept.len() as u64);
        if left < WORK / SHARE || !job.in_time()? {
            return Ok(None);
        }
        let focused = net.with_focus(Focus::new(&net, question, Some(kept), 0));
        let (finding, spent) = plain_way(original, &focused, question, left / SHARE, job)?;
        left = left.saturating_sub(spent);
        Result::Ok(Some(finding))
    };

    let (mut kept, mut added) = (vec![false; original.net().places.len()], Vec::new());
    keep(&mut kept, original.faults[fault as usize].places.iter().copied());
    loop {
        let more = match attempt(&kept)? {
            Some(Finding::NoWay) => break,
            Some(Finding::Way(actions)) => add_obstacles(&net, &actions, &mut kept),
            Some(Finding::Unknown) => add_sources(original, &mut kept),
            None => Vec::new(),
        };
        if more.is_empty() {
            return Ok(None);
        }
        added.extend(more);
    }
    for place in added {
        kept[place as usize] = false;
        kept[place as usize] = !matches!(attempt(&kept)?, Some(Finding::NoWay));
    }
    Ok(Some(kept))
}

/// Returns the places that were not kept before.
fn keep(kept: &mut [bool], places: impl Iterator<Item = PlaceId>) -> Vec<PlaceId> {
    places.filter(|&place| !std::mem::replace(&mut kept[place as usize], true)).collect()
}

/// Takes the actions as far as it can, and returns the marking and the action that it stops at.
pub fn replay(net: &Variant, actions: &[u32]) -> (Vec<i64>, Option<u32>) {
    let mut counts = net.initial_counts();
    for &action in actions {
        let mut rules = net.rules().filter(|rule| rule.action == action);
        let Some(rule) = rules.find(|rule| rule.allows(|place| counts[place as usize])) else {
            return (counts, Some(action));
        };
        for link in rule.changes() {
            counts[link.place as usize] = link.after(counts[link.place as usize]);
        }
    }
    (counts, None)
}

/// Keeps the places that first block the actions, or else all that any of them checks.
pub fn add_obstacles(net: &Variant, actions: &[u32], kept: &mut [bool]) -> Vec<PlaceId> {
    let (counts, blocked) = replay(net, actions);
    let links = net.rules().filter(|rule| Some(rule.action) == blocked).flat_map(|it| &it.links);
    let unmet = links.filter(|link| !link.allows(counts[link.place as usize]));
    let added = keep(kept, unmet.map(|link| link.place));
    if !added.is_empty() {
        return added;
    }
    let taken = net.rules().filter(|rule| actions.contains(&rule.action));
    keep(kept, taken.flat_map(|rule| rule.guards()).map(|link| link.place))
}

/// Keeps the places that decide when the kept ones gain tokens, and so may bound them.
fn add_sources(original: &Original, kept: &mut [bool]) -> Vec<PlaceId> {
    let rules = original.rules();
    let users = rules.users.iter().zip(&*kept).filter(|it| *it.1).flat_map(|it| it.0);
    let raisers = users.filter(|(_, uses)| uses & RAISES != 0);
    let guards = raisers.flat_map(|&(transition, _)| rules.all[transition as usize].guards());
    let places: Vec<_> = guards.map(|link| link.place).collect();
    keep(kept, places.into_iter())
}
