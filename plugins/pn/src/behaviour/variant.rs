//! A net with some edits, which shares all the rest with the original.

use std::collections::BTreeMap;

use mutrig_sdk::Role;
use mutrig_sdk::views::net::{Edit, PlaceId, Transition, TransitionId};
use mutrig_search::{Guide, Move, Moves, Mutant, Question, System};
use mutrig_vdm::Interval;

use super::ceilings::Ceilings;
use super::marking::Marking;
use super::original::Original;
use super::pursuit::{Compass, Focus, stubborn};
use super::rule::{Link, Rule, Uses};
use crate::edit::set_arc;

#[derive(Clone)]
pub struct Variant<'a> {
    pub original: &'a Original,
    /// The transitions that differ from the original's, in order. A removed one has no rule.
    changed: Box<[(TransitionId, Option<Rule>)]>,
    /// The places that start with another count, in the order of the edits.
    pub tokens: Box<[(PlaceId, i64)]>,
    /// Present in an abstraction.
    ceilings: Option<Ceilings>,
    /// Present if it makes only the moves that one question needs.
    focus: Option<Focus>,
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
        Self { original, changed, tokens: tokens.into(), ceilings: None, focus: None }
    }

    pub fn initial_count(&self, place: PlaceId) -> i64 {
        let edited = self.tokens.iter().rfind(|it| it.0 == place);
        edited.map_or(self.original.net().places[place as usize].tokens.into(), |it| it.1)
    }

    pub fn initial_counts(&self) -> Vec<i64> {
        (0..self.original.net().places.len() as u32).map(|it| self.initial_count(it)).collect()
    }

    pub fn with_focus(&self, focus: Focus) -> Self {
        Self { focus: Some(focus), ..self.clone() }
    }

    /// Whether the place takes part in its moves.
    #[inline]
    pub fn sees(&self, place: PlaceId) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.sees(place))
    }

    pub fn is_abstract(&self) -> bool {
        self.ceilings.is_some()
    }

    /// The counts that a place may really have.
    pub fn counts(&self, marking: Marking, place: PlaceId) -> Interval {
        match &self.ceilings {
            None => Interval::exactly(marking.count(place).into()),
            Some(ceilings) => ceilings.counts(marking, place),
        }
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

    /// Calls `found` with each transition that uses the place in one of these ways.
    #[inline]
    pub fn for_each_user(&self, place: PlaceId, wanted: Uses, mut found: impl FnMut(TransitionId)) {
        for &(transition, uses) in &self.original.rules().users[place as usize] {
            if uses & wanted != 0 && self.change(transition).is_none() {
                found(transition);
            }
        }
        for (transition, rule) in &self.changed {
            let mut links = rule.iter().flat_map(|rule| &rule.links);
            if links.any(|link| link.place == place && link.uses() & wanted != 0) {
                found(*transition);
            }
        }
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
    pub fn for_each_enabled(&self, marking: Marking, mut fire: impl FnMut(Move, &Rule)) {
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

    #[inline]
    fn fire(&self, marking: Marking, made: Move, rule: &Rule, moves: &mut Moves) {
        let changes = rule.changes().filter(|link| self.sees(link.place));
        let Some(ceilings) = &self.ceilings else {
            return moves.push(made, |bytes| marking.fire(changes, bytes));
        };
        let silent = self.focus.is_none()
            && self.original.scenario.roles[made.action as usize] == Role::Silent;
        let Some(guesses) = ceilings.fire(marking, changes, silent) else { return moves.give_up() };
        for guess in guesses {
            moves.extra_work += 2 + guess.len() as u64 / 16;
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
        let Some(focus) = &self.focus else {
            return self
                .for_each_enabled(marking, |made, rule| self.fire(marking, made, rule, moves));
        };
        for transition in stubborn(self, marking, focus, &mut moves.extra_work) {
            let rule = self.rule(transition).expect("an enabled transition is there");
            self.fire(marking, Move { action: rule.action, transition }, rule, moves);
        }
    }

    fn answers(&self, state: &[u8], question: Question) -> bool {
        let marking = self.original.marking(state);
        let Question::Fault(fault) = question else {
            let mut dead = true;
            self.for_each_enabled(marking, |_, _| dead = false);
            return dead;
        };
        let fault = &self.original.faults[fault as usize];
        if self.is_abstract() {
            fault.may_hold(|place| self.counts(marking, place))
        } else {
            fault.holds(|place| marking.count(place))
        }
    }

    fn pumped(&self, earlier: &[u8], later: &[u8], transitions: &[u32]) -> Vec<u32> {
        let [earlier, later] = [earlier, later].map(|state| self.original.marking(state));
        let pairs = || earlier.counts().zip(later.counts());
        if self.is_abstract() || pairs().any(|(before, after)| before > after) {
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

    fn altered_actions(&self) -> Option<Vec<u32>> {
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
        Some(actions)
    }

    fn avoids(&self, question: Question) -> bool {
        matches!(question, Question::Fault(it) if self.original.faults[it as usize].spares(self))
    }

    fn guide(&self, question: Question) -> impl Guide {
        Compass::new(self, question)
    }

    fn focused(&self, question: Question) -> Option<Self> {
        let sketch = match question {
            Question::Fault(fault) => self.original.faults[fault as usize].safety.sketch.as_deref(),
            Question::Deadlock => None,
        };
        let focused = || self.with_focus(Focus::new(self, question, sketch, 0));
        (!self.original.rules().prioritised).then(focused)
    }

    fn refined(&self, way: Option<&[u32]>) -> Option<Self> {
        Some(self.with_focus(self.focus.as_ref()?.refined(self, way)?))
    }

    fn abstraction(&self, level: usize, faithful: bool) -> Option<Self> {
        Some(Self { ceilings: Some(Ceilings::new(self, level, faithful)?), ..self.clone() })
    }
}
