//! The states that a live target was seen in, and the way back to each.

use std::collections::VecDeque;

use hashbrown::HashMap;
use mutrig_proto as proto;
use mutrig_target::SnapshotId;

use super::Settings;
use super::live::Live;
use crate::error::{Error, Result};

const MAX_SNAPSHOTS: usize = 256;
/// What a reset and a boot are taken to cost, in steps.
const RESET_COST: u32 = 4;
/// The most places to look through for a way on that beats going back.
const LOOK_AHEAD: usize = 256;
/// How often one step is tried after transient errors.
const ATTEMPTS: u32 = 5;

/// A state of the target. Two are one only if they are known to be the same.
pub type Place = usize;
pub const START: Place = 0;

pub struct Map<'a, L: Live> {
    pub live: L,
    pub boot: L::Reply,
    places: Vec<Spot<L>>,
    by_identity: HashMap<(u64, u64), Place>,
    /// Where the target stands, if that is known.
    pub here: Option<Place>,
    /// The place of each snapshot. They are reused in turn.
    saved: Vec<Place>,
    saves: usize,
    pub spent: proto::Explored,
    settings: Settings<'a>,
}

struct Spot<L: Live> {
    /// The place and the index of the edge that end a shortest known way to it.
    parent: Option<(Place, usize)>,
    depth: u32,
    /// What the caller knows of it, besides the target's identity.
    mark: u64,
    edges: Vec<(L::Request, L::Reply, Place)>,
    snapshot: Option<(SnapshotId, L::Held)>,
}

impl<'a, L: Live> Map<'a, L> {
    pub fn new(mut live: L, settings: Settings<'a>) -> Result<Self> {
        let (boot, spent) = (live.reset()?, proto::Explored { resets: 1, ..Default::default() });
        let (places, by_identity, saved) = Default::default();
        Ok(Self {
            live,
            boot,
            places,
            by_identity,
            here: Some(START),
            saved,
            saves: 0,
            spent,
            settings,
        })
    }

    /// Says where the last reply, or else the boot, has left the target. Only places with the same
    /// mark can be one. Also gives whether the place is new.
    pub fn arrive(
        &mut self,
        by: Option<(Place, L::Request, L::Reply)>,
        mark: u64,
    ) -> Result<(Place, bool)> {
        let new = self.places.len();
        let place = self
            .live
            .identity()?
            .map_or(new, |it| *self.by_identity.entry((it, mark)).or_insert(new));
        if place == new {
            let depth = if by.is_some() { u32::MAX } else { 0 };
            self.places.push(Spot { parent: None, depth, mark, edges: Vec::new(), snapshot: None });
        }
        if let Some((from, request, reply)) = by {
            self.places[from].edges.push((request, reply, place));
            self.shorten_from(from);
        }
        self.here = Some(place);
        Ok((place, place == new))
    }

    /// Brings the target to the place and asks it. Unless that changes nothing, [`Self::arrive`] must
    /// follow. `returns` is how often the search will come back here, as far as it knows.
    pub fn ask(&mut self, place: Place, request: &L::Request, returns: usize) -> Result<L::Reply> {
        let mut attempt = 1;
        loop {
            let reply = self.go_to(place).and_then(|()| self.save_if_it_pays(place, returns));
            match reply.and_then(|()| self.step(request)) {
                Err(Error::Transient(_)) if attempt < ATTEMPTS => {
                    (self.here, attempt) = (None, attempt + 1)
                }
                reply => return reply,
            }
        }
    }

    pub fn depth(&self, place: Place) -> u32 {
        self.places[place].depth
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent.steps >= self.settings.steps
    }

    /// The fewest requests that lead to the place.
    pub fn way_to(&self, place: Place) -> Vec<L::Request> {
        let way =
            std::iter::successors(self.places[place].parent, |&(from, _)| self.places[from].parent);
        let mut way =
            Vec::from_iter(way.map(|(from, edge)| self.places[from].edges[edge].0.clone()));
        way.reverse();
        way
    }

    /// What was spent, and how far all was explored, given the places that are still open.
    pub fn summary(&self, is_open: impl Fn(Place) -> bool) -> proto::Explored {
        let depth = (0..self.places.len()).filter(|&it| is_open(it)).map(|it| self.depth(it)).min();
        proto::Explored { target_states: self.places.len() as u64, depth, ..self.spent }
    }

    /// A new edge from here may be a short cut to all that lies behind it.
    fn shorten_from(&mut self, place: Place) {
        let mut queue = VecDeque::from([place]);
        while let Some(from) = queue.pop_front() {
            let depth = self.places[from].depth + 1;
            for edge in 0..self.places[from].edges.len() {
                let to = self.places[from].edges[edge].2;
                if depth < self.places[to].depth {
                    (self.places[to].depth, self.places[to].parent) = (depth, Some((from, edge)));
                    queue.push_back(to);
                }
            }
        }
    }

    fn step(&mut self, request: &L::Request) -> Result<L::Reply> {
        self.settings.context.proceed()?;
        self.spent.steps += 1;
        self.settings.context.progress("steps on the target", self.spent.steps, None, 0);
        self.live.ask(request)
    }

    fn go_to(&mut self, place: Place) -> Result<()> {
        if self.here == Some(place) {
            return Ok(());
        }
        let (base, mut way) = self.way_back(place);
        let snapshot = self.places[base].snapshot.clone();
        let cost = way.len() + if snapshot.is_some() { 0 } else { RESET_COST as usize };
        let onward = self.here.take().and_then(|here| self.way_on(here, place));
        match (onward.filter(|onward| onward.len() <= cost), snapshot) {
            (Some(onward), _) => way = onward,
            (None, Some((id, held))) => {
                *self.live.held() = held;
                self.spent.restores += 1;
                self.live.snapshots().expect("it has saved one").restore(id)?;
            }
            (None, None) => {
                self.spent.resets += 1;
                let boot = self.live.reset()?;
                self.require_same(START, None, &self.boot, &boot)?;
                self.recognise(START)?;
            }
        }
        for (from, edge) in way {
            let (request, first, to) = self.places[from].edges[edge].clone();
            self.spent.replayed += 1;
            let again = self.step(&request)?;
            self.require_same(from, Some(&request), &first, &again)?;
            self.recognise(to)?;
        }
        self.here = Some(place);
        Ok(())
    }

    /// A process has random bytes in its memory, so each execution gives a place a new identity.
    fn recognise(&mut self, place: Place) -> Result<()> {
        if self.live.snapshots().is_none()
            && let Some(identity) = self.live.identity()?
        {
            self.by_identity.entry((identity, self.places[place].mark)).or_insert(place);
        }
        Ok(())
    }

    fn require_same(
        &self,
        place: Place,
        request: Option<&L::Request>,
        first: &L::Reply,
        again: &L::Reply,
    ) -> Result<()> {
        if first == again {
            return Ok(());
        }
        let [first, again] = [first, again].map(|reply| self.live.tell(request, reply));
        let depth = self.places[place].depth;
        Err(Error::Rig(format!(
            "the program is nondeterministic: after the same {depth} steps, first {first}, and on a replay {again}"
        )))
    }

    /// The nearest place before this one that has a snapshot, or else the start, and the way from it.
    fn way_back(&self, mut place: Place) -> (Place, Vec<(Place, usize)>) {
        let mut way = Vec::new();
        while let Spot { parent: Some(parent), snapshot: None, .. } = self.places[place] {
            way.push(parent);
            place = parent.0;
        }
        way.reverse();
        (place, way)
    }

    /// The edges of a shortest way between two places, if they are near.
    fn way_on(&self, from: Place, goal: Place) -> Option<Vec<(Place, usize)>> {
        let (mut queue, mut parents) =
            (VecDeque::from([from]), HashMap::<_, _>::from([(from, None)]));
        while let Some(place) = queue.pop_front().filter(|_| parents.len() <= LOOK_AHEAD) {
            if place == goal {
                let mut way =
                    Vec::from_iter(std::iter::successors(parents[&place], |(from, _)| {
                        parents[from]
                    }));
                way.reverse();
                return Some(way);
            }
            for (edge, &(.., to)) in self.places[place].edges.iter().enumerate() {
                queue.extend(parents.try_insert(to, Some((place, edge))).is_ok().then_some(to));
            }
        }
        None
    }

    fn save_if_it_pays(&mut self, place: Place, returns: usize) -> Result<()> {
        if returns == 0
            || !self.settings.snapshots
            || self.places[place].snapshot.is_some()
            || self.live.snapshots().is_none()
        {
            return Ok(());
        }
        let (base, way) = self.way_back(place);
        let replay =
            way.len() + if self.places[base].snapshot.is_some() { 0 } else { RESET_COST as usize };
        let Some(snapshots) =
            self.live.snapshots().filter(|it| replay * returns > it.cost_in_steps())
        else {
            return Ok(());
        };
        let slot = self.saves % MAX_SNAPSHOTS;
        match self.saved.get_mut(slot) {
            Some(old) => self.places[std::mem::replace(old, place)].snapshot = None,
            None => self.saved.push(place),
        }
        self.saves += 1;
        snapshots.save(SnapshotId(slot as u32))?;
        self.places[place].snapshot = Some((SnapshotId(slot as u32), self.live.held().clone()));
        Ok(())
    }
}
