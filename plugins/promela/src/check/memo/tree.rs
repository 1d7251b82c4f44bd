//! Decision trees over keys, which grow by one example at a time.
//!
//! A node is a mask. The bits of a key under it choose a branch, which leads to another node or to
//! a leaf. A leaf holds only for keys that agree with its example on all that the example read.

use crate::check::store::mix;

/// All trees of one width of keys. A node is the index of its mask among the words.
pub struct Forest {
    /// A branch is a header, the bits that choose it, and then a mask or the words of a leaf.
    words: Vec<u64>,
    /// Open addressing, at most a quarter full. No branch begins at word 0, so that means none.
    slots: Vec<u32>,
    branches: usize,
}

/// The low half of a header is the node that the branch leaves. The high half is this, or a note.
const INNER: u32 = u32::MAX;
/// A root is widened up to this many bits before its tree gets deeper, since one test is quickest.
const FEW_BITS: u32 = 12;

impl Default for Forest {
    fn default() -> Self {
        Self { words: Vec::new(), slots: vec![0; 64], branches: 0 }
    }
}

impl Forest {
    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.words[..]) + size_of_val(&self.slots[..])) as u64
    }

    /// The note of the key's leaf, and the words from that leaf on.
    #[inline(always)]
    pub fn find(&self, mut node: u32, key: &[u64]) -> Option<(u32, &[u64])> {
        loop {
            let (note, body) = self.branch(node, key)?;
            if note != INNER {
                return Some((note, &self.words[body as usize..]));
            }
            node = body;
        }
    }

    /// Adds a leaf for a key that has none, and gives the tree's root, which may be a new one.
    /// `read` is used up.
    pub fn add(
        &mut self,
        root: Option<u32>,
        key: &[u64],
        read: &mut [u64],
        (note, leaf): (u32, &[u64]),
    ) -> u32 {
        let root = root.and_then(|root| self.keep(root, read)).unwrap_or_else(|| self.append(read));
        let mut node = root;
        loop {
            let mask = &self.words[node as usize..];
            read.iter_mut().zip(mask).for_each(|(read, tested)| *read &= !tested);
            match self.branch(node, key) {
                Some((_, inner)) => node = inner,
                None => break,
            }
        }
        if read.iter().any(|&bits| bits != 0) {
            node = self.grow(node, key, INNER, read);
        }
        self.grow(node, key, note, leaf);
        root
    }

    /// The root, unless one that also tests `read` would be better. Then `read` becomes its mask.
    fn keep(&self, root: u32, read: &mut [u64]) -> Option<u32> {
        let tested = &self.words[root as usize..][..read.len()];
        let all: u32 = read.iter().zip(tested).map(|(read, old)| (read | old).count_ones()).sum();
        if all > FEW_BITS || read.iter().zip(tested).all(|(read, old)| read & !old == 0) {
            return Some(root);
        }
        read.iter_mut().zip(tested).for_each(|(read, old)| *read |= old);
        None
    }

    /// The note of the branch that the key takes, and where its body is.
    #[inline(always)]
    fn branch(&self, node: u32, key: &[u64]) -> Option<(u32, u32)> {
        let (mask, last) = (&self.words[node as usize..][..key.len()], self.slots.len() - 1);
        let mut slot = hash(node, key, mask);
        loop {
            let at = self.slots[slot & last];
            if at == 0 {
                return None;
            }
            let branch = &self.words[at as usize..][..key.len() + 1];
            let mut differing = u64::from(branch[0] as u32 ^ node);
            for word in 0..key.len() {
                differing |= key[word] & mask[word] ^ branch[word + 1];
            }
            if differing == 0 {
                return Some(((branch[0] >> 32) as u32, at + branch.len() as u32));
            }
            slot += 1;
        }
    }

    /// Adds the branch that the key takes, and tells where its body is.
    fn grow(&mut self, node: u32, key: &[u64], note: u32, body: &[u64]) -> u32 {
        let at = self.words.len() as u32;
        self.words.push(u64::from(note) << 32 | u64::from(node));
        for (word, bits) in key.iter().enumerate() {
            self.words.push(bits & self.words[node as usize + word]);
        }
        self.enter(at, key.len());
        self.branches += 1;
        if 4 * self.branches > self.slots.len() {
            let larger = vec![0; 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|&at| at != 0).for_each(|at| self.enter(at, key.len()));
        }
        self.append(body)
    }

    fn append(&mut self, words: &[u64]) -> u32 {
        self.words.extend_from_slice(words);
        (self.words.len() - words.len()) as u32
    }

    fn enter(&mut self, at: u32, width: usize) {
        let (header, chosen) = (self.words[at as usize], &self.words[at as usize + 1..][..width]);
        let (mut slot, last) = (hash(header as u32, chosen, chosen), self.slots.len() - 1);
        while self.slots[slot & last] != 0 {
            slot += 1;
        }
        self.slots[slot & last] = at;
    }
}

#[inline(always)]
fn hash(node: u32, key: &[u64], mask: &[u64]) -> usize {
    let mut hash = u64::from(node).wrapping_mul(0xd6e8_feb8_6659_fd93);
    for word in 0..key.len() {
        hash = mix(hash ^ key[word] & mask[word]);
    }
    (hash >> 32 ^ hash) as u32 as usize
}
