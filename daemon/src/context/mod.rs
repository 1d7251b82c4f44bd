//! What every part of a job is given: its limits, its leases, and where its events go.

mod cancel;
mod host;
mod lease;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mutrig_proto::event::Kind;
use mutrig_proto::{Assignment, Finished, Mutant, Mutants, Outcome, Progress, Reply, order};
use mutrig_sdk::Limits;
use mutrig_target::{Permit, Rig, Target};
use prost::Message;

pub use cancel::Cancel;
use host::JobHost;
use lease::Leases;
pub use lease::waiting_for;

use crate::error::{Error, Result};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// Well below the 4 MiB that gRPC clients accept by default.
const CHUNK_BYTES: usize = 256 << 10;
const MAX_THREADS: usize = 256;

pub type Sink<'a> = dyn Fn(Kind) + Sync + 'a;

/// The daemon, as a job in a worker sees it.
pub trait Foreman: Sync {
    fn reply(&self, reply: Reply);
    /// Waits for the next one. There is none once the daemon is done with this worker.
    fn order(&self) -> Option<order::Kind>;
}

/// What a job may spend, and where its events go.
pub struct Context<'a> {
    pub assignment: &'a Assignment,
    foreman: Option<&'a dyn Foreman>,
    pub leases: Leases,
    limits: mutrig_proto::Limits,
    deadline: Option<Instant>,
    sink: &'a Sink<'a>,
    cancel: &'a Cancel,
    last_progress: Mutex<(String, Instant)>,
    found: AtomicBool,
}

impl<'a> Context<'a> {
    pub fn new(
        assignment: &'a Assignment,
        foreman: Option<&'a dyn Foreman>,
        sink: &'a Sink<'a>,
        cancel: &'a Cancel,
    ) -> Self {
        let limits = assignment.request.as_ref().and_then(|it| it.limits).unwrap_or_default();
        let now = Instant::now();
        let deadline =
            limits.milliseconds.and_then(|time| now.checked_add(Duration::from_millis(time)));
        let last_progress = Mutex::new((String::new(), now));
        let (leases, found) = Default::default();
        Self { assignment, foreman, leases, limits, deadline, sink, cancel, last_progress, found }
    }

    pub fn foreman(&self) -> Option<&dyn Foreman> {
        self.foreman
    }

    /// Waits until no other job uses the rig's devices.
    pub fn connect(&self, rig: &dyn Rig) -> Result<Box<dyn Target>> {
        self.leases.take(&rig.devices(), self)?;
        let mut target = rig.connect()?;
        target.set_permit(self.permit());
        Ok(target)
    }

    /// What the next long call into a plugin may spend.
    pub fn limits(&self) -> Limits {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Limits {
            threads: self
                .limits
                .threads
                .map_or_else(cores, |threads| threads as usize)
                .clamp(1, MAX_THREADS),
            seed: self.limits.seed.unwrap_or(0),
            time: self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            memory: crate::memory::for_searches(self.limits.memory_bytes),
            states: self.limits.states,
        }
    }

    pub fn cancelled(&self) -> bool {
        self.cancel.requested()
    }

    pub fn unless_cancelled(&self) -> Result<()> {
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Fails once the job is cancelled or out of time.
    pub fn proceed(&self) -> Result<()> {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Error::OutOfTime),
            _ => self.unless_cancelled(),
        }
    }

    /// Ends when [`Context::proceed`] starts to fail.
    pub fn permit(&self) -> Permit {
        let (cancel, deadline) = (self.cancel.clone(), self.deadline);
        Permit::until(move || cancel.requested() || deadline.is_some_and(|it| Instant::now() >= it))
    }

    /// A cancelled job's other errors are only side effects.
    pub fn explain(&self, error: Error) -> Error {
        self.unless_cancelled().err().unwrap_or(error)
    }

    pub fn emit(&self, event: Kind) {
        (self.sink)(event);
    }

    pub fn note(&self, text: impl Into<String>) {
        self.emit(Kind::Note(text.into()));
    }

    /// Sends a long list as several events.
    pub fn emit_chunks<T: Message>(
        &self,
        items: impl IntoIterator<Item = T>,
        event: fn(Vec<T>) -> Kind,
    ) {
        let (mut chunk, mut bytes) = (Vec::new(), 0);
        for item in items {
            bytes += item.encoded_len();
            chunk.push(item);
            if bytes >= CHUNK_BYTES {
                self.emit(event(std::mem::take(&mut chunk)));
                bytes = 0;
            }
        }
        if !chunk.is_empty() {
            self.emit(event(chunk));
        }
    }

    pub fn emit_mutants(&self, mutants: impl IntoIterator<Item = Mutant>) {
        self.emit_chunks(mutants, |mutants| Kind::Mutants(Mutants { mutants }));
    }

    pub fn emit_document(&self, bytes: &[u8]) {
        bytes.chunks(CHUNK_BYTES).for_each(|chunk| self.emit(Kind::Document(chunk.into())));
    }

    /// Reports progress unless that was just done, and says whether it did.
    pub fn progress(&self, stage: &str, done: u64, total: Option<u64>, failed: u64) -> bool {
        let mut last = self.last_progress.lock().expect("reporting progress does not panic");
        let due = last.0 != stage || last.1.elapsed() >= PROGRESS_INTERVAL;
        if due {
            *last = (stage.into(), Instant::now());
            self.emit(Kind::Progress(Progress { stage: stage.into(), done, total, failed }));
        }
        due
    }

    /// From now on the outcome is a finding, whatever else goes wrong.
    pub fn found_something(&self) {
        self.found.store(true, Ordering::Relaxed);
    }

    pub fn finish(self, mut finished: Finished) {
        if self.found.load(Ordering::Relaxed) {
            finished.set_outcome(Outcome::Finding);
        }
        self.emit(Kind::Finished(finished));
    }

    pub fn host(&self) -> JobHost<'_> {
        JobHost::new(self)
    }
}
