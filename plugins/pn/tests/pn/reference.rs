//! The firing rule, and a search, written as plainly as possible.

use std::collections::{BTreeMap, VecDeque};

use mutrig_sdk::views::net::{ActionId, ArcKind, Net, Transition};

pub type Marking = Vec<u32>;

pub fn initial(net: &Net) -> Marking {
    net.places.iter().map(|place| place.tokens).collect()
}

/// Leaves priorities aside.
pub fn fire(net: &Net, transition: &Transition, marking: &Marking) -> Option<Marking> {
    let arcs = |kind| transition.arcs.iter().filter(move |arc| arc.kind == kind);
    let mut needs = arcs(ArcKind::Input).chain(arcs(ArcKind::Read));
    if needs.any(|arc| marking[arc.place as usize] < arc.weight)
        || arcs(ArcKind::Inhibitor).any(|arc| marking[arc.place as usize] >= arc.weight)
    {
        return None;
    }
    let mut next = marking.clone();
    arcs(ArcKind::Input).for_each(|arc| next[arc.place as usize] -= arc.weight);
    arcs(ArcKind::Reset).for_each(|arc| next[arc.place as usize] = 0);
    arcs(ArcKind::Output).for_each(|arc| next[arc.place as usize] += arc.weight);
    let fits =
        net.places.iter().zip(&next).all(|(place, &n)| place.capacity.is_none_or(|c| n <= c));
    fits.then_some(next)
}

/// Each transition that can fire, by its index, with the marking that it leads to.
pub fn firings(net: &Net, marking: &Marking) -> Vec<(usize, Marking)> {
    let can_fire = |&index: &u32| fire(net, &net.transitions[index as usize], marking).is_some();
    let free = net.transitions.iter().enumerate().filter(|it| !it.1.yields_to.iter().any(can_fire));
    free.filter_map(|(index, it)| Some((index, fire(net, it, marking)?))).collect()
}

pub fn successors(net: &Net, marking: &Marking) -> Vec<(ActionId, Marking)> {
    let firings = firings(net, marking).into_iter();
    firings.map(|(index, next)| (net.transitions[index].action, next)).collect()
}

/// The markings that a sequence of actions can end in.
pub fn replay(net: &Net, actions: impl IntoIterator<Item = ActionId>) -> Vec<Marking> {
    actions.into_iter().fold(vec![initial(net)], |markings, action| {
        let steps = markings.iter().flat_map(|marking| successors(net, marking));
        let mut next: Vec<_> = steps.filter(|step| step.0 == action).map(|step| step.1).collect();
        next.sort();
        next.dedup();
        next
    })
}

/// The nodes that a breadth-first search found, each with its distance.
pub struct Reached<N> {
    pub distances: BTreeMap<N, usize>,
    pub complete: bool,
}

/// Stops at `limit` nodes, or where `next` has no answer.
pub fn reach<N: Ord + Clone>(
    starts: impl IntoIterator<Item = N>,
    limit: usize,
    mut next: impl FnMut(&N) -> Option<Vec<N>>,
) -> Reached<N> {
    let mut distances: BTreeMap<N, usize> = starts.into_iter().map(|node| (node, 0)).collect();
    let mut queue: VecDeque<N> = distances.keys().cloned().collect();
    while let Some(node) = queue.pop_front() {
        let Some(found) = next(&node).filter(|_| distances.len() <= limit) else {
            return Reached { distances, complete: false };
        };
        let distance = distances[&node] + 1;
        for other in found {
            distances.entry(other.clone()).or_insert_with(|| {
                queue.push_back(other);
                distance
            });
        }
    }
    Reached { distances, complete: true }
}

impl<N> Reached<N> {
    /// `None` if the search ended too early to tell.
    pub fn contains(&self, goal: impl Fn(&N) -> bool) -> Option<bool> {
        Some(self.nearest(goal).is_some()).filter(|&found| found || self.complete)
    }

    pub fn nearest(&self, goal: impl Fn(&N) -> bool) -> Option<usize> {
        self.distances.iter().filter(|(node, _)| goal(node)).map(|(_, &distance)| distance).min()
    }
}

pub fn markings(net: &Net, limit: usize) -> Reached<Marking> {
    reach([initial(net)], limit, |it| {
        Some(successors(net, it).into_iter().map(|it| it.1).collect())
    })
}
