//! One thread's share of the states.

use std::mem::{swap, take};

use super::store::{Store, hash};
use super::{Space, compare};
use crate::Question;

/// The successors that are looked up together, so that their cache misses overlap.
const BATCH: usize = 256;
/// The words of successors that a shard makes before the shards exchange their mail.
const ROUND: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Orders<'a> {
    /// The questions that earlier levels left open.
    pub open: &'a [(usize, Question)],
    pub store: bool,
}

// Aligned so that no two threads write to one cache line.
#[repr(align(128))]
pub struct Shard<'a, S: Space> {
    pub edges: u64,
    /// For each open question, the least state of this level that answers it.
    pub answers: Vec<Option<Vec<u64>>>,
    /// A state with a successor that did not fit.
    pub overflow: Option<Vec<u64>>,
    pub out_of_memory: bool,
    space: &'a S,
    own: usize,
    memory: u64,
    store: Store,
    /// The number of states at the end of each level, after a 0.
    levels: Vec<u32>,
    visited: usize,
    /// States for each other shard, and from each.
    outbox: Vec<Vec<u64>>,
    inbox: Vec<Vec<u64>>,
    batch: Vec<u64>,
}

impl<'a, S: Space> Shard<'a, S> {
    pub fn new(space: &'a S, own: usize, shards: usize, memory: u64) -> Self {
        let mut store = Store::default();
        let initial = space.initial();
        if owner(&initial, shards) == own {
            store.insert(space, &initial, u64::MAX);
        }
        Self {
            edges: 0,
            answers: Vec::new(),
            overflow: None,
            out_of_memory: false,
            space,
            own,
            memory,
            store,
            levels: vec![0],
            visited: 0,
            outbox: vec![Vec::new(); shards],
            inbox: vec![Vec::new(); shards],
            batch: Vec::new(),
        }
    }

    pub fn stored(&self) -> usize {
        self.store.count()
    }

    pub fn begin_level(&mut self, questions: usize) {
        self.levels.push(self.stored() as u32);
        self.answers.clear();
        self.answers.resize(questions, None);
    }

    pub fn level(&self, level: usize) -> impl Iterator<Item = &[u64]> {
        let states = self.levels[level] as usize..self.levels[level + 1] as usize;
        states.map(|index| self.store.state(self.space, index))
    }

    fn level_end(&self) -> usize {
        self.levels[self.levels.len() - 1] as usize
    }

    /// The states of this level that are still to be visited or stored.
    pub fn backlog(&self) -> usize {
        let mail: usize = self.inbox.iter().map(Vec::len).sum();
        self.level_end() - self.visited + mail / self.space.words()
    }

    /// Stores the mail, and visits some of the level's states.
    pub fn work(&mut self, orders: Orders) {
        let words = self.space.words();
        let mut inbox = take(&mut self.inbox);
        for mail in &mut inbox {
            if orders.store {
                mail.chunks(BATCH * words).for_each(|batch| self.insert(batch));
            }
            mail.clear();
        }
        self.inbox = inbox;

        let mut batch = take(&mut self.batch);
        let mut made = 0;
        while self.visited < self.level_end() && made < ROUND {
            batch.clear();
            if !self.visit(orders, &mut batch) {
                break;
            }
            self.edges += (batch.len() / words) as u64;
            made += batch.len();
            if orders.store {
                self.post(&mut batch);
                self.insert(&batch);
            }
        }
        self.batch = batch;
    }

    /// Fills the batch with successors. False if one did not fit.
    fn visit(&mut self, orders: Orders, batch: &mut Vec<u64>) -> bool {
        let (space, end) = (self.space, self.level_end());
        while self.visited < end && batch.len() < BATCH * space.words() {
            let state = self.store.state(space, self.visited);
            let before = batch.len();
            if !space.successors(state, batch) {
                self.overflow = Some(state.to_vec());
                return false;
            }
            for (answer, &(_, question)) in self.answers.iter_mut().zip(orders.open) {
                let answers = match question {
                    Question::Deadlock => batch.len() == before,
                    Question::Fault(fault) => space.at_fault(state, fault),
                };
                if answers && answer.as_ref().is_none_or(|least| compare(state, least).is_lt()) {
                    *answer = Some(state.to_vec());
                }
            }
            self.visited += 1;
        }
        true
    }

    /// Moves the states of other shards from the batch to the outbox.
    fn post(&mut self, batch: &mut Vec<u64>) {
        let shards = self.outbox.len();
        if shards > 1 {
            for state in batch.chunks_exact(self.space.words()) {
                self.outbox[owner(state, shards)].extend_from_slice(state);
            }
            batch.clear();
            swap(batch, &mut self.outbox[self.own]);
        }
    }

    fn insert(&mut self, batch: &[u64]) {
        let memory = self.memory.saturating_sub(size_of_val(&self.levels[..]) as u64);
        self.out_of_memory |= !self.store.insert(self.space, batch, memory);
    }
}

#[inline(always)]
fn owner(state: &[u64], shards: usize) -> usize {
    (((hash(state) >> 32) * shards as u64) >> 32) as usize
}

/// Moves every outbox into its inbox, which the last round emptied.
pub fn deliver<S: Space>(shards: &mut [Shard<S>]) {
    for from in 0..shards.len() {
        for to in 0..shards.len() {
            if let Ok([sender, receiver]) = shards.get_disjoint_mut([from, to]) {
                swap(&mut sender.outbox[to], &mut receiver.inbox[from]);
            }
        }
    }
}
