//! Stubborn sets: every way to a fault can be reordered to begin with a transition of the set. So a
//! search that tries only those still finds a shortest way. Nets with priorities have none.

use mutrig_sdk::views::net::{PlaceId, TransitionId};
use mutrig_search::Question;
use mutrig_vdm::{Formula, Interval};

use super::Focus;
use crate::behaviour::variant::Variant;
use crate::firing::{CAPS, CLEARS, LOWERS, Marking, NEEDS, RAISES, Rule, Uses};

/// The enabled transitions whose sets are compared, where any one would do.
const TRIES: usize = 4;

/// The enabled transitions of a small stubborn set. The marking must not answer the question.
pub fn stubborn(
    net: &Variant,
    marking: Marking,
    focus: &Focus,
    work: &mut u64,
) -> Vec<TransitionId> {
    let (members, added, pending) = Default::default();
    let mut set = Set { net, marking, focus, members, added, pending, work };
    match focus.question {
        // Before a deadlock, something must disable each transition that is enabled now.
        Question::Deadlock => {
            let mut keys = Vec::new();
            net.for_each_enabled(marking, |_| true, |made, _| keys.push(made.transition));
            let spread = keys.iter().step_by(keys.len().div_ceil(TRIES).max(1));
            let rules = spread.filter_map(|&key| net.rule(key));
            set.smallest(rules, Set::add_disablers)
        }
        Question::Fault(fault) => {
            let formula = &net.original.faults[fault as usize].formula;
            let parts = match formula {
                Formula::All(parts) => &parts[..],
                _ => std::slice::from_ref(formula),
            };
            let unmet = parts.iter().filter(|part| is_unmet(net, marking, part));
            set.smallest(unmet.take(TRIES), Set::add_achievers)
        }
    }
}

fn is_unmet(net: &Variant, marking: Marking, formula: &Formula) -> bool {
    formula.judge(&|place| net.counts(marking, place)) == Some(false)
}

struct Set<'a> {
    net: &'a Variant<'a>,
    marking: Marking<'a>,
    focus: &'a Focus,
    /// For each transition, whether it is in the set or idle.
    members: Vec<bool>,
    /// For each place, the uses whose transitions are all in the set.
    added: Vec<Uses>,
    pending: Vec<TransitionId>,
    work: &'a mut u64,
}

impl Set<'_> {
    /// Of the sets that grow from each seed, the one with the fewest enabled transitions.
    fn smallest<Seed>(
        &mut self,
        seeds: impl Iterator<Item = Seed>,
        sow: fn(&mut Self, Seed),
    ) -> Vec<TransitionId> {
        let mut best: Option<Vec<TransitionId>> = None;
        for seed in seeds {
            self.focus.idle.clone_into(&mut self.members);
            self.added.clear();
            self.added.resize(self.net.original.net().places.len(), 0);
            self.pending.clear();
            *self.work += 4;
            sow(self, seed);
            best = self.close(best.as_ref().map_or(usize::MAX, Vec::len)).or(best);
            if best.as_ref().is_some_and(|best| best.len() <= 1) {
                break;
            }
        }
        best.unwrap_or_default()
    }

    /// Completes the set, and returns its enabled transitions if they are fewer than `most`.
    fn close(&mut self, most: usize) -> Option<Vec<TransitionId>> {
        let mut enabled = Vec::new();
        while let Some(transition) = self.pending.pop() {
            let rule =
                self.net.rule(transition).expect("only a transition that is there has links");
            *self.work += 1;
            match self.obstacle(rule) {
                Some((place, remedy)) => self.add(place, remedy),
                None if enabled.len() + 1 == most => return None,
                None => {
                    enabled.push(transition);
                    self.add_hindered(rule);
                }
            }
        }
        enabled.sort_unstable();
        Some(enabled)
    }

    /// A place that disables the rule, with the use that can end that. It picks one that is likely
    /// to add few transitions.
    fn obstacle(&self, rule: &Rule) -> Option<(PlaceId, Uses)> {
        let mut best = (usize::MAX, None);
        for link in &rule.links {
            let (place, count) = (link.place, self.marking.count(link.place));
            if !link.allows(count) && self.focus.sees(place) {
                let remedy = if count < link.least { RAISES } else { LOWERS };
                if self.added[place as usize] & remedy != 0 {
                    return Some((place, remedy));
                }
                let users = self.net.original.rules().users[place as usize].len();
                best = best.min((users, Some((place, remedy))));
            }
        }
        best.1
    }

    /// Adds the transitions that use the place in one of these ways.
    fn add(&mut self, place: PlaceId, uses: Uses) {
        let uses = uses & !self.added[place as usize];
        if uses != 0 && self.focus.sees(place) {
            self.added[place as usize] |= uses;
            *self.work += 1 + self.net.original.rules().users[place as usize].len() as u64 / 16;
            self.net.for_each_user(place, uses, |transition| {
                if !std::mem::replace(&mut self.members[transition as usize], true) {
                    self.pending.push(transition);
                }
            });
        }
    }

    /// Adds the transitions to which it may matter that the rule fires first.
    fn add_hindered(&mut self, rule: &Rule) {
        for link in rule.changes() {
            let changers = if link.clears { RAISES | LOWERS } else { CLEARS };
            self.add(link.place, changers | pick(link.uses(), [(LOWERS, NEEDS), (RAISES, CAPS)]));
        }
    }

    fn add_disablers(&mut self, rule: &Rule) {
        for link in &rule.links {
            self.add(link.place, pick(link.uses(), [(NEEDS, LOWERS), (CAPS, RAISES)]));
        }
    }

    /// Adds transitions of which one must fire before an unmet formula holds.
    fn add_achievers(&mut self, formula: &Formula) {
        let (net, marking) = (self.net, self.marking);
        match formula {
            Formula::Any(parts) => parts.iter().for_each(|part| self.add_achievers(part)),
            Formula::All(parts) => {
                let unmet = parts.iter().find(|part| is_unmet(net, marking, part));
                self.add_achievers(unmet.expect("an unmet conjunction has an unmet part"));
            }
            Formula::Within(sum, intervals) if sum.others.is_empty() => {
                let now = sum.bounds(&|place| net.counts(marking, place));
                let above =
                    |it: &Interval| it.low.zip(now.high).is_some_and(|(low, high)| low > high);
                let (up, down) = (intervals.iter().any(above), !intervals.iter().all(above));
                for &(place, factor) in &sum.linear {
                    let (more, fewer) = if factor > 0 { (up, down) } else { (down, up) };
                    self.add(place, if more { RAISES } else { 0 } | if fewer { LOWERS } else { 0 });
                }
            }
            _ => {
                for place in formula.variables() {
                    self.add(place, RAISES | LOWERS);
                }
            }
        }
    }
}

/// The second use of each pair whose first is among the given ones.
fn pick(given: Uses, pairs: [(Uses, Uses); 2]) -> Uses {
    pairs.into_iter().filter(|pair| given & pair.0 != 0).fold(0, |all, pair| all | pair.1)
}
