//! Where to send inputs that must be ignored.
//!
//! A mutant without an input arc also leaves its token, and so is killed where the input is enabled.
//! Firmware that only forgot to check for the token would pass that test. It shows just before the
//! input becomes enabled, or just after it no longer is: there, the one condition is all that is amiss.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use mutrig_sdk::Unspecified;

use super::atlas::Atlas;
use crate::Model;
use crate::collections::with_key;
use crate::steps::OFF;

/// The most pairs of branches to look at.
const MOST_WORK: usize = 5_000_000;

/// For each input that enables or disables another, a nearest belief beside that change with the
/// other input, which it refuses. The `mute` inputs are left out, since ignoring them proves nothing.
pub fn refusals<M: Model>(atlas: &Atlas<M>, mute: &[u32]) -> BTreeSet<(u32, u32)> {
    let (beliefs, mut found) = (&atlas.beliefs, BTreeSet::new());
    if atlas.model().scenario().unspecified == Unspecified::Free {
        return found;
    }
    let (mut changes, mut work) = (HashSet::new(), 0);
    for &from in atlas.order.iter().filter(|&&belief| belief != OFF) {
        for step in beliefs.branches(from).iter().filter(|step| beliefs.is_expanded(step.to)) {
            for (refusing, accepting) in [(from, step.to), (step.to, from)] {
                for input in beliefs.branches(accepting).iter().map(|branch| branch.input) {
                    work += 1;
                    if with_key(beliefs.branches(refusing), input, |it| it.input).is_empty()
                        && mute.binary_search(&input).is_err()
                        && changes.insert((step.input, input, refusing == from))
                    {
                        found.insert((refusing, input));
                    }
                }
            }
        }
        if work > MOST_WORK {
            break;
        }
    }
    found
}
