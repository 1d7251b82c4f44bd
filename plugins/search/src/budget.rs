//! What a call and each of its searches may spend.

use std::cell::Cell;
use std::ops::Add;
use std::time::{Duration, Instant};

use mutrig_sdk::{Error, Host, Limit, Limits, Progress, Result};

/// How long a call may go on after its time limit, to deliver what it has found.
const OVERTIME: Duration = Duration::from_secs(1);

/// One long call: its limits, its clock and its host.
pub struct Job<'a> {
    pub limits: Limits,
    pub(crate) host: &'a dyn Host,
    deadline: Option<Instant>,
}

impl<'a> Job<'a> {
    /// Starts the clock.
    pub fn new(limits: Limits, host: &'a dyn Host) -> Self {
        let deadline = limits.time.and_then(|time| Instant::now().checked_add(time));
        Self { limits: Limits { threads: limits.threads.max(1), ..limits }, host, deadline }
    }

    /// What each thread may spend, when each runs searches of its own.
    pub fn share(&self) -> Self {
        let memory = self.limits.memory / self.limits.threads as u64;
        Self { limits: Limits { threads: 1, memory, ..self.limits }, ..*self }
    }

    /// Whether time is left. An error if the call was cancelled.
    pub fn in_time(&self) -> Result<bool> {
        Ok(self.overrun()?.is_none())
    }

    /// Whether even the time to deliver is over. An error if the call was cancelled.
    pub(crate) fn is_overdue(&self) -> Result<bool> {
        Ok(self.overrun()? >= Some(OVERTIME))
    }

    fn overrun(&self) -> Result<Option<Duration>> {
        if self.host.cancelled() {
            return Err(Error::Cancelled);
        }
        Ok(self.deadline.and_then(|deadline| Instant::now().checked_duration_since(deadline)))
    }

    /// The most states that one search may store.
    pub fn states_or(&self, default: u64) -> u64 {
        self.limits.states.unwrap_or(default)
    }

    pub fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        self.host.progress(&Progress { stage: stage.into(), done, total });
    }
}

/// What one search has used so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub states: u64,
    /// Stands in for time, but is the same in every run. A unit is about the work of reading 64
    /// bytes and looking them up.
    pub work: u64,
    pub bytes: u64,
}

impl Add for Usage {
    type Output = Self;

    /// The usage of a search that needs both. It counts the states of the larger.
    fn add(self, other: Self) -> Self {
        Self {
            states: self.states.max(other.states),
            work: self.work + other.work,
            bytes: self.bytes + other.bytes,
        }
    }
}

/// The limits on each of several searches that run one after another.
pub struct Budget<'a> {
    job: &'a Job<'a>,
    most: Usage,
    spent: Cell<u64>,
    /// The work that the running search last reported.
    reported: Cell<u64>,
    next_poll: Cell<u64>,
    limit: Cell<Option<Limit>>,
    starved: Cell<bool>,
}

/// The work between two looks at the clock.
const POLL: u64 = 50_000;

impl<'a> Budget<'a> {
    pub(crate) fn new(job: &'a Job<'a>, most: Usage) -> Self {
        Self {
            job,
            most,
            spent: Cell::new(0),
            reported: Cell::new(0),
            next_poll: Cell::new(POLL),
            limit: Cell::new(None),
            starved: Cell::new(false),
        }
    }

    /// For searches that have the job's memory to themselves.
    pub fn whole(job: &'a Job<'a>, states: u64, work: u64) -> Self {
        Self::new(job, Usage { states, work, bytes: job.limits.memory })
    }

    pub(crate) fn with_half_the_memory(self) -> Self {
        Self { most: Usage { bytes: self.most.bytes / 2, ..self.most }, ..self }
    }

    /// One with the same limits, of which nothing is spent.
    pub fn afresh(&self) -> Self {
        Self::new(self.job, self.most)
    }

    /// The work that each search may do.
    pub fn work(&self) -> u64 {
        self.most.work
    }

    /// Whether a search that has used this much in all may go on.
    pub fn allows(&self, usage: Usage) -> bool {
        // Less than last time means that a new search has begun.
        let earlier = self.reported.replace(usage.work);
        self.spent.set(self.spent.get() + usage.work.checked_sub(earlier).unwrap_or(usage.work));
        if self.spent.get() >= self.next_poll.get() {
            self.next_poll.set(self.spent.get() + POLL);
            if self.job.in_time() != Ok(true) {
                self.limit.set(Some(Limit::Time));
            }
        }
        let limit = if self.limit.get() == Some(Limit::Time) {
            Limit::Time
        } else if usage.bytes > self.most.bytes {
            Limit::Memory
        } else if usage.states > self.most.states {
            Limit::States
        } else if usage.work > self.most.work {
            self.starved.set(true);
            Limit::States
        } else {
            return true;
        };
        self.limit.set(Some(limit));
        false
    }

    /// The limit that last ended a search. An error if the call was cancelled.
    pub(crate) fn limit(&self) -> Result<Option<Limit>> {
        self.job.in_time()?;
        Ok(self.limit.get())
    }

    /// The work of all its searches.
    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Whether a search would have gone on, had it been allowed more work.
    pub(crate) fn starved(&self) -> bool {
        self.starved.get()
    }
}
