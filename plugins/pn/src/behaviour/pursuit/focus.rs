//! The part of a net that can influence a question.

use mutrig_search::Question;

use crate::behaviour::rule::{CAPS, LOWERS, NEEDS, RAISES};
use crate::behaviour::variant::Variant;

#[derive(Clone)]
pub struct Focus {
    pub question: Question,
    /// For each place, whether the question or a transition that matters reads it.
    pub places: Vec<bool>,
    /// For each transition, whether it changes none of those, so that no shortest way has it.
    pub idle: Vec<bool>,
}

impl Focus {
    pub fn new(net: &Variant, question: Question) -> Self {
        let mut places = vec![false; net.original.net().places.len()];
        let mut idle = vec![question != Question::Deadlock; net.original.rules().all.len()];
        let guards = |transition| {
            let links = net.rule(transition).into_iter().flat_map(|rule| &rule.links);
            links.filter(|link| link.uses() & (NEEDS | CAPS) != 0).map(|link| link.place)
        };
        let mut pending: Vec<_> = match question {
            Question::Deadlock => (0..idle.len() as u32).flat_map(guards).collect(),
            Question::Fault(fault) => net.original.faults[fault as usize].places.clone(),
        };
        while let Some(place) = pending.pop() {
            if !std::mem::replace(&mut places[place as usize], true) {
                net.for_each_user(place, RAISES | LOWERS, |transition| {
                    if std::mem::take(&mut idle[transition as usize]) {
                        pending.extend(guards(transition));
                    }
                });
            }
        }
        Self { question, places, idle }
    }
}
