//! Searches the reachable states for those that are bad in themselves.
//!
//! The search goes in rounds. The threads expand some states, and then their successors are stored
//! in order, so the result is the same on any number of threads. It is breadth first, until there
//! are so many states that some rounds are better spent on going deep.

use std::collections::VecDeque;

use mutrig_sdk::{Limit, Result};
use mutrig_search::{Job, parallel};

use super::parents::Parents;
use super::store::{MOST_STATES, Store};
use super::worker::{Goal, Setting, Worker};
use super::{Cause, Fault, Options, Property, Report, Stop, Violation};
use crate::machine::{Failure, Move, Outcome};
use crate::reduce::Sides;

/// A round aims at this many moves, and a thread is started only for that many states.
const ROUND: u64 = 1 << 15;
const WORTH_A_THREAD: usize = 256;
/// Beyond this many states, one in `BREADTH_SHARE` is expanded depth first.
const BREADTH_ALONE: u32 = 1 << 16;
const BREADTH_SHARE: usize = 8;
/// After a violation, others are looked for among this many more states.
const AFTERWARDS: u32 = 1 << 17;
const MOST_VIOLATIONS: usize = 20;
/// In a state's number: it needs all its successors. In a parent's: only some were made.
const FLAG: u32 = 1 << 31;

struct Search<'a> {
    property: Property<'a>,
    store: Store,
    parents: Parents,
    queue: VecDeque<u32>,
    stack: Vec<u32>,
    /// Each with the first state that showed it.
    found: Vec<(Cause, u32)>,
    edges: u64,
}

/// One thread's part of a round.
struct Share<'a> {
    worker: Worker<'a>,
    states: Vec<u32>,
    /// One for each of the worker's keys.
    parents: Vec<u32>,
    found: Vec<(Cause, u32)>,
}

pub fn search(
    setting: &Setting,
    first: Worker,
    property: Property,
    options: &Options,
    known: &mut Sides,
    job: &Job,
) -> Result<Report> {
    let others = std::iter::from_fn(|| setting.worker().ok());
    let share =
        |worker| Share { worker, states: Vec::new(), parents: Vec::new(), found: Vec::new() };
    let mut spare = others.take(job.limits.threads - 1).map(share);
    let mut shares = vec![share(first)];
    let (stack, found) = Default::default();
    let mut search = Search {
        property,
        store: setting.store(),
        parents: Parents::new(),
        queue: [0].into(),
        stack,
        found,
        edges: 0,
    };
    let (mut limit, mut size, mut enough, mut dived) = (None, 1, u32::MAX, false);
    let (mut states, mut owed) = (Vec::new(), 0);

    loop {
        let stored = search.store.count();
        let dives = owed >= BREADTH_SHARE && !search.queue.is_empty();
        search.take(dives, size, &mut states);
        if states.is_empty() {
            break;
        }
        dived |= dives;
        let threads = states.len().div_ceil(WORTH_A_THREAD).min(job.limits.threads);
        shares.extend(spare.by_ref().take(threads.saturating_sub(shares.len())));
        let work = search.round(&mut shares[..threads], &states, dives, known);
        if dives {
            owed -= BREADTH_SHARE;
        } else {
            owed += if options.dive && stored > BREADTH_ALONE { states.len() } else { 0 };
            size = (ROUND * states.len() as u64 / work.max(1))
                .clamp(1, ROUND.min(2 * size as u64 + 8)) as usize;
        }

        let count = search.store.count();
        if search.is_answered() {
            enough = match options.stop {
                Stop::Never => u32::MAX,
                Stop::Soon if matches!(property, Property::Safety) => {
                    enough.min(count + AFTERWARDS)
                }
                _ => 0,
            };
        }
        if count >= enough || known.is_refuted() {
            break;
        }
        if count >> 17 != stored >> 17 {
            job.progress("states explored", count.into(), None);
        }
        limit = search.limit(options, job)?;
        if limit.is_some() {
            break;
        }
    }

    let gave_up = |(cause, _): &mut (Cause, u32)| cause.failure() == Some(Failure::TooLong);
    limit = limit.or(search.found.extract_if(.., gave_up).last().map(|_| Limit::States));
    let mut report = Report::new(setting.spec);
    (report.states, report.edges) = (search.store.count().into(), search.edges);
    report.limit = limit.filter(|_| options.stop == Stop::Never || !search.is_answered());
    shares.iter().for_each(|share| report.reach(&share.worker.machine.reached));
    let shortest = setting.reduction.is_none() && !dived;
    for (cause, state) in std::mem::take(&mut search.found) {
        let moves = search.way(&mut shares[0].worker, cause, state);
        report.violations.push(Violation { cause, moves, cycle: None, shortest });
    }
    Ok(report)
}

impl Search<'_> {
    fn take(&mut self, dives: bool, size: usize, states: &mut Vec<u32>) {
        states.clear();
        if self.queue.is_empty() {
            self.queue.extend(self.stack.drain(..));
        }
        if dives {
            states.extend(self.stack.pop().or_else(|| self.queue.pop_back()));
        } else {
            states.extend(self.queue.drain(..size.min(self.queue.len())));
        }
    }

    /// Expands the states and stores their successors. Gives the work, in moves or long keys.
    fn round(
        &mut self,
        shares: &mut [Share],
        states: &[u32],
        dives: bool,
        known: &mut Sides,
    ) -> u64 {
        let mut parts = states.chunks(states.len().div_ceil(shares.len()));
        shares.iter_mut().for_each(|share| share.states.extend(parts.next().unwrap_or_default()));
        parallel::map(shares.len(), shares, |share| {
            share.expand(self.property, &self.store, known)
        });
        let (mut work, mut redone) = (0, None);
        for Share { worker, parents, found, .. } in shares {
            work += std::mem::take(&mut worker.stepper.work) + worker.keys.words.len() as u64 / 16;
            self.edges += parents.len() as u64;
            worker.deliver(&mut self.store, known, |index, state, is_new| {
                let (parent, partial) = (parents[index] & !FLAG, parents[index] & FLAG != 0);
                if is_new {
                    self.parents.push(parent);
                    if dives { self.stack.push(state) } else { self.queue.push_back(state) }
                } else if partial && state <= parent && redone.replace(parent) != Some(parent) {
                    // Every cycle has such an edge, so none puts off the other processes for ever.
                    self.queue.push_back(parent | FLAG);
                }
            });
            parents.clear();
            found.drain(..).for_each(|(cause, state)| note(&mut self.found, cause, state));
        }
        work
    }

    fn is_answered(&self) -> bool {
        let causes = || self.found.iter().map(|(cause, _)| cause);
        let is_fault = |cause: &&Cause| matches!(cause, Cause::Fault(_));
        matches!(self.property, Property::Faults(faults) if causes().filter(is_fault).count() == faults.len())
            || causes().any(|cause| !is_fault(&cause) && cause.failure() != Some(Failure::TooLong))
    }

    fn limit(&self, options: &Options, job: &Job) -> Result<Option<Limit>> {
        let lists =
            self.parents.bytes() + size_of::<u32>() * (self.queue.capacity() + self.stack.len());
        let waiting = !self.queue.is_empty() || !self.stack.is_empty();
        let limit = if !job.in_time()? {
            Some(Limit::Time)
        } else if self.store.bytes() + lists as u64 > job.limits.memory {
            Some(Limit::Memory)
        } else {
            (u64::from(self.store.count()) > options.most_states.min(MOST_STATES))
                .then_some(Limit::States)
        };
        Ok(limit.filter(|_| waiting))
    }

    fn way(&mut self, worker: &mut Worker, cause: Cause, state: u32) -> Vec<Move> {
        let parent = |&state: &u32| (state != 0).then(|| self.parents.of(state));
        let mut states = Vec::from_iter(std::iter::successors(Some(state), parent));
        states.reverse();
        let alarm = if let Cause::Alarm(alarm) = cause { Some(Goal::Alarm(alarm)) } else { None };
        let goals = states[1..].iter().map(|&state| Goal::State(state)).chain(alarm);
        let step = |(&from, goal)| {
            worker.load(&self.store, from);
            worker.way(&mut self.store, goal, |_| true)
        };
        states.iter().zip(goals).map_while(step).flatten().collect()
    }
}

impl Share<'_> {
    fn expand(&mut self, property: Property, store: &Store, known: &Sides) {
        let Self { worker, states, parents, found } = self;
        let faults = if let Property::Faults(faults) = property { faults } else { &[] };
        for flagged in states.drain(..) {
            let state = flagged & !FLAG;
            worker.load(store, state);
            let mut visit = |_: &[_], outcome| match outcome {
                Outcome::Alarm(alarm) if property.minds(alarm.failure) => {
                    note(found, Cause::Alarm(alarm), state)
                }
                _ => {}
            };
            let partial = flagged == state && worker.expand_ample(store, known, &mut visit);
            let stuck =
                !partial && !worker.expand(store, &mut visit) && !worker.machine.is_valid_end();
            parents.resize(worker.keys.count(), if partial { state | FLAG } else { state });
            if stuck && matches!(property, Property::Safety) {
                note(found, Cause::Deadlock, state);
            }
            for (fault, index) in faults.iter().zip(0..) {
                let holds = match fault {
                    Fault::Deadlock => Ok(stuck),
                    Fault::When { holds, .. } => holds(&worker.machine),
                };
                match holds {
                    Ok(false) => {}
                    Ok(true) => note(found, Cause::Fault(index), state),
                    Err(failure) => note(found, Cause::Undefined(failure, None), state),
                }
            }
        }
    }
}

#[cold]
fn note(found: &mut Vec<(Cause, u32)>, cause: Cause, state: u32) {
    let is_alarm =
        |cause: &Cause| matches!(cause, Cause::Alarm(alarm) if alarm.failure != Failure::TooLong);
    let room =
        !is_alarm(&cause) || found.iter().filter(|(it, _)| is_alarm(it)).count() < MOST_VIOLATIONS;
    if room && found.iter().all(|&(known, _)| known != cause) {
        found.push((cause, state));
    }
}
