//! The value of an expression.

use super::{Failure, Machine, Process};
use crate::spec::{Expr, PRIORITY, Place, Remote, apply};
use crate::syntax::Binary;

impl Machine<'_> {
    /// The value of an expression about the state, as a formula or a fault has them.
    pub fn observe(&self, expr: &Expr) -> Result<i32, Failure> {
        let value = self.value(expr, Process::WATCHER);
        self.failure.take().map_or(Ok(value), Err)
    }

    /// Most operands are leaves, and cost no call.
    #[inline(always)]
    pub(crate) fn value(&self, expr: &Expr, process: Process) -> i32 {
        if let Expr::Constant(value) = *expr {
            value
        } else if let Expr::Local(cell) = *expr {
            self.cell(process.frame + cell)
        } else if let Expr::Global(cell) = *expr {
            self.cell(cell)
        } else {
            self.compound(expr, process)
        }
    }

    fn compound(&self, expr: &Expr, process: Process) -> i32 {
        match expr {
            Expr::Binary(op, operands) => {
                let left = self.value(&operands[0], process);
                match (op, left) {
                    (Binary::And, 0) => 0,
                    (Binary::Or, _) if left != 0 => 1,
                    _ => apply(*op, left, self.value(&operands[1], process)).unwrap_or_else(|| {
                        self.fail(Failure::DivisionByZero);
                        0
                    }),
                }
            }
            Expr::Element(place) => self.cell(self.address(place, process, process.frame)),
            Expr::Pid => process.pid as i32,
            _ => self.rare(expr, process),
        }
    }

    #[inline(never)]
    fn rare(&self, expr: &Expr, process: Process) -> i32 {
        let named = |pid| self.process(self.value(pid, process));
        match expr {
            Expr::Conditional(parts) => {
                self.value(&parts[if self.value(&parts[0], process) != 0 { 1 } else { 2 }], process)
            }
            Expr::Probe(probe, channel) => self.probe(*probe, channel, process),
            Expr::Poll(pattern) => self.poll(pattern, process).into(),
            Expr::Timeout if process == Process::WATCHER => {
                self.processes().all(|other| !self.can_move(other)).into()
            }
            Expr::Timeout => self.timeout.get().into(),
            Expr::NonProgress => self
                .processes()
                .all(|other| !self.spec.location(self.at(other)).marks.progress)
                .into(),
            Expr::Enabled(pid) => named(pid).is_some_and(|other| self.ask(other)).into(),
            Expr::PcValue(pid) => named(pid).map_or(0, |other| {
                let at = self.at(other);
                (at + 1 - self.spec.proctype_of(at).locations.start) as i32
            }),
            Expr::Priority(pid) => named(pid).map_or(0, |other| self.cell(other.frame + PRIORITY)),
            Expr::At(remote, label) => {
                let label = self.spec.remote_labels[*label as usize];
                self.remote(remote, process).is_some_and(|other| self.at(other) == label).into()
            }
            Expr::RemoteVariable(remote, place) => self
                .remote(remote, process)
                .map_or(0, |other| self.cell(self.address(place, process, other.frame))),
            _ => self.value(expr, process),
        }
    }

    /// The cell of a place, which `process` indexes and which, if local, lies in `frame`.
    #[inline(always)]
    pub(super) fn address(&self, place: &Place, process: Process, frame: u32) -> u32 {
        let mut cell = place.offset + if place.local { frame } else { 0 };
        for index in &place.indices {
            let at = self.value(&index.value, process) as u32;
            if at < index.length {
                cell += at * index.stride;
            } else {
                self.fail(Failure::Index);
            }
        }
        cell
    }

    fn remote(&self, remote: &Remote, process: Process) -> Option<Process> {
        let fits =
            |other: &Process| self.spec.location(self.at(*other)).proctype == remote.proctype;
        match &remote.pid {
            Some(pid) => self.process(self.value(pid, process)).filter(fits),
            None => self.processes().find(fits),
        }
    }

    fn ask(&self, other: Process) -> bool {
        if self.asking.replace(true) {
            self.fail(Failure::Circular);
            return false;
        }
        let enabled = self.can_move(other);
        self.asking.set(false);
        enabled
    }
}
