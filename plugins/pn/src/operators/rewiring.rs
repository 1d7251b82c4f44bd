//! What the operators on arcs and checks share.

use std::collections::HashMap;
use std::fmt::Arguments;

use mutrig_sdk::views::net::{ArcKind, Edit, MAX_TOKENS, Net, PlaceId, Transition, TransitionId};
use mutrig_sdk::{Sample, Span};
use mutrig_vdm::quote;

use super::samples::places_for_arcs;
use super::{Mutation, place_names};

/// The new weight of a transition's arc of some kind with a place.
pub type Change = (PlaceId, ArcKind, u32);

/// One transition, for which an operator proposes changes.
pub struct Site<'a> {
    pub net: &'a Net,
    pub transition: &'a Transition,
    /// As descriptions write them.
    pub places: &'a [String],
    index: TransitionId,
    links: HashMap<PlaceId, Link>,
    sample: Sample,
}

/// Keeps the proposals that are worth testing.
pub struct Proposals<'a> {
    site: &'a Site<'a>,
    name: String,
    kept: &'a mut Vec<Mutation>,
}

pub fn rewirings(net: &Net, propose: impl Fn(&Site, &mut Proposals)) -> Vec<Mutation> {
    let (places, sample) = (place_names(net), places_for_arcs(net));
    let mut kept = Vec::new();
    for (index, transition) in (0..).zip(&net.transitions) {
        let mut links = HashMap::<_, Link>::new();
        for arc in &transition.arcs {
            links.entry(arc.place).or_default().0[arc.kind as usize] = arc.weight;
        }
        let site = &Site { net, transition, places: &places, index, links, sample };
        let name = quote(&transition.name);
        propose(site, &mut Proposals { site, name, kept: &mut kept });
    }
    kept
}

/// For an operator that tries [`Site::places_without`].
pub fn sampled_rewirings(net: &Net, propose: impl Fn(&Site, &mut Proposals)) -> Vec<Mutation> {
    places_for_arcs(net).mark(rewirings(net, propose))
}

impl Site<'_> {
    pub fn name(&self, place: PlaceId) -> &str {
        &self.places[place as usize]
    }

    /// The places with which the transition has no arc of any of these kinds.
    pub fn places_without(&self, kinds: &[ArcKind]) -> impl Iterator<Item = (PlaceId, &String)> {
        let is_free = |place: &PlaceId| {
            self.links
                .get(place)
                .is_none_or(|link| kinds.iter().all(|&it| link.0[it as usize] == 0))
        };
        let places = self.sample.at(self.index as usize).map(|place| place as PlaceId);
        places.filter(is_free).map(|place| (place, &self.places[place as usize]))
    }
}

impl Proposals<'_> {
    /// Passes over changes that make no difference, and those after which the transition can never
    /// fire: `remove-transition` makes that mutant.
    pub fn add(&mut self, span: Span, changes: &[Change], predicate: Arguments) {
        let mut differs = false;
        for &(place, _, weight) in changes {
            let before = self.site.links.get(&place).copied().unwrap_or_default();
            let mut after = before;
            for &(_, kind, weight) in changes.iter().filter(|change| change.0 == place) {
                after.0[kind as usize] = weight;
            }
            let capacity = self.site.net.places[place as usize].capacity;
            if weight > MAX_TOKENS || after.effect(capacity).is_none() {
                return;
            }
            differs |= after.effect(capacity) != before.effect(capacity);
        }
        if differs {
            let transition = self.site.index;
            let edit = |&(place, kind, weight)| Edit::SetArc { transition, place, kind, weight };
            let description = format!("{} {predicate}", self.name);
            self.kept.push(Mutation {
                description,
                span,
                edits: changes.iter().map(edit).collect(),
            });
        }
    }
}

/// The weights just below and above one.
pub fn off_by_one(weight: u32) -> impl Iterator<Item = u32> {
    [weight - 1, weight + 1].into_iter().filter(|&weight| weight > 0)
}

pub fn tokens(count: u32) -> String {
    if count == 1 { "1 token".into() } else { format!("{count} tokens") }
}

/// The weights of all arcs between one transition and one place, in the order of [`ArcKind`].
#[derive(Clone, Copy, Default)]
struct Link([u32; 5]);

/// The counts with which a place lets a transition fire, and what the least and most become.
#[derive(PartialEq, Eq)]
struct Effect {
    before: [i64; 2],
    after: [i64; 2],
}

impl Link {
    /// `None` if no count lets the transition fire.
    fn effect(self, capacity: Option<u32>) -> Option<Effect> {
        const UNBOUNDED: i64 = 1 << 40;
        let [input, output, read, inhibitor, reset] = self.0.map(i64::from);
        let fire = |count| if reset > 0 { output } else { count - input + output };
        let least = input.max(read);
        let mut most = if inhibitor > 0 { inhibitor - 1 } else { UNBOUNDED };
        if let Some(capacity) = capacity.map(i64::from) {
            let room = capacity - fire(least);
            most = most.min(if reset > 0 && room >= 0 {
                capacity
            } else {
                capacity.min(least + room)
            });
        }
        (least <= most).then(|| Effect { before: [least, most], after: [least, most].map(fire) })
    }
}
