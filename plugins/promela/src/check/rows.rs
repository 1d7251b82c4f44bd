//! Stored keys, each in as many bytes as its bits need.

use mutrig_search::hardware::prefer_huge_pages;

const WORD: usize = size_of::<u64>();

/// A row is read and written in whole words, so its last ones overlap the next row. The last row
/// of all has its words to itself.
pub struct Rows {
    bytes: Vec<u8>,
    count: usize,
    stride: usize,
    /// For each word of a key, the bits that lie within its own row.
    own: Vec<u64>,
}

impl Rows {
    /// Holds one key of zeros.
    pub fn new() -> Self {
        Self { bytes: vec![0; WORD], count: 1, stride: 0, own: vec![0] }
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.count as u32
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn reserve(&mut self, keys: usize) {
        let room = self.bytes.capacity();
        self.bytes.reserve(keys * self.stride);
        if self.bytes.capacity() > room {
            prefer_huge_pages(&self.bytes);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u64]) {
        self.bytes.truncate(self.count * self.stride);
        key.iter().for_each(|word| self.bytes.extend_from_slice(&word.to_le_bytes()));
        self.count += 1;
    }

    /// With the start of the next row in the bits that have no place.
    #[inline(always)]
    pub fn words(&self, state: u32, width: usize) -> &[[u8; WORD]] {
        self.bytes[state as usize * self.stride..][..WORD * width].as_chunks().0
    }

    #[inline(always)]
    pub fn copy(&self, state: u32, width: usize, copies: &mut Vec<u64>) {
        let words = self.words(state, width).iter().zip(&self.own);
        copies.extend(words.map(|(&word, own)| u64::from_le_bytes(word) & own));
    }

    /// Makes room for so many bits in so many words. Rows grow by a share, so they move seldom.
    pub fn widen(&mut self, bits: usize, width: usize) {
        let (old, needed) = (self.stride, bits.div_ceil(8));
        if needed <= old && width == self.own.len() {
            return;
        }
        let stride = needed.max(old + old / 16).min(WORD * width);
        self.bytes.resize((self.count - 1) * stride + WORD * width, 0);
        for row in (0..self.count).rev() {
            self.bytes.copy_within(row * old..(row + 1) * old, row * stride);
            self.bytes[row * stride + old..(row + 1) * stride].fill(0);
        }
        let own = |word| match stride.saturating_sub(WORD * word) {
            WORD.. => u64::MAX,
            bytes => (1 << (8 * bytes)) - 1,
        };
        (self.stride, self.own) = (stride, (0..width).map(own).collect());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_read_back_while_they_grow() {
        let (mut rng, mut rows) = (fastrand::Rng::with_seed(1), Rows::new());
        let (mut plain, mut bits) = (vec![Vec::new()], 0_usize);
        for _ in 0..300 {
            bits += rng.usize(..6) * rng.usize(..3);
            let width = 1 + bits / 56;
            rows.widen(bits, width);
            let mut key = vec![0; width];
            (0..bits).for_each(|bit| key[bit / 64] |= rng.u64(..2) << (bit % 64));
            rows.push(&key);
            plain.push(key);
            for (key, state) in plain.iter_mut().zip(0..) {
                let mut copy = Vec::new();
                rows.copy(state, width, &mut copy);
                key.resize(width, 0);
                assert_eq!(copy, *key);
            }
        }
    }
}
