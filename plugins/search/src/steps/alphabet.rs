//! Numbers the events that one graph has met.

use mutrig_sdk::Event;

use super::BOOT;
use crate::collections::Numbered;

/// The first label of an event with arguments.
const FIRST: u32 = 1 << 31;

/// An event's number is its *label*. Without arguments that is its action, in every alphabet.
#[derive(Default)]
pub struct Alphabet(Numbered<Event>);

#[inline]
pub fn has_arguments(label: u32) -> bool {
    (FIRST..BOOT).contains(&label)
}

impl Alphabet {
    pub fn label(&mut self, event: &Event) -> u32 {
        if event.args.is_empty() {
            return event.action;
        }
        let known = self.0.get_index_of(event);
        FIRST + known.unwrap_or_else(|| self.0.insert_full(event.clone()).0) as u32
    }

    #[inline]
    fn get(&self, label: u32) -> Option<&Event> {
        has_arguments(label).then(|| &self.0[(label - FIRST) as usize])
    }

    #[inline]
    pub fn action(&self, label: u32) -> u32 {
        self.get(label).map_or(label, |event| event.action)
    }

    pub fn event(&self, label: u32) -> Event {
        self.get(label).cloned().unwrap_or(Event::plain(label))
    }

    pub fn events(&self, labels: &[u32]) -> Vec<Event> {
        labels.iter().map(|&label| self.event(label)).collect()
    }

    /// The label here of another alphabet's.
    #[inline]
    pub fn import(&mut self, other: &Self, label: u32) -> u32 {
        other.get(label).map_or(label, |event| self.label(event))
    }

    /// Whether these labels stand for the same events as those of another alphabet.
    pub fn spells(&self, labels: &[u32], other: &Self, others: &[u32]) -> bool {
        let same = |(&own, &label): (&u32, &u32)| match self.get(own) {
            None => own == label,
            event => event == other.get(label),
        };
        labels.len() == others.len() && labels.iter().zip(others).all(same)
    }

    /// About the memory that it holds.
    pub fn bytes(&self) -> u64 {
        128 * self.0.len() as u64
    }
}
