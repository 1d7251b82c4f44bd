//! Fuses a rule that only passes a token on with the rules that need that token.
//!
//! Such a rule can always wait until its token is needed, and is of no use if it never is. So the
//! fused net has a way just as short, and none of the markings in between. That does not hold for
//! a deadlock, where no rule may be left waiting.

use mutrig_sdk::views::net::TransitionId;

use super::goal::Goal;
use super::lists::Lists;
use super::slice::Slice;
use crate::firing::{CAPS, CLEARS, Link};

/// The most transitions in one rule.
const LONGEST: usize = 64;

struct Chain {
    links: Vec<Link>,
    transitions: Vec<TransitionId>,
}

struct Fusion {
    /// A rule that is no longer needed leaves a gap.
    chains: Vec<Option<Chain>>,
    users: Vec<Vec<usize>>,
    /// For each place, whether the goal ignores it, and no rule minds if it has more tokens.
    is_free: Vec<bool>,
}

/// `None` if nothing can be fused.
pub fn fused<'a>(slice: &Slice<'a>) -> Option<Slice<'a>> {
    if matches!(slice.goal, Goal::Dead(_)) {
        return None;
    }
    let is_free = slice.users.iter().map(|it| it.iter().all(|it| it.1 & (CAPS | CLEARS) == 0));
    let users = vec![Vec::new(); slice.places.len()];
    let mut fusion = Fusion { chains: Vec::new(), users, is_free: is_free.collect() };
    for place in slice.goal.places(slice.net).into_iter().filter_map(|it| slice.own(it)) {
        fusion.is_free[place as usize] = false;
    }
    for (links, transitions) in slice.rules.iter().zip(slice.transitions.iter()) {
        fusion.add(Chain { links: links.to_vec(), transitions: transitions.to_vec() });
    }
    for (place, tokens) in (0..).zip(slice.initial()) {
        if fusion.is_free[place as usize] && fusion.chains.len() < 8 * slice.rules.count() {
            fusion.fuse_at(place, tokens);
        }
    }
    let is_fused = fusion.chains.iter().any(Option::is_none);
    let (mut rules, mut transitions) = (Lists::new(), Lists::new());
    for chain in fusion.chains.into_iter().flatten() {
        rules.push(chain.links.into_iter());
        transitions.push(chain.transitions.into_iter());
    }
    is_fused.then(|| slice.with_rules(rules, transitions))
}

impl Fusion {
    fn add(&mut self, chain: Chain) {
        if chain.links.iter().any(Link::is_change) {
            chain.links.iter().for_each(|it| self.users[it.place as usize].push(self.chains.len()));
            self.chains.push(Some(chain));
        }
    }

    fn fuse_at(&mut self, place: u32, tokens: i64) {
        // Unless the place gets tokens otherwise, the needers can fire only after a passer.
        let (mut passers, mut needers, mut is_fed) = (Vec::new(), Vec::new(), tokens > 0);
        for &index in &self.users[place as usize] {
            let Some(chain) = &self.chains[index] else { continue };
            let link = chain.link(place);
            let only_takes = |it: &Link| self.is_free[it.place as usize] && it.least == -it.delta;
            let passes = chain.links.iter().all(|it| it.place == place || only_takes(it));
            match (link.least, link.delta) {
                _ if 2 * chain.transitions.len() > LONGEST => return,
                (0, 1) if passes => passers.push((index, chain)),
                (0, _) => is_fed = true,
                (1, delta) => {
                    needers.push((index, chain));
                    is_fed |= delta >= 0;
                }
                _ => return,
            }
        }
        if passers.len() * needers.len() > 2 * (passers.len() + needers.len()) {
            return;
        }
        let pairs = passers.iter().flat_map(|one| needers.iter().map(|other| one.1.then(other.1)));
        let pairs = Vec::from_iter(pairs);
        let spent = passers.iter().chain(needers.iter().filter(|_| !is_fed));
        Vec::from_iter(spent.map(|it| it.0)).into_iter().for_each(|it| self.chains[it] = None);
        pairs.into_iter().for_each(|chain| self.add(chain));
    }
}

impl Chain {
    fn link(&self, place: u32) -> Link {
        self.links.iter().copied().find(|link| link.place == place).unwrap_or(Link::none(place))
    }

    /// All its own places must be free.
    fn then(&self, next: &Self) -> Self {
        let shared = self.links.iter().map(|first| {
            let second = next.link(first.place);
            let least = first.least.max(second.least - first.delta);
            Link { least, delta: first.delta + second.delta, ..*first }
        });
        let is_other = |it: &Link| self.links.iter().all(|own| own.place != it.place);
        let links = shared.chain(next.links.iter().copied().filter(is_other));
        Self {
            links: links.filter(|link| *link != Link::none(link.place)).collect(),
            transitions: [&self.transitions[..], &next.transitions].concat(),
        }
    }
}
