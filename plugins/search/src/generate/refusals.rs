//! Where to send inputs that must be ignored.
//!
//! A mutant without an input arc also leaves its token, and so is killed where the input is enabled.
//! Firmware that only forgot to check for the token would pass that test. It shows just before the
//! input becomes enabled, or just after it no longer is: there, the one condition is all that is amiss.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use mutrig_sdk::{Event, Unspecified, Value};

use super::atlas::Atlas;
use crate::Model;
use crate::collections::with_key;
use crate::steps::{Branch, OFF, has_arguments};

/// The most pairs of branches to look at.
const MOST_WORK: u64 = 5_000_000;
/// The most values of one action that are sent in vain, from one set of a diagram's states.
const MOST_VALUES: usize = 8;

/// For each action that enables or disables another, a nearest belief beside that change with the
/// input that it refuses. Then the nearest beliefs that refuse values at the boundary of a guard.
/// The `mute` actions are left out, since ignoring them proves nothing.
pub fn refusals<M: Model>(atlas: &Atlas<M>, mute: &[u32]) -> BTreeSet<(u32, u32)> {
    if atlas.model().scenario().unspecified == Unspecified::Free {
        return BTreeSet::new();
    }
    let audible =
        |&(_, input): &(u32, u32)| mute.binary_search(&atlas.beliefs.action(input)).is_err();
    beside_changes(atlas).into_iter().chain(at_boundaries(atlas)).filter(audible).collect()
}

fn beside_changes<M: Model>(atlas: &Atlas<M>) -> Vec<(u32, u32)> {
    let (beliefs, mut found) = (&atlas.beliefs, Vec::new());
    let enables = |belief: u32, input: u32| match has_arguments(input) {
        false => !with_key(beliefs.branches(belief), input, |it| it.input).is_empty(),
        true => {
            beliefs.branches(belief).iter().any(|&it| atlas.sends(&[beliefs.action(input)], it))
        }
    };
    let (mut changes, mut work) = (HashSet::new(), 0);
    for &from in atlas.order.iter().filter(|&&belief| belief != OFF) {
        for step in beliefs.branches(from).iter().filter(|step| beliefs.is_expanded(step.to)) {
            for (refusing, accepting) in [(from, step.to), (step.to, from)] {
                for input in beliefs.branches(accepting).iter().map(|branch| branch.input) {
                    work += 1;
                    let change =
                        || (beliefs.action(step.input), beliefs.action(input), refusing == from);
                    if !enables(refusing, input) && changes.insert(change()) {
                        found.push((refusing, input));
                    }
                }
            }
        }
        if work > atlas.effort.share(MOST_WORK) {
            break;
        }
    }
    found
}

/// Only values next to one that is enabled count.
fn at_boundaries<M: Model>(atlas: &Atlas<M>) -> Vec<(u32, u32)> {
    let (beliefs, mut found) = (&atlas.beliefs, Vec::new());
    let mut sent: HashMap<(Vec<u32>, u32), Vec<u32>> = HashMap::new();
    for &belief in atlas.order.iter().filter(|&&belief| belief != OFF && atlas.effort.has_data) {
        for input in beliefs.refused(belief) {
            let situation = (atlas.model().active(beliefs.look(belief)), beliefs.action(input));
            let sent = sent.entry(situation).or_default();
            let borders = |branch: &Branch| {
                are_neighbours(&beliefs.event(input), &beliefs.event(branch.input))
            };
            if sent.len() < MOST_VALUES
                && !sent.contains(&input)
                && beliefs.branches(belief).iter().any(borders)
            {
                sent.push(input);
                found.push((belief, input));
            }
        }
    }
    found
}

/// Whether they differ in one argument alone, and if that is a number then by one.
fn are_neighbours(one: &Event, other: &Event) -> bool {
    let distance = |pair: (&Value, &Value)| match pair {
        (Value::Int(one), Value::Int(other)) => one.abs_diff(*other).min(2),
        (one, other) => u64::from(one != other),
    };
    one.action == other.action && one.args.iter().zip(&other.args).map(distance).sum::<u64>() == 1
}
