//! For each state, the one that it was first reached from.
//!
//! States are expanded mostly in order, so a parent is seldom far beyond the one before. A byte
//! holds that distance. Only counterexamples read the list, so they can afford to add it up.

/// The most distances that one look-up adds.
const RUN: usize = 256;

#[derive(Default)]
pub struct Parents {
    distances: Vec<u8>,
    /// The states from which distances are counted anew, each with its parent.
    marks: Vec<(u32, u32)>,
    last: u32,
}

impl Parents {
    /// Holds the initial state, as its own parent.
    pub fn new() -> Self {
        let mut parents = Self::default();
        parents.push(0);
        parents
    }

    /// Adds the parent of the next state.
    #[inline(always)]
    pub fn push(&mut self, parent: u32) {
        let state = self.distances.len();
        let distance = u8::try_from(parent.wrapping_sub(self.last)).ok();
        if distance.is_none() || state.is_multiple_of(RUN) {
            self.marks.push((state as u32, parent));
        }
        self.distances.push(distance.unwrap_or(0));
        self.last = parent;
    }

    pub fn of(&self, state: u32) -> u32 {
        let (marked, parent) = self.marks[self.marks.partition_point(|mark| mark.0 <= state) - 1];
        let since = &self.distances[marked as usize + 1..state as usize + 1];
        since.iter().fold(parent, |parent, &distance| parent + u32::from(distance))
    }

    pub fn bytes(&self) -> usize {
        self.distances.len() + size_of_val(&self.marks[..])
    }
}
