//! A net with some edits, which shares all the rest with the original.

use std::collections::BTreeMap;

use mutrig_sdk::Role;
use mutrig_sdk::views::net::{Edit, PlaceId, Transition, TransitionId};
use mutrig_search::{Budget, Move, Moves, Mutant, Question, System};
use mutrig_vdm::Interval;

use super::marking::Marking;
use super::original::Original;
use super::proofs;
use super::rule::{Link, Rule};
use crate::edit::set_arc;

/// How far the ceilings of the abstractions lie above every number in the net.
const HEADROOM: [i64; 3] = [0, 2, 8];
/// The most successors of one move of an abstraction.
const MOST_GUESSES: usize = 256;

#[derive(Clone)]
pub struct Variant<'a> {
    pub original: &'a Original,
    /// The transitions that differ from the original's, in order. A removed one has no rule.
    pub changed: Box<[(TransitionId, Option<Rule>)]>,
    /// The places that start with another count, in the order of the edits.
    pub tokens: Box<[(PlaceId, i64)]>,
    /// In an abstraction, for each place the count that stands for itself and all above it.
    ceilings: Option<Box<[i64]>>,
}

impl<'a> Variant<'a> {
    /// The edits must be valid.
    pub fn new(original: &'a Original, edits: &[Edit]) -> Self {
        let net = original.net();
        let mut drafts = BTreeMap::<TransitionId, Option<Transition>>::new();
        let mut tokens = Vec::new();
        for &edit in edits {
            let mut change = |index: TransitionId, change: &dyn Fn(&mut Transition)| {
                let copy = || Some(net.transitions[index as usize].clone());
                drafts.entry(index).or_insert_with(copy).iter_mut().for_each(change);
            };
            match edit {
                Edit::SetArc { transition, place, kind, weight } => {
                    change(transition, &|draft| set_arc(draft, place, kind, weight));
                }
                Edit::SetAction { transition, action } => {
                    change(transition, &|draft| draft.action = action);
                }
                Edit::RemoveTransition { transition } => drop(drafts.insert(transition, None)),
                Edit::SetTokens { place, tokens: count } => tokens.push((place, count.into())),
            }
        }
        let compile = |(index, draft): (_, Option<_>)| (index, draft.map(|it| Rule::of(net, &it)));
        let changed = drafts.into_iter().map(compile).collect();
        Self { original, changed, tokens: tokens.into(), ceilings: None }
    }

    pub fn initial_counts(&self) -> Vec<i64> {
        let places = self.original.net().places.iter();
        let mut counts: Vec<i64> = places.map(|place| place.tokens.into()).collect();
        self.tokens.iter().for_each(|&(place, count)| counts[place as usize] = count);
        counts
    }

    #[inline]
    fn change(&self, transition: TransitionId) -> Option<&Option<Rule>> {
        self.changed.iter().find(|it| it.0 == transition).map(|it| &it.1)
    }

    pub fn rule(&self, transition: TransitionId) -> Option<&Rule> {
        let unchanged = &self.original.rules().all[transition as usize];
        self.change(transition).map_or(Some(unchanged), Option::as_ref)
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        (0..self.original.rules().all.len() as u32).filter_map(|transition| self.rule(transition))
    }

    /// Each changed rule after the original's.
    pub fn pairs(&self) -> impl Iterator<Item = (&Rule, Option<&Rule>)> {
        let before = &self.original.rules().all;
        self.changed.iter().map(|(index, rule)| (&before[*index as usize], rule.as_ref()))
    }

    /// The rules that have priority over the transition.
    fn superiors(&self, transition: TransitionId) -> impl Iterator<Item = &Rule> {
        let superiors = &self.original.net().transitions[transition as usize].yields_to;
        superiors.iter().filter_map(|&superior| self.rule(superior))
    }

    #[inline]
    fn for_each_enabled(&self, marking: Marking, mut fire: impl FnMut(Move, &Rule)) {
        let rules = self.original.rules();
        let allowed = |rule: &Rule| rule.allows(|place| marking.count(place));
        let mut offer = |transition, rule: &Rule| {
            if !(rules.prioritised && self.superiors(transition).any(allowed)) {
                fire(Move { action: rule.action, transition }, rule);
            }
        };
        let keyed = marking.marked().flat_map(|place| &rules.keyed[place]);
        keyed.chain(&rules.unkeyed).for_each(|&transition| {
            let rule = &rules.all[transition as usize];
            if allowed(rule) && self.change(transition).is_none() {
                offer(transition, rule);
            }
        });
        for (transition, rule) in &self.changed {
            rule.iter().filter(|rule| allowed(rule)).for_each(|rule| offer(*transition, rule));
        }
    }

    /// Adds every marking that the move may lead to, where a count at its ceiling may be any above.
    fn guess(
        &self,
        marking: Marking,
        ceilings: &[i64],
        made: Move,
        rule: &Rule,
        moves: &mut Moves,
    ) {
        let mut guesses = vec![marking.counts().collect::<Vec<_>>()];
        for link in rule.changes() {
            let (count, ceiling) = (marking.count(link.place), ceilings[link.place as usize]);
            let least = link.after(count).min(ceiling);
            let most = if count == ceiling && !link.clears { ceiling } else { least };
            // Whether a silent action is a must depends on just where it leads.
            let silent = self.original.scenario.roles[made.action as usize] == Role::Silent;
            let too_many = (most - least + 1) as usize * guesses.len() > MOST_GUESSES;
            if too_many || silent && count.max(least) == ceiling {
                return moves.give_up();
            }
            let vary = |guess: Vec<i64>| {
                (least..=most).map(move |count| {
                    let mut guess = guess.clone();
                    guess[link.place as usize] = count;
                    guess
                })
            };
            guesses = guesses.into_iter().flat_map(vary).collect();
        }
        for guess in guesses {
            moves.push(made, |bytes| Marking::write(&guess, bytes));
        }
    }
}

impl System for Variant<'_> {
    fn initial(&self) -> Vec<u8> {
        Marking::bytes(&self.initial_counts())
    }

    fn moves(&self, state: &[u8], moves: &mut Moves) {
        let marking = self.original.marking(state);
        self.for_each_enabled(marking, |made, rule| match &self.ceilings {
            None => moves.push(made, |bytes| marking.fire(rule, bytes)),
            Some(ceilings) => self.guess(marking, ceilings, made, rule, moves),
        });
    }

    fn at_fault(&self, state: &[u8], fault: u32) -> bool {
        let Some(ceilings) = &self.ceilings else { return self.original.at_fault(state, fault) };
        self.original.faults[fault as usize].may_hold(|place| {
            match self.original.marking(state).count(place) {
                count if count == ceilings[place as usize] => Interval::at_least(count.into()),
                count => Interval::exactly(count.into()),
            }
        })
    }

    fn pumped(&self, earlier: &[u8], later: &[u8], transitions: &[u32]) -> Vec<u32> {
        let [earlier, later] = [earlier, later].map(|state| self.original.marking(state));
        let pairs = || earlier.counts().zip(later.counts());
        if self.ceilings.is_some() || pairs().any(|(before, after)| before > after) {
            return Vec::new();
        }
        let grows = |link: &Link| earlier.count(link.place) < later.count(link.place);
        let hindered = |&transition: &u32| {
            let own = self.rule(transition).into_iter().flat_map(|rule| &rule.links);
            let superiors = self.superiors(transition).flat_map(|rule| &rule.links);
            let own = own.filter(|link| link.clears || link.is_capped());
            own.chain(superiors.filter(|link| link.least > 0)).any(grows)
        };
        if transitions.iter().any(hindered) {
            return Vec::new();
        }
        (0..).zip(pairs()).filter(|(_, (before, after))| before < after).map(|it| it.0).collect()
    }
}

impl Mutant for Variant<'_> {
    fn differs(&self, state: &[u8]) -> bool {
        let marking = self.original.marking(state);
        let count = |place| marking.count(place);
        self.pairs().any(|(before, after)| match after.filter(|rule| rule.allows(count)) {
            None => before.allows(count),
            Some(after) => {
                let same = |(one, other): (Link, Link)| {
                    one.after(count(one.place)) == other.after(count(one.place))
                };
                before.action != after.action
                    || !before.allows(count)
                    || !before.differences(after).all(same)
            }
        })
    }

    fn altered_actions(&self) -> Vec<u32> {
        let rules = self.pairs().flat_map(|(before, after)| [Some(before), after]).flatten();
        let mut actions: Vec<u32> = rules.map(|rule| rule.action).collect();
        if self.original.rules().prioritised {
            let yields =
                |it: &&Transition| it.yields_to.iter().any(|&to| self.change(to).is_some());
            actions
                .extend(self.original.net().transitions.iter().filter(yields).map(|it| it.action));
        }
        actions.sort_unstable();
        actions.dedup();
        actions
    }

    fn avoids(&self, question: Question, budget: &Budget) -> bool {
        proofs::avoids(self, question, budget)
    }

    fn abstraction(&self, level: usize, faithful: bool) -> Option<Self> {
        let headroom = HEADROOM.get(level)?;
        // Above its ceiling, no rule can tell one count of a place from another.
        let mut ceilings: Vec<i64> = self.initial_counts().iter().map(|count| count + 1).collect();
        for link in self.rules().flat_map(|rule| &rule.links) {
            let ceiling = &mut ceilings[link.place as usize];
            *ceiling = (*ceiling).max(link.least + 1).max(if link.is_capped() {
                link.most + 1
            } else {
                0
            });
        }
        for (ceiling, &observed) in ceilings.iter_mut().zip(&self.original.observed) {
            *ceiling = if faithful && observed { i64::MAX } else { *ceiling + headroom };
        }
        let abstracts = ceilings.iter().any(|&ceiling| ceiling < i64::MAX);
        abstracts.then(|| Self { ceilings: Some(ceilings.into()), ..self.clone() })
    }
}
