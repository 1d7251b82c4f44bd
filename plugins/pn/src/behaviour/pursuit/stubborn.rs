//! Stubborn sets: every way to a fault can be reordered to begin with a transition of the set. So a
//! search that tries only those still finds a shortest way. Nets with priorities have none.

use mutrig_sdk::views::net::{PlaceId, TransitionId};
use mutrig_search::Question;
use mutrig_vdm::Formula;

use crate::behaviour::marking::Marking;
use crate::behaviour::rule::{Link, Rule};
use crate::behaviour::variant::Variant;

/// The enabled transitions whose sets are compared, where any one would do.
const TRIES: usize = 4;

/// The enabled transitions of a small stubborn set. The marking must not answer the question.
pub fn stubborn(
    net: &Variant,
    marking: Marking,
    question: Question,
    work: &mut u64,
) -> Vec<TransitionId> {
    let mut set = Set { net, marking, members: Vec::new(), pending: Vec::new(), work };
    match question {
        // Before a deadlock, something must disable each transition that is enabled now.
        Question::Deadlock => {
            let mut keys = Vec::new();
            net.for_each_enabled(marking, |made, _| keys.push(made.transition));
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
    /// For each transition, whether it is in the set.
    members: Vec<bool>,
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
            self.members.clear();
            self.members.resize(self.net.original.rules().all.len(), false);
            self.pending.clear();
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
        let (net, marking, mut enabled) = (self.net, self.marking, Vec::new());
        while let Some(transition) = self.pending.pop() {
            let rule = net.rule(transition).expect("only a transition that is there has links");
            let unmet = rule.links.iter().filter(|link| !link.allows(marking.count(link.place)));
            match unmet.min_by_key(|link| net.original.rules().links[link.place as usize].len()) {
                Some(link) if marking.count(link.place) < link.least => {
                    self.add(link.place, Link::raises)
                }
                Some(link) => self.add(link.place, Link::lowers),
                None if enabled.len() + 1 == most => return None,
                None => {
                    enabled.push(transition);
                    rule.changes().for_each(|own| self.add(own.place, |other| own.hinders(other)));
                }
            }
        }
        enabled.sort_unstable();
        Some(enabled)
    }

    /// Adds the transitions whose link with the place is wanted.
    fn add(&mut self, place: PlaceId, wanted: impl Fn(&Link) -> bool) {
        *self.work += 1 + self.net.original.rules().links[place as usize].len() as u64 / 8;
        self.net.links(place).filter(|(_, link)| wanted(link)).for_each(|(transition, _)| {
            if !std::mem::replace(&mut self.members[transition as usize], true) {
                self.pending.push(transition);
            }
        });
    }

    fn add_disablers(&mut self, rule: &Rule) {
        for guard in &rule.links {
            self.add(guard.place, |other| other.may_disable(guard));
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
                let above = |it: &mutrig_vdm::Interval| {
                    it.low.zip(now.high).is_some_and(|(low, high)| low > high)
                };
                let (up, down) = (intervals.iter().any(above), !intervals.iter().all(above));
                for &(place, factor) in &sum.linear {
                    let (more, fewer) = if factor > 0 { (up, down) } else { (down, up) };
                    self.add(place, |link| more && link.raises() || fewer && link.lowers());
                }
            }
            _ => {
                for place in formula.variables() {
                    self.add(place, |link| link.raises() || link.lowers());
                }
            }
        }
    }
}
