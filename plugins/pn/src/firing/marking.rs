//! A marking as a string of bytes, which holds any number of tokens.
//!
//! Each place has one byte. Where that is [`LARGE`], the count follows after all those bytes, in
//! the order of the places.

use mutrig_sdk::views::net::{Net, PlaceId};
use mutrig_vdm::quote;

use super::Link;

const LARGE: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub struct Marking<'a> {
    small: &'a [u8],
    large: &'a [[u8; 8]],
}

impl<'a> Marking<'a> {
    #[inline]
    pub fn read(state: &'a [u8], places: usize) -> Self {
        let (small, large) = state.split_at(places);
        Self { small, large: large.as_chunks().0 }
    }

    /// The marking that a state begins with, and the rest of the state.
    #[inline]
    pub fn split(state: &'a [u8], places: usize) -> (Self, &'a [u8]) {
        let large = state[..places].iter().filter(|&&byte| byte == LARGE).count();
        let (marking, rest) = state.split_at(places + 8 * large);
        (Self::read(marking, places), rest)
    }

    pub fn write(counts: &[i64], bytes: &mut Vec<u8>) {
        bytes.extend(counts.iter().map(|&count| count.min(LARGE.into()) as u8));
        let large = counts.iter().filter(|&&count| count >= LARGE.into());
        bytes.extend(large.flat_map(|count| count.to_le_bytes()));
    }

    pub fn bytes(counts: &[i64]) -> Vec<u8> {
        let mut bytes = Vec::new();
        Self::write(counts, &mut bytes);
        bytes
    }

    #[inline]
    pub fn count(self, place: PlaceId) -> i64 {
        match self.small[place as usize] {
            LARGE => self.large_count(place),
            count => count.into(),
        }
    }

    #[cold]
    fn large_count(self, place: PlaceId) -> i64 {
        let before = self.small[..place as usize].iter().filter(|&&byte| byte == LARGE).count();
        i64::from_le_bytes(self.large[before])
    }

    pub fn counts(self) -> impl Iterator<Item = i64> {
        let mut large = self.large.iter().map(|bytes| i64::from_le_bytes(*bytes));
        self.small.iter().map(move |&byte| match byte {
            LARGE => large.next().expect("each large count is written"),
            count => count.into(),
        })
    }

    /// For people.
    pub fn describe(self, net: &Net) -> String {
        let marked = net.places.iter().zip(self.counts()).filter(|&(_, count)| count > 0);
        let parts: Vec<_> =
            marked.map(|(it, count)| format!("{} = {count}", quote(&it.name))).collect();
        if parts.is_empty() { "no tokens".into() } else { parts.join(", ") }
    }

    /// Calls `found` with each place that has tokens. Most have none, so it looks at eight at a time.
    #[inline(always)]
    pub fn for_each_marked(self, mut found: impl FnMut(PlaceId)) {
        const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let (words, rest) = self.small.as_chunks::<8>();
        let rest = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        for index in 0..=words.len() {
            let word = words.get(index).map_or(rest, |word| u64::from_le_bytes(*word));
            let mut bits = (((word & LOW) + LOW) | word) & !LOW;
            while bits != 0 {
                found(8 * index as u32 + bits.trailing_zeros() / 8);
                bits &= bits - 1;
            }
        }
    }

    /// Appends the marking after the changes of a rule that it allows.
    #[inline]
    pub fn fire<'r>(self, changes: impl Iterator<Item = &'r Link> + Clone, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.extend_from_slice(self.small);
        bytes.extend_from_slice(self.large.as_flattened());
        for link in changes.clone() {
            let byte = &mut bytes[start + link.place as usize];
            let count = link.after((*byte).into());
            if *byte == LARGE || count >= LARGE.into() {
                bytes.truncate(start);
                return self.fire_large(changes, bytes);
            }
            *byte = count as u8;
        }
    }

    #[cold]
    fn fire_large<'r>(self, changes: impl Iterator<Item = &'r Link>, bytes: &mut Vec<u8>) {
        let mut counts: Vec<i64> = self.counts().collect();
        for link in changes {
            counts[link.place as usize] = link.after(counts[link.place as usize]);
        }
        Self::write(&counts, bytes);
    }
}
