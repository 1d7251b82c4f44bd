use crate::Tally;

impl Tally {
    /// Adds what further shards have shown.
    pub fn add(&mut self, other: Self) {
        self.set_worst(self.worst().max(other.worst()));
        self.incomplete |= other.incomplete;
        self.steps += other.steps;
        self.tests += other.tests;
        self.failed.extend(other.failed);
        self.waiting.extend(other.waiting);
        for (own, more) in [(&mut self.shown, other.shown), (&mut self.active, other.active)] {
            own.extend(more);
            own.sort_unstable();
            own.dedup();
        }
        self.stopped_by = self.stopped_by.take().or(other.stopped_by);
    }
}
