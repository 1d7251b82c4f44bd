//! Which states are active, and which are remembered.

use mutrig_sdk::views::chart::{Chart, RegionId, StateId};

const EMPTY: u32 = u32::MAX;
/// Marks the state that a region was in when it was left.
const DORMANT: u32 = 1 << 31;
const WIDTH: usize = size_of::<u32>();

/// A slot for each region. These bytes begin each state of the system, and the variables follow.
#[derive(Clone, Copy, PartialEq)]
pub struct Configuration<Bytes = Vec<u8>>(pub Bytes);

impl<'a> Configuration<&'a [u8]> {
    /// The configuration of a state, and the rest. Before the boot a state has no bytes.
    pub fn split(chart: &Chart, state: &'a [u8]) -> (Self, &'a [u8]) {
        let (slots, rest) = state.split_at(state.len().min(chart.regions.len() * WIDTH));
        (Self(slots), rest)
    }
}

impl<Bytes: AsRef<[u8]>> Configuration<Bytes> {
    #[inline]
    fn slot(&self, region: RegionId) -> u32 {
        self.0.as_ref().as_chunks().0.get(region).map_or(EMPTY, |&bytes| u32::from_le_bytes(bytes))
    }

    #[inline]
    pub fn active(&self, region: RegionId) -> Option<StateId> {
        Some(self.slot(region)).filter(|&slot| slot < DORMANT).map(|slot| slot as StateId)
    }

    pub fn remembered(&self, region: RegionId) -> Option<StateId> {
        let dormant = Some(self.slot(region)).filter(|slot| (DORMANT..EMPTY).contains(slot));
        dormant.map(|slot| (slot - DORMANT) as StateId)
    }

    #[inline]
    pub fn is_in(&self, chart: &Chart, state: StateId) -> bool {
        self.active(chart.states[state].region) == Some(state)
    }

    pub fn states(&self) -> impl Iterator<Item = StateId> {
        (0..self.0.as_ref().len() / WIDTH).filter_map(|region| self.active(region))
    }
}

impl Configuration<[u8; WIDTH]> {
    /// Of a chart with one region.
    pub fn only(state: StateId) -> Self {
        Self((state as u32).to_le_bytes())
    }
}

impl Configuration {
    pub fn empty(chart: &Chart) -> Self {
        Self(EMPTY.to_le_bytes().repeat(chart.regions.len()))
    }

    pub fn enter(&mut self, region: RegionId, state: StateId) {
        self.0.as_chunks_mut().0[region] = (state as u32).to_le_bytes();
    }

    pub fn leave(&mut self, region: RegionId, remember: bool) {
        let slot = if remember { self.slot(region) | DORMANT } else { EMPTY };
        self.0.as_chunks_mut().0[region] = slot.to_le_bytes();
    }
}
