//! A net with some edits, which shares all the rest with the original.

use std::collections::BTreeMap;

use mutrig_sdk::views::net::{ActionId, Edit, Net, PlaceId, Transition, TransitionId};
use mutrig_search::Move;

use super::{Link, Marking, RAISES, Rule, Rules, Uses};
use crate::edit::set_arc;

#[derive(Clone)]
pub struct Edited<'a> {
    net: &'a Net,
    rules: &'a Rules,
    /// The transitions that differ from the original's, in order. A removed one has no rule.
    changed: Box<[(TransitionId, Option<Rule>)]>,
    /// The places that start with another count, in the order of the edits.
    pub tokens: Box<[(PlaceId, i64)]>,
}

impl<'a> Edited<'a> {
    /// The edits must be valid.
    pub fn new(net: &'a Net, rules: &'a Rules, edits: &[Edit]) -> Self {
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
        Self { net, rules, changed, tokens: tokens.into() }
    }

    /// The original with another rule for one transition.
    pub fn with_only(&self, transition: TransitionId, rule: Rule) -> Self {
        Self { changed: [(transition, Some(rule))].into(), tokens: [].into(), ..*self }
    }

    /// The transition and its rule, if it differs from the original in nothing else.
    pub fn only_change(&self) -> Option<(TransitionId, &Rule)> {
        let ([(transition, rule)], []) = (&*self.changed, &*self.tokens) else { return None };
        Some((*transition, rule.as_ref()?))
    }

    pub fn initial_count(&self, place: PlaceId) -> i64 {
        let edited = self.tokens.iter().rfind(|it| it.0 == place);
        edited.map_or(self.net.places[place as usize].tokens.into(), |it| it.1)
    }

    pub fn initial_counts(&self) -> Vec<i64> {
        (0..self.net.places.len() as u32).map(|it| self.initial_count(it)).collect()
    }

    #[inline]
    fn change(&self, transition: TransitionId) -> Option<&Option<Rule>> {
        self.changed.iter().find(|it| it.0 == transition).map(|it| &it.1)
    }

    pub fn rule(&self, transition: TransitionId) -> Option<&Rule> {
        let unchanged = &self.rules.all[transition as usize];
        self.change(transition).map_or(Some(unchanged), Option::as_ref)
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        (0..self.rules.all.len() as u32).filter_map(|transition| self.rule(transition))
    }

    /// The places that can disable the transition.
    pub fn checked(&self, transition: TransitionId) -> impl Iterator<Item = PlaceId> {
        self.rule(transition).into_iter().flat_map(Rule::guards).map(|link| link.place)
    }

    /// Fires the transitions as far as it can, and returns the counts and the one that it stops at.
    pub fn replay(&self, way: &[TransitionId]) -> (Vec<i64>, Option<TransitionId>) {
        let mut counts = self.initial_counts();
        for &transition in way {
            let allowed = |rule: &Rule| rule.allows(|place| counts[place as usize]);
            let yields = self.superiors(transition).any(|(_, rule)| allowed(rule));
            let Some(rule) = self.rule(transition).filter(|rule| allowed(rule) && !yields) else {
                return (counts, Some(transition));
            };
            for link in rule.changes() {
                counts[link.place as usize] = link.after(counts[link.place as usize]);
            }
        }
        (counts, None)
    }

    pub fn actions(&self, way: &[TransitionId]) -> Vec<ActionId> {
        way.iter().filter_map(|&transition| Some(self.rule(transition)?.action)).collect()
    }

    /// Calls `found` with each transition that uses the place in one of these ways.
    #[inline]
    pub fn for_each_user(&self, place: PlaceId, wanted: Uses, mut found: impl FnMut(TransitionId)) {
        for &(transition, uses) in &self.rules.users[place as usize] {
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
        let before = &self.rules.all;
        self.changed.iter().map(|(index, rule)| (&before[*index as usize], rule.as_ref()))
    }

    /// The rules that have priority over the transition.
    fn superiors(&self, transition: TransitionId) -> impl Iterator<Item = (TransitionId, &Rule)> {
        let superiors = &self.net.transitions[transition as usize].yields_to;
        superiors.iter().filter_map(|&superior| Some((superior, self.rule(superior)?)))
    }

    /// A transition takes priority only where `ready` says that nothing but the net holds it back.
    #[inline]
    pub fn for_each_enabled(
        &self,
        marking: Marking,
        ready: impl Fn(TransitionId) -> bool,
        mut fire: impl FnMut(Move, &Rule),
    ) {
        let rules = self.rules;
        let allowed = |rule: &Rule| rule.allows(|place| marking.count(place));
        let mut offer = |transition, rule: &Rule| {
            if !(rules.prioritised
                && self.superiors(transition).any(|(it, rule)| allowed(rule) && ready(it)))
            {
                fire(Move { action: rule.action, transition }, rule);
            }
        };
        let mut try_all = |transitions: &[TransitionId]| {
            for &transition in transitions {
                let rule = &rules.all[transition as usize];
                if allowed(rule) && self.change(transition).is_none() {
                    offer(transition, rule);
                }
            }
        };
        marking.for_each_marked(|place| try_all(&rules.keyed[place as usize]));
        try_all(&rules.unkeyed);
        for (transition, rule) in &self.changed {
            rule.iter().filter(|rule| allowed(rule)).for_each(|rule| offer(*transition, rule));
        }
    }

    /// A fault's own distance, refined by how far the transitions that fill its places are from
    /// firing: by the tokens that they lack, and by whatever else `hindrance` adds.
    pub fn gap(
        &self,
        marking: Marking,
        distance: u64,
        places: impl Iterator<Item = PlaceId>,
        hindrance: impl Fn(TransitionId) -> u64,
    ) -> u64 {
        const FINER: u64 = 1 << 24;
        let lack = |link: &Link| {
            let count = marking.count(link.place);
            (link.least - count).max(count - link.most).max(0) as u64
        };
        let mut lacking = 0;
        for place in places {
            self.for_each_user(place, RAISES, |transition| {
                let links = self.rule(transition).into_iter().flat_map(|rule| &rule.links);
                let parts = links.map(lack).chain([hindrance(transition)]);
                lacking = parts.fold(lacking, u64::saturating_add);
            });
        }
        distance.saturating_mul(FINER).saturating_add(lacking.min(FINER - 1))
    }

    /// Whether the edits change what fires in the marking, or to what effect.
    pub fn fires_otherwise(&self, marking: Marking) -> bool {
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

    /// The actions whose moves may differ, if some more transitions are changed in other ways.
    pub fn touched_actions(&self, changed: &[TransitionId]) -> Vec<ActionId> {
        let rules = self.pairs().flat_map(|(before, after)| [Some(before), after]).flatten();
        let others = changed.iter().map(|&it| &self.rules.all[it as usize]);
        let mut actions: Vec<u32> = rules.chain(others).map(|rule| rule.action).collect();
        if self.rules.prioritised {
            let touched = |to: &u32| self.change(*to).is_some() || changed.contains(to);
            let yields = |it: &&Transition| it.yields_to.iter().any(touched);
            actions.extend(self.net.transitions.iter().filter(yields).map(|it| it.action));
        }
        actions.sort_unstable();
        actions.dedup();
        actions
    }

    /// The places that grow for ever if the transitions, which led from `earlier` to `later`, can
    /// certainly be repeated.
    pub fn grown(&self, earlier: Marking, later: Marking, transitions: &[u32]) -> Vec<PlaceId> {
        let pairs = || earlier.counts().zip(later.counts());
        if pairs().any(|(before, after)| before > after) {
            return Vec::new();
        }
        let grows = |link: &Link| earlier.count(link.place) < later.count(link.place);
        let hindered = |&transition: &u32| {
            let own = self.rule(transition).into_iter().flat_map(|rule| &rule.links);
            let superiors = self.superiors(transition).flat_map(|(_, rule)| &rule.links);
            let own = own.filter(|link| link.clears || link.is_capped());
            own.chain(superiors.filter(|link| link.least > 0)).any(grows)
        };
        if transitions.iter().any(hindered) {
            return Vec::new();
        }
        (0..).zip(pairs()).filter(|(_, (before, after))| before < after).map(|it| it.0).collect()
    }
}
