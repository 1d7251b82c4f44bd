//! The states that a search has found, numbered in the order of their arrival.

use mutrig_search::hardware::{prefer_huge_pages, prefetch};

use super::codec::{Codec, Keys, widen};

/// The keys that are looked up together, so that their cache misses overlap.
const BATCH: usize = 64;
pub const MOST_STATES: u64 = 1 << 30;

pub struct Store {
    pub codec: Codec,
    keys: Vec<u64>,
    count: u32,
    /// Open addressing. The low bits of a slot are a number plus one, and the rest are of its hash.
    slots: Vec<u32>,
}

impl Store {
    /// Holds the initial state, whose key is zero.
    pub fn new(codec: Codec) -> Self {
        let mut store = Self { keys: vec![0; codec.width()], codec, count: 1, slots: Vec::new() };
        store.grow(64);
        store
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    /// With room for the table to double.
    pub fn bytes(&self) -> u64 {
        let slots = self.slots.len().max(slots_for(self.count as usize * 9 / 8));
        (size_of_val(&self.keys[..]) + size_of::<u32>() * slots) as u64
    }

    #[inline(always)]
    pub fn key(&self, state: u32) -> &[u64] {
        &self.keys[state as usize * self.codec.width()..][..self.codec.width()]
    }

    /// Stores the keys, and tells `stored` the index, the number and the novelty of each.
    pub fn insert(&mut self, keys: &mut Keys, mut stored: impl FnMut(usize, u32, bool)) {
        self.codec.complete(keys);
        let (width, room) = (self.codec.width(), self.keys.capacity());
        self.widen();
        self.keys.reserve(keys.words.len());
        if self.keys.capacity() > room {
            prefer_huge_pages(&self.keys);
        }
        if slots_for(self.count as usize + keys.count()) > self.slots.len() {
            self.grow(slots_for(self.count as usize + keys.count()));
        }
        let mask = self.slots.len() as u32 - 1;
        for (first, batch) in (0..).step_by(BATCH).zip(keys.words.chunks(BATCH * width)) {
            let hashes = self.fetch(batch);
            for (index, (key, hash)) in batch.chunks_exact(width).zip(hashes).enumerate() {
                let mut at = hash & mask;
                let (state, is_new) = loop {
                    let slot = self.slots[at as usize];
                    if slot == 0 {
                        self.keys.extend_from_slice(key);
                        self.count += 1;
                        self.slots[at as usize] = hash & !mask | self.count;
                        break (self.count - 1, true);
                    }
                    if (slot ^ hash) & !mask == 0 && self.is(key, (slot & mask) - 1) {
                        break ((slot & mask) - 1, false);
                    }
                    at = (at + 1) & mask;
                };
                stored(first + index, state, is_new);
            }
        }
        keys.clear();
    }

    /// Makes the stored keys as wide as the codec's.
    pub fn widen(&mut self) {
        widen(&mut self.keys, self.count as usize, self.codec.width());
    }

    /// Whether the key, which must be complete, is that of the state.
    #[inline(always)]
    pub fn is(&self, key: &[u64], state: u32) -> bool {
        let words = key.iter().zip(self.key(state)).zip(&self.codec.compared);
        words.fold(0, |differing, ((one, other), compared)| differing | (one ^ other) & compared)
            == 0
    }

    fn grow(&mut self, slots: usize) {
        // Freed first, so that the two tables never need memory at once.
        self.slots = Vec::new();
        self.slots = vec![0; slots];
        prefer_huge_pages(&self.slots);
        let (mask, width, mut number) = (slots as u32 - 1, self.codec.width(), 0);
        for batch in self.keys.chunks(BATCH * width) {
            for &hash in &self.fetch(batch)[..batch.len() / width] {
                let mut at = hash & mask;
                while self.slots[at as usize] != 0 {
                    at = (at + 1) & mask;
                }
                number += 1;
                self.slots[at as usize] = hash & !mask | number;
            }
        }
    }

    /// Hashes the keys and starts to load their slots. Zeros at a key's end do not change its hash.
    #[inline(always)]
    fn fetch(&self, batch: &[u64]) -> [u32; BATCH] {
        let mix = |value: u64| {
            let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        };
        let mut hashes = [0; BATCH];
        for (key, hash) in batch.chunks_exact(self.codec.width()).zip(&mut hashes) {
            let words = key.iter().zip(&self.codec.compared).rev();
            *hash = mix(words.fold(0, |hash, (word, compared)| mix(hash ^ word & compared))) as u32;
            prefetch(&self.slots[*hash as usize & (self.slots.len() - 1)]);
        }
        hashes
    }
}

fn slots_for(states: usize) -> usize {
    (states + states / 2 + 1).next_power_of_two()
}
