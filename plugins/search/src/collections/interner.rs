use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Stores each distinct slice once, and numbers the slices in the order of their arrival.
pub struct Interner<T> {
    items: Vec<T>,
    /// Where each slice ends in `items`.
    ends: Vec<usize>,
    /// Each slice's number, and the hash that places it when the table grows.
    table: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        let (table, hasher) = Default::default();
        Self { items: Vec::new(), ends: Vec::new(), table, hasher }
    }
}

impl<T: Copy + Eq + Hash> Interner<T> {
    /// The slice's number, and whether it is new.
    pub fn insert(&mut self, slice: &[T]) -> (u32, bool) {
        let hash = self.hasher.hash_one(slice) as u32;
        let same = |&(id, _): &(u32, u32)| get(&self.items, &self.ends, id) == slice;
        match self.table.entry(widen(hash), same, |&(_, hash)| widen(hash)) {
            Entry::Occupied(entry) => (entry.get().0, false),
            Entry::Vacant(entry) => {
                let id = self.ends.len() as u32;
                entry.insert((id, hash));
                self.items.extend_from_slice(slice);
                self.ends.push(self.items.len());
                (id, true)
            }
        }
    }

    pub fn find(&self, slice: &[T]) -> Option<u32> {
        let hash = widen(self.hasher.hash_one(slice) as u32);
        self.table.find(hash, |&(id, _)| &self[id] == slice).map(|&(id, _)| id)
    }

    /// One whose number 0 is an empty slice that [`Self::insert`] never finds.
    pub(crate) fn reserving() -> Self {
        Self { ends: vec![0], ..Self::default() }
    }

    /// Like [`Self::insert`] after [`Self::reserving`], where the empty slice is number 0.
    #[inline]
    pub(crate) fn number(&mut self, slice: &[T]) -> u32 {
        if slice.is_empty() { 0 } else { self.insert(slice).0 }
    }

    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        (size_of::<T>() * self.items.capacity()
            + size_of::<usize>() * self.ends.capacity()
            + self.table.allocation_size()) as u64
    }
}

impl<T> Index<u32> for Interner<T> {
    type Output = [T];

    fn index(&self, id: u32) -> &[T] {
        get(&self.items, &self.ends, id)
    }
}

fn get<'a, T>(items: &'a [T], ends: &[usize], id: u32) -> &'a [T] {
    let start = id.checked_sub(1).map_or(0, |previous| ends[previous as usize]);
    &items[start..ends[id as usize]]
}

/// The table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
