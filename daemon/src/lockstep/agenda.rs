//! What to try next on the target.
//!
//! Going on from where the target stands needs no replay, so the search dives. Now and then it
//! turns to the shallowest open choice instead, so that an endless branch hides no other.

use std::collections::BTreeSet;

use super::map::Place;

/// The most choices in a row that are made only because they are near.
const DIVE: u32 = 64;

pub struct Agenda<T> {
    /// For each place, its open choices, each with whether the model has had it tried elsewhere.
    open: Vec<Vec<(bool, T)>>,
    /// The places with open choices, as whether all were tried elsewhere, their depth and themselves.
    by_merit: BTreeSet<(bool, u32, Place)>,
    /// Each place whose choices were opened, the latest last.
    recent: Vec<Place>,
    depths: Vec<u32>,
    dived: u32,
    rng: fastrand::Rng,
}

impl<T> Agenda<T> {
    pub fn new(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self {
            open: Vec::new(),
            by_merit: BTreeSet::new(),
            recent: Vec::new(),
            depths: Vec::new(),
            dived: 0,
            rng,
        }
    }

    pub fn add(&mut self, place: Place, depth: u32, tried_elsewhere: bool, choice: T) {
        let size = self.open.len().max(place + 1);
        self.open.resize_with(size, Vec::new);
        self.depths.resize(size, 0);
        self.depths[place] = depth;
        self.change(place, |open| open.push((tried_elsewhere, choice)));
        self.recent.push(place);
    }

    pub fn left_at(&self, place: Place) -> usize {
        self.open.get(place).map_or(0, Vec::len)
    }

    /// The next choice at a wanted place, given where the target stands.
    pub fn next(
        &mut self,
        here: Option<Place>,
        is_wanted: impl Fn(Place) -> bool,
    ) -> Option<(Place, T)> {
        let open = &self.open;
        let is_open =
            |&place: &Place| open.get(place).is_some_and(|it| !it.is_empty()) && is_wanted(place);
        while self.recent.pop_if(|place| !is_open(place)).is_some() {}
        self.dived = (self.dived + 1) % DIVE;
        let near = here.filter(is_open).or(self.recent.last().copied()).filter(|_| self.dived > 0);
        let place = near.or_else(|| self.by_merit.iter().map(|it| it.2).find(is_open))?;
        let start = self.rng.usize(..self.open[place].len());
        Some((
            place,
            self.change(place, |open| {
                let turns = (start..open.len()).chain(0..start);
                open.swap_remove(turns.min_by_key(|&it| open[it].0).unwrap_or(start)).1
            }),
        ))
    }

    fn change<R>(&mut self, place: Place, change: impl FnOnce(&mut Vec<(bool, T)>) -> R) -> R {
        let (open, depth) = (&mut self.open[place], self.depths[place]);
        let merit = |open: &[(bool, T)]| Some((open.iter().map(|it| it.0).min()?, depth, place));
        merit(open).map(|old| self.by_merit.remove(&old));
        let result = change(open);
        self.by_merit.extend(merit(open));
        result
    }
}
