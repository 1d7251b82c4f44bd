//! What can move in a state.

use std::ops::Range;

use super::channels::Handshake;
use super::{Failure, Machine, Move, Process};
use crate::reduce::Side;
use crate::spec::{Action, Expr, Location, PRIORITY, PROCESSES, Proctype, Then};
use crate::syntax::Role;

impl Machine<'_> {
    /// Adds the moves of all processes. `timeout` holds only if there are no others.
    pub fn moves(&self, moves: &mut Vec<Move>) {
        let start = moves.len();
        self.processes().for_each(|process| self.moves_of(process, moves));
        if moves.len() == start && self.spec.uses_timeout {
            self.moves_at_timeout(moves);
        }
    }

    /// Adds the moves of all processes, as if `timeout` held.
    #[inline(never)]
    pub fn moves_at_timeout(&self, moves: &mut Vec<Move>) {
        self.timeout.set(true);
        self.processes().for_each(|process| self.moves_of(process, moves));
        self.timeout.set(false);
    }

    /// Adds the moves that one process can begin without a timeout.
    #[inline(always)]
    pub fn moves_of(&self, process: Process, moves: &mut Vec<Move>) {
        if !self.spec.is_scheduled || process == Process::WATCHER {
            self.offered(process, |made| moves.push(made));
        } else {
            self.scheduled(process, moves);
        }
    }

    /// Whether no offer of the process depends on another one being blocked.
    pub fn has_independent_offers(&self, process: Process) -> bool {
        !self.spec.is_scheduled && !self.spec.location(self.at(process)).sensitive
    }

    /// Adds the moves of some offers, which must be all of them unless they are independent.
    pub fn moves_among(&self, process: Process, offers: Range<u32>, moves: &mut Vec<Move>) {
        let location = self.spec.location(self.at(process));
        if offers.len() == location.offers.len() {
            return self.moves_of(process, moves);
        }
        for offer in &location.offers[offers.start as usize..offers.end as usize] {
            self.try_statement(process, location, offer.statement, false, &mut |it| moves.push(it));
        }
    }

    #[inline(never)]
    fn scheduled(&self, process: Process, moves: &mut Vec<Move>) {
        let priority = |process: Process| self.cell(process.frame + PRIORITY);
        let outranks = |other| {
            priority(other) > priority(process) && self.is_provided(other) && self.can_move(other)
        };
        if !self.is_provided(process) || self.processes().any(outranks) {
            if self.failure.get().is_some() {
                moves.push(self.made(process, self.at(process), None));
            }
            return;
        }
        let start = moves.len();
        self.offered(process, |made| moves.push(made));
        if let [first, .., last] = &mut moves[start..]
            && first.statement != last.statement
            && self.spec.proctype_of(first.statement).role == Role::Deterministic
        {
            last.failure = Some(Failure::Nondeterminism);
        }
    }

    fn is_provided(&self, process: Process) -> bool {
        let provided = self.proctype(process).provided.as_ref();
        provided.is_none_or(|condition| self.value(condition, process) != 0)
    }

    /// Whatever its priority and its `provided`.
    #[inline(never)]
    pub(super) fn can_move(&self, process: Process) -> bool {
        let (mut any, earlier) = (false, self.failure.take());
        self.offered(process, |_| any = true);
        self.failure.set(earlier);
        any
    }

    /// The first statement that can run, within a `d_step`.
    pub(super) fn determined(&self, process: Process) -> Result<u32, (Failure, u32)> {
        let at = self.at(process);
        let location = self.spec.location(at);
        for offer in &location.offers {
            let mut runs = false;
            self.try_statement(process, location, offer.statement, false, &mut |made: Move| {
                runs = true;
                made.failure
                    .or(made.receiver.map(|_| Failure::RendezvousInDStep))
                    .inspect(|&it| self.fail(it));
            });
            match self.failure.take() {
                Some(failure) => return Err((failure, offer.statement)),
                None if runs => return Ok(offer.statement),
                None => {}
            }
        }
        Err((Failure::Blocked, location.offers.first().map_or(at, |offer| offer.statement)))
    }

    #[inline(always)]
    fn offered(&self, process: Process, mut add: impl FnMut(Move)) {
        let location = self.spec.location(self.at(process));
        let mut any = false;
        each_offer(location, |statement| {
            let runs = self.try_statement(process, location, statement, any, &mut add);
            any |= runs;
            runs
        });
    }

    /// Adds the statement's moves, and tells whether it has any. `earlier` is whether an earlier
    /// offer had.
    #[inline(always)]
    fn try_statement(
        &self,
        process: Process,
        location: &Location,
        statement: u32,
        earlier: bool,
        add: &mut impl FnMut(Move),
    ) -> bool {
        let runs = match &self.spec.statement(statement).action {
            Action::Condition(condition) => self.value(condition, process) != 0,
            Action::Else => !earlier,
            Action::Die => process.pid + 1 == self.cell(PROCESSES) as u32,
            Action::Send { channel, values, sorted } => match self.channel(channel, process) {
                Some(buffer) if buffer.capacity() == 0 => {
                    let handshake = Handshake { buffer, values, sender: process };
                    return self.shake_hands(&handshake, statement, add);
                }
                Some(buffer) => {
                    self.touch(buffer, process, Side::Send, location.sensitive || *sorted);
                    self.length(buffer) < buffer.capacity()
                }
                None => false,
            },
            Action::Receive { pattern, keep } => {
                self.channel(&pattern.channel, process).is_some_and(|buffer| {
                    self.touch(
                        buffer,
                        process,
                        Side::Receive,
                        location.sensitive || *keep || pattern.random,
                    );
                    if *keep && buffer.capacity() == 0 {
                        self.fail(Failure::PolledRendezvous);
                    }
                    self.find(buffer, pattern, process).is_some()
                })
            }
            _ => true,
        };
        let runs = runs || self.failure.get().is_some();
        if runs {
            add(self.made(process, statement, None));
        }
        runs
    }

    #[inline(never)]
    fn shake_hands(
        &self,
        handshake: &Handshake,
        statement: u32,
        add: &mut impl FnMut(Move),
    ) -> bool {
        let (sender, mut any) = (handshake.sender, false);
        if self.spec.statement(statement).then == Then::Determined {
            self.fail(Failure::RendezvousInDStep);
        }
        // It only spares reading where the others are.
        let is_deaf = |other: Process| {
            let Proctype { provided, sources, .. } = self.proctype(other);
            let differs = |source: &Expr| {
                matches!(source, Expr::Global(_) | Expr::Local(_))
                    && self.value(source, other) != handshake.buffer.number
            };
            provided.is_none() && sources.iter().all(differs)
        };
        for receiver in self.processes().filter(|&it| self.reads.is_empty() || !is_deaf(it)) {
            let location = self.spec.location(self.at(receiver));
            if location.receives && receiver != sender && self.is_provided(receiver) {
                each_offer(location, |receive| {
                    let takes = matches!(&self.spec.statement(receive).action,
                        Action::Receive { pattern, keep: false } if self.takes(handshake, pattern, receiver));
                    if takes {
                        add(self.made(sender, statement, Some((receiver, receive))));
                    }
                    any |= takes;
                    takes
                });
            }
        }
        if self.failure.get().is_some() {
            add(self.made(sender, statement, None));
            return true;
        }
        any
    }

    #[inline(always)]
    fn made(&self, process: Process, statement: u32, receiver: Option<(Process, u32)>) -> Move {
        Move {
            process,
            statement,
            receiver,
            timeout: self.timeout.get(),
            failure: self.failure.take(),
        }
    }
}

/// Tries the offers that earlier ones do not exclude. `attempt` tells whether one can run.
#[inline(always)]
fn each_offer(location: &Location, mut attempt: impl FnMut(u32) -> bool) {
    let (mut index, mut offers) = (0, &location.offers[..]);
    while let Some(offer) = offers.get(index) {
        index += 1;
        if attempt(offer.statement) {
            index = offer.resume as usize;
            offers = offers.get(..offer.end as usize).unwrap_or(offers);
        }
    }
}
