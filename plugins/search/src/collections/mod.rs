//! The data structures that the searches share.

mod components;
mod interner;
mod tree;

pub use components::components;
pub use interner::Interner;
pub(crate) use tree::Tree;

/// Numbers its elements in the order of their arrival.
pub(crate) type Numbered<T> = indexmap::IndexSet<T, hashbrown::DefaultHashBuilder>;

/// A range of a list that only grows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = list.len();
        list.extend(items);
        Self::since(start, list)
    }

    pub fn since<T>(start: usize, list: &[T]) -> Self {
        Self { start: start as u32, end: list.len() as u32 }
    }

    pub fn of<T>(self, list: &[T]) -> &[T] {
        &list[self.start as usize..self.end as usize]
    }
}

/// The element at `index`, after filling the list up to there with defaults.
pub(crate) fn slot<T: Default>(list: &mut Vec<T>, index: u32) -> &mut T {
    let index = index as usize;
    if list.len() <= index {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}

/// The part of a list, sorted by `key`, that has the wanted key.
pub(crate) fn with_key<T>(list: &[T], wanted: u32, key: impl Fn(&T) -> u32) -> &[T] {
    let rest = &list[list.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.partition_point(|item| key(item) == wanted)]
}

pub(crate) fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut set: Vec<T> = items.into_iter().collect();
    set.sort_unstable();
    set.dedup();
    set
}

#[cfg(test)]
mod tests;
