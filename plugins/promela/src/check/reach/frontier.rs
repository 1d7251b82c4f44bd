//! The states that wait to be expanded, and the way to each state.

use std::collections::VecDeque;

use super::batch::Batch;
use super::parents::Parents;
use crate::check::codec::Codec;
use crate::check::store::Table;

/// In a state's number: it needs all its successors. In a parent's: only some were made,
/// by a process that might go round alone.
pub const FLAG: u32 = 1 << 31;

pub struct Frontier {
    pub parents: Parents,
    pub queue: VecDeque<u32>,
    /// The states that a dive has found.
    pub stack: Vec<u32>,
    pub edges: u64,
}

impl Frontier {
    /// Holds the initial state.
    pub fn new() -> Self {
        Self { parents: Parents::new(), queue: [0].into(), stack: Vec::new(), edges: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.stack.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        let waiting = self.queue.capacity() + self.stack.capacity();
        (self.parents.bytes() + size_of::<u32>() * waiting) as u64
    }

    /// Stores a batch's successors, which must be complete, and lets the new ones wait.
    pub fn admit(&mut self, batch: &mut Batch, table: &mut Table, codec: &Codec, dives: bool) {
        let (Batch { successors, parents, .. }, mut redone) = (batch, None);
        self.edges += parents.len() as u64;
        table.insert(
            codec,
            successors,
            #[inline(always)]
            |index, state, is_new| {
                let (parent, partial) = (parents[index] & !FLAG, parents[index] & FLAG != 0);
                if is_new {
                    self.parents.push(parent);
                    if dives { self.stack.push(state) } else { self.queue.push_back(state) }
                } else if partial && state <= parent && redone.replace(parent) != Some(parent) {
                    // Every cycle has such an edge, so none puts off the other processes for ever.
                    self.queue.push_back(parent | FLAG);
                }
            },
        );
        parents.clear();
    }
}
