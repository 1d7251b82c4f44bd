//! What a way must lead to.

use mutrig_sdk::views::net::{PlaceId, TransitionId};
use mutrig_search::Question;
use mutrig_vdm::Formula;

use crate::behaviour::variant::Variant;

#[derive(Clone)]
pub enum Goal<'a> {
    /// None of these transitions can fire. No other changes a place that they check.
    Dead(Vec<TransitionId>),
    All(Vec<&'a Formula>),
    Any(Vec<&'a Formula>),
}

impl<'a> Goal<'a> {
    pub fn new(net: &Variant<'a>, question: Question) -> Self {
        match question {
            Question::Deadlock => {
                let transitions = 0..net.original.rules().all.len() as u32;
                Self::Dead(transitions.filter(|&it| net.rule(it).is_some()).collect())
            }
            Question::Fault(fault) => Self::of(&[&net.original.faults[fault as usize].formula]),
        }
    }

    /// The conjunction, with no level that it can do without.
    pub fn of(parts: &[&'a Formula]) -> Self {
        let (mut pending, mut flat) = (parts.to_vec(), Vec::new());
        while let Some(part) = pending.pop() {
            match part {
                Formula::All(parts) => pending.extend(parts.iter().rev()),
                _ => flat.push(part),
            }
        }
        let [Formula::Any(_)] = flat[..] else { return Self::All(flat) };
        while let Some(part) = flat.pop() {
            match part {
                Formula::Any(parts) => flat.extend(parts),
                _ => pending.push(part),
            }
        }
        Self::Any(pending)
    }

    /// The places that it reads, some of them more than once.
    pub fn places(&self, net: &Variant) -> Vec<PlaceId> {
        match self {
            Self::Dead(transitions) => transitions.iter().flat_map(|&it| net.checked(it)).collect(),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(|part| part.variables()).collect()
            }
        }
    }
}
