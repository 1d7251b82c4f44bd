//! A goal that is one sum over independent parts, such as "thirty of the jobs are done".
//!
//! Each part is listed by itself, for its shortest way to each value of its share. The rest is a
//! knapsack.

use std::collections::BTreeMap;

use mutrig_search::{Budget, Finding, Interner, Usage};
use mutrig_vdm::Formula;

use super::goal::Goal;
use super::regions::Regions;
use super::situation::Situation;
use super::slice::Slice;
use crate::firing::Marking;

/// With no larger factor, no sum can overflow.
const LARGEST: u128 = 1 << 32;

/// A shortest way to each value.
type Ways = BTreeMap<i128, Vec<u32>>;

/// The slice must not be coarse. It is [`Finding::Unknown`] for any other kind of goal.
pub fn tally(slice: &Slice, budget: &Budget) -> Finding {
    let Goal::All(parts) = &slice.goal else { return Finding::Unknown };
    let [Formula::Within(sum, intervals)] = parts[..] else { return Finding::Unknown };
    let regions = Regions::of(slice);
    let places = sum.linear.iter().map(|term| regions.changing(slice, term.0)).collect();
    let shares = regions.group(places, &sum.linear);
    let is_small = sum.linear.iter().all(|term| term.1.unsigned_abs() <= LARGEST);
    if shares.len() < 2 || !sum.others.is_empty() || !is_small {
        return Finding::Unknown;
    }
    let (mut totals, mut work) = (Ways::from([(0, Vec::new())]), 0);
    for share in shares {
        let part = Slice::around(
            slice.net,
            slice.goal.clone(),
            share.iter().map(|term| term.0).collect(),
            |_| true,
        );
        let ways = list(&part, &share, budget, &mut work);
        let Some(more) = ways.and_then(|ways| add(&totals, &ways, budget, &mut work)) else {
            return Finding::Unknown;
        };
        totals = more;
    }
    totals.retain(|&total, _| intervals.iter().any(|it| it.contains(total)));
    totals.into_values().min_by_key(Vec::len).map_or(Finding::NoWay, Finding::Way)
}

/// Visits all markings of the part, breadth first.
fn list(part: &Slice, share: &[(u32, i128)], budget: &Budget, work: &mut u64) -> Option<Ways> {
    let (mut states, mut parents, mut ways) = (Interner::default(), vec![None], Ways::new());
    let (mut marked, mut enabled, mut node) = (Vec::new(), Vec::new(), 0);
    states.insert(&Marking::bytes(&part.initial()));
    *work += part.cost();
    while node < states.count() {
        let state = states[node].to_vec();
        let now = Situation { slice: part, marking: part.marking(&state), omega: None };
        let terms = share.iter().map(|&(place, factor)| Some(factor * now.counts(place).low?));
        ways.entry(terms.sum::<Option<_>>()?).or_insert_with(|| {
            let back = std::iter::successors(parents[node as usize], |&(it, _): &(u32, u32)| {
                parents[it as usize]
            });
            let rules = Vec::from_iter(back.map(|it| it.1));
            *work += rules.len() as u64;
            rules.iter().rev().flat_map(|&rule| &part.transitions[rule]).copied().collect()
        });
        now.survey(&mut marked, &mut enabled);
        for &rule in &enabled {
            let mut next = Vec::new();
            now.marking.fire(part.rules[rule].iter(), &mut next);
            parents.extend(states.insert(&next).1.then_some(Some((node, rule))));
        }
        *work += 8 + enabled.len() as u64 * (5 + state.len() as u64 / 64);
        // A way takes four bytes for each unit of work.
        let bytes = 2 * states.bytes() + 4 * *work;
        node += budget
            .allows(Usage { states: states.count().into(), work: *work, bytes })
            .then_some(1)?;
    }
    Some(ways)
}

/// The shortest way to each sum of one value from each side.
fn add(some: &Ways, others: &Ways, budget: &Budget, work: &mut u64) -> Option<Ways> {
    let mut sums = Ways::new();
    for (value, way) in some {
        for (more, further) in others {
            if sums.get(&(value + more)).is_none_or(|known| known.len() > way.len() + further.len())
            {
                sums.insert(value + more, [&way[..], further].concat());
                *work += (way.len() + further.len()) as u64;
            }
            *work += 2;
            budget.allows(Usage { states: 0, work: *work, bytes: 4 * *work }).then_some(())?;
        }
    }
    Some(sums)
}
