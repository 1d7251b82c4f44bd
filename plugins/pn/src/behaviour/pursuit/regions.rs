//! Splits a slice where no transition has to do with both sides.

use std::collections::BTreeMap;

use mutrig_sdk::views::net::PlaceId;

use super::goal::Goal;
use super::slice::Slice;
use crate::firing::{LOWERS, RAISES};

/// A shortest way to the slice's goal is the shortest of the parts' ways for [`Goal::Any`], and
/// otherwise all of them in a row. Rules must not be fused.
pub fn independent_parts<'a>(slice: &Slice<'a>) -> Vec<Goal<'a>> {
    let (Goal::All(parts) | Goal::Any(parts)) = &slice.goal else {
        let regions = Regions::of(slice);
        let places = slice
            .rules
            .iter()
            .map(|links| links.iter().map(|it| it.place).find(|&it| regions.changes(it)));
        let places = places.collect();
        return regions
            .group(places, slice.transitions.items())
            .into_iter()
            .map(Goal::Dead)
            .collect();
    };
    if parts.len() < 2 {
        return Vec::new();
    }
    let mut regions = Regions::of(slice);
    let places = parts.iter().map(|part| {
        regions.join(part.variables().into_iter().filter_map(|place| slice.own(place)))
    });
    let places = places.collect();
    let goal = |parts: Vec<_>| match slice.goal {
        Goal::Any(_) if parts.len() > 1 => Goal::Any(parts),
        _ => Goal::of(&parts),
    };
    regions.group(places, parts).into_iter().map(goal).collect()
}

/// For each place that can change, one of the same region that is nearer to the region's root.
pub struct Regions(Vec<Option<u32>>);

impl Regions {
    pub fn of(slice: &Slice) -> Self {
        let changes = |users: &[(u32, _)]| users.iter().any(|it| it.1 & (RAISES | LOWERS) != 0);
        let mut regions =
            Self((0..).zip(slice.users.iter()).map(|it| changes(it.1).then_some(it.0)).collect());
        for links in slice.rules.iter() {
            regions.join(links.iter().map(|link| link.place));
        }
        regions
    }

    fn changes(&self, place: u32) -> bool {
        self.0[place as usize].is_some()
    }

    /// The slice's number for a place of the net, if that can change.
    pub fn changing(&self, slice: &Slice, place: PlaceId) -> Option<u32> {
        slice.own(place).filter(|&own| self.changes(own))
    }

    fn root(&mut self, mut place: u32) -> Option<u32> {
        loop {
            let parent = self.0[place as usize]?;
            if parent == place {
                return Some(place);
            }
            self.0[place as usize] = self.0[parent as usize];
            place = parent;
        }
    }

    /// Returns a place of the joined region, if any of these can change.
    fn join(&mut self, places: impl Iterator<Item = u32>) -> Option<u32> {
        let mut joined = None;
        for place in places {
            if let Some(root) = self.root(place) {
                self.0[root as usize] = Some(*joined.get_or_insert(root));
            }
        }
        joined
    }

    /// The items of each region, given a changing place of each item that has one.
    pub fn group<T: Copy>(mut self, places: Vec<Option<u32>>, items: &[T]) -> Vec<Vec<T>> {
        let mut groups = BTreeMap::<_, Vec<T>>::new();
        for (place, &item) in places.into_iter().zip(items) {
            groups.entry(place.and_then(|place| self.root(place))).or_default().push(item);
        }
        groups.into_values().collect()
    }
}
