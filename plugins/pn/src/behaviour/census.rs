//! Many markings side by side, so that a rule is tried on 64 of them at once.

use mutrig_sdk::views::net::PlaceId;
use mutrig_search::Mutant;

use super::original::Original;
use super::variant::Variant;
use crate::firing::{Link, Rule};

pub struct Census<'a> {
    states: &'a [&'a [u8]],
    /// For each place and each binary digit of its count, lowest first, one bit for each state.
    digits: Vec<Vec<Vec<u64>>>,
}

impl<'a> Census<'a> {
    pub fn new(original: &Original, states: &'a [&'a [u8]]) -> Self {
        let mut digits = vec![Vec::new(); original.net().places.len()];
        for (index, state) in states.iter().enumerate() {
            let marking = original.marking(state);
            marking.for_each_marked(|place| {
                let (count, place) = (marking.count(place), place as usize);
                for digit in 0..=count.ilog2() as usize {
                    if digits[place].len() == digit {
                        digits[place].push(vec![0; states.len().div_ceil(64)]);
                    }
                    digits[place][digit][index / 64] |= (count as u64 >> digit & 1) << (index % 64);
                }
            });
        }
        Self { states, digits }
    }

    /// The index of the first state in which the mutant differs.
    pub fn first_difference(&self, mutant: &Variant) -> Option<usize> {
        let same_effect = |(before, after): (&Rule, Option<&Rule>)| {
            after.is_none_or(|after| {
                let same = |(one, other): (Link, Link)| one.acts_like(&other);
                before.action == after.action && before.differences(after).all(same)
            })
        };
        let only_guards = mutant.pairs().all(same_effect);
        (0..self.states.len().div_ceil(64)).find_map(|block| {
            let suspects = mutant.pairs().fold(0, |suspects, (before, after)| {
                let before = self.allowing(before, block);
                let after = after.map_or(0, |after| self.allowing(after, block));
                suspects | if only_guards { before ^ after } else { before | after }
            });
            let indices = 64 * block..if suspects == 0 { 0 } else { self.states.len() };
            let mut suspects = indices.take(64).filter(|index| suspects >> (index % 64) & 1 == 1);
            suspects.find(|&index| mutant.differs(self.states[index]))
        })
    }

    /// The states of the block that allow the rule.
    fn allowing(&self, rule: &Rule, block: usize) -> u64 {
        rule.links.iter().fold(!0, |states, link| {
            let at_least = |count| self.at_least(link.place, count, block);
            states & at_least(link.least) & !at_least(link.most + 1)
        })
    }

    #[inline]
    fn at_least(&self, place: PlaceId, count: i64, block: usize) -> u64 {
        let digits = &self.digits[place as usize];
        if count >> digits.len() != 0 {
            return 0;
        }
        digits.iter().enumerate().fold(!0, |lower, (digit, bits)| {
            if count >> digit & 1 == 1 { bits[block] & lower } else { bits[block] | lower }
        })
    }
}
