//! A marking of a slice, or a set of markings, and what can be said of it for certain.

use mutrig_sdk::views::net::PlaceId;
use mutrig_vdm::{Formula, Interval};

use super::goal::Goal;
use super::slice::Slice;
use crate::firing::{Link, Marking};

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub slice: &'a Slice<'a>,
    pub marking: Marking<'a>,
    /// The count that stands for any count at all, if there is one.
    pub omega: Option<i64>,
}

impl Situation<'_> {
    /// Whether the link lets its rule fire, unless that depends on the count behind an ω.
    #[inline(always)]
    pub fn passes(self, link: &Link) -> Option<bool> {
        match self.marking.count(link.place) {
            count if Some(count) != self.omega => Some(link.allows(count)),
            _ => (link.least == 0 && !link.is_capped()).then_some(true),
        }
    }

    /// Lists the places with tokens, and the rules that may be enabled.
    #[inline(always)]
    pub fn survey(self, marked: &mut Vec<(u32, i64)>, enabled: &mut Vec<u32>) {
        marked.clear();
        self.marking.for_each_marked(|place| marked.push((place, self.marking.count(place))));
        self.slice.enabled(marked, |link| self.passes(link) != Some(false), enabled);
    }

    #[inline]
    pub fn surely_enables(self, rule: u32) -> bool {
        self.slice.rules[rule].iter().all(|link| self.passes(link) == Some(true))
    }

    /// The counts that a place may have, by the net's number.
    #[inline]
    pub fn counts(self, place: PlaceId) -> Interval {
        let count = self.slice.own(place).map(|own| self.marking.count(own));
        let exact = count.filter(|_| count != self.omega);
        exact.map_or(Interval::at_least(0), |count| Interval::exactly(count.into()))
    }

    /// `enabled` are the rules that may be.
    #[inline]
    pub fn may_be_goal(self, enabled: &[u32]) -> bool {
        match &self.slice.goal {
            Goal::Dead(_) => !enabled.iter().any(|&rule| self.surely_enables(rule)),
            Goal::All(parts) => !parts.iter().any(|part| self.misses(part)),
            Goal::Any(parts) => !parts.iter().all(|part| self.misses(part)),
        }
    }

    pub fn misses(self, formula: &Formula) -> bool {
        formula.judge(&|place| self.counts(place)) == Some(false)
    }
}
