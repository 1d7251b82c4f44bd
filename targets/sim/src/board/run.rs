//! Lets time pass: bursts of instructions, with devices and exceptions seen to between them.

use super::cpu::Activity;
use super::devices::nvic::{ANY, HARD_FAULT, SVCALL, bit};
use super::{Board, Halt};

/// The most cycles that one run lasts, which keeps the clock far from overflow.
pub const LONGEST_RUN: u64 = 1 << 48;
/// The exceptions that an instruction causes.
const SYNCHRONOUS: u64 = bit(HARD_FAULT) | bit(SVCALL);

impl Board {
    /// Runs for some cycles. As with a comparator in silicon, it stops before any armed
    /// instruction, even the first. With no cycles it only takes an exception that is due.
    pub fn run(&mut self, cycles: u64) -> Halt {
        let deadline = self.state.now + cycles.min(LONGEST_RUN);
        self.until_halted(|board| {
            board.settle(ANY)?;
            while board.state.now < deadline {
                board.horizon = board.next_event().map_or(deadline, |event| event.min(deadline));
                if board.is_asleep() {
                    board.state.now = board.horizon;
                } else {
                    board.burst(true)?;
                }
                board.settle(ANY)?;
            }
            Ok(())
        })
    }

    /// Runs one instruction even if it is armed, and then takes any exception that is due.
    /// A core that is then asleep sleeps up to the next event, if one is coming.
    pub fn step(&mut self) -> Halt {
        match self.step_masked() {
            Halt::Paused => {}
            halt => return halt,
        }
        match (self.run(0), self.next_event()) {
            (Halt::Paused, Some(event)) if self.is_asleep() => self.until_halted(|board| {
                board.state.now = event;
                board.settle(ANY)
            }),
            (halt, _) => halt,
        }
    }

    /// Runs one instruction even if it is armed, while all interrupts wait.
    /// Entering the handler of a fault that was just reported counts as the step.
    pub fn step_masked(&mut self) -> Halt {
        self.until_halted(|board| {
            let before = board.state.now;
            board.settle(SYNCHRONOUS)?;
            if board.state.now == before && !board.is_asleep() {
                board.horizon = before + 1;
                board.burst(false)?;
            }
            board.settle(SYNCHRONOUS)
        })
    }

    pub fn is_asleep(&self) -> bool {
        matches!(self.state.cpu.activity, Activity::AwaitingInterrupt | Activity::AwaitingEvent)
    }

    pub fn is_locked_up(&self) -> bool {
        matches!(self.state.cpu.activity, Activity::LockedUp(_))
    }

    fn until_halted(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Halt {
        match work(self) {
            Ok(()) => Halt::Paused,
            Err(Halt::Fault(fault)) => self.raise(fault),
            Err(halt) => halt,
        }
    }

    /// Does all that is due before the next instruction. Other exceptions than these wait.
    fn settle(&mut self, admitted: u64) -> Result<(), Halt> {
        if self.state.control.reset_requested {
            self.reset();
            return Err(Halt::Reset);
        }
        loop {
            if std::mem::take(&mut self.state.wrote_watched) {
                return Err(Halt::Watched);
            }
            self.poll_devices();
            self.wake_if_called();
            match self.state.nvic.due(admitted, self.state.cpu.primask) {
                Some(exception) => self.enter_exception(exception)?,
                None => break,
            }
        }
        match self.state.cpu.activity {
            Activity::LockedUp(fault) => Err(Halt::Lockup(fault)),
            _ => Ok(()),
        }
    }

    pub(super) fn end_burst(&mut self) {
        self.horizon = 0;
    }
}
