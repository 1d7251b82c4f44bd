//! Places of which at most one has a token, such as the states of a process. A marking need only
//! say which one that is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mutrig_sdk::views::net::PlaceId;

use crate::behaviour::original::Original;

/// A smaller group would save no bit.
const SMALLEST: usize = 3;

/// No place is in two groups, and none of them ever has two tokens.
pub fn groups(original: &Original) -> Vec<Vec<PlaceId>> {
    let places = &original.net().places;
    let exclusive = original.invariants().iter().map(|invariant| {
        let heavy = invariant.weights.iter().filter(|it| 2 * i128::from(it.1) > invariant.tokens);
        Vec::from_iter(heavy.map(|it| it.0))
    });
    let mut candidates = BinaryHeap::from_iter(exclusive.map(|it| (it.len(), Reverse(it))));
    let (mut groups, mut taken) = (Vec::new(), vec![false; places.len()]);
    while let Some((size @ SMALLEST.., Reverse(mut group))) = candidates.pop() {
        group.retain(|&place| !taken[place as usize]);
        if group.len() < size {
            candidates.push((group.len(), Reverse(group)));
        } else {
            group.iter().for_each(|&place| taken[place as usize] = true);
            groups.push(group);
        }
    }
    groups
}
