//! The part of a net that a search for one question looks at.

use mutrig_sdk::views::net::PlaceId;
use mutrig_search::Question;

use super::sketch::{add_obstacles, replay};
use crate::behaviour::variant::Variant;
use crate::firing::{LOWERS, RAISES};

/// How often a sketch is refined before the whole net takes its place.
const REFINEMENTS: u32 = 8;

#[derive(Clone)]
pub struct Focus {
    pub question: Question,
    /// For each place, whether it is looked at. The others block nothing and never change.
    places: Vec<bool>,
    /// For each transition, whether it changes none of those, so that no shortest way has it.
    pub idle: Vec<bool>,
    /// Present if it leaves out a place that matters, and so may have ways that the net has not.
    refinements: Option<u32>,
}

impl Focus {
    /// Looks at the places that can influence the question, as far as they are in the sketch.
    pub fn new(net: &Variant, question: Question, sketch: Option<&[bool]>, refined: u32) -> Self {
        let mut places = vec![false; net.original.net().places.len()];
        let mut idle = vec![question != Question::Deadlock; net.original.rules().all.len()];
        let guards = |transition| {
            net.rule(transition).into_iter().flat_map(|rule| rule.guards()).map(|link| link.place)
        };
        let mut pending: Vec<_> = match question {
            Question::Deadlock => (0..idle.len() as u32).flat_map(guards).collect(),
            Question::Fault(fault) => net.original.faults[fault as usize].places.clone(),
        };
        let mut refinements = None;
        while let Some(place) = pending.pop() {
            if sketch.is_some_and(|kept| !kept[place as usize]) {
                refinements = Some(refined);
            } else if !std::mem::replace(&mut places[place as usize], true) {
                net.for_each_user(place, RAISES | LOWERS, |transition| {
                    if std::mem::take(&mut idle[transition as usize]) {
                        pending.extend(guards(transition));
                    }
                });
            }
        }
        Self { question, places, idle, refinements }
    }

    #[inline]
    pub fn sees(&self, place: PlaceId) -> bool {
        self.places[place as usize]
    }

    /// A focus that is less likely to have the way, unless the net itself has it.
    pub fn refined(&self, net: &Variant, way: Option<&[u32]>) -> Option<Self> {
        let (Question::Fault(fault), Some(refined)) = (self.question, self.refinements) else {
            return None;
        };
        let mut kept = self.places.clone();
        if let Some((counts, None)) = way.map(|way| replay(net, way))
            && net.original.faults[fault as usize].holds(|place| counts[place as usize])
        {
            return None;
        }
        let learned = way.is_some_and(|way| !add_obstacles(net, way, &mut kept).is_empty());
        let sketch = (learned && refined < REFINEMENTS).then_some(&kept[..]);
        Some(Self::new(net, self.question, sketch, refined + 1))
    }
}
