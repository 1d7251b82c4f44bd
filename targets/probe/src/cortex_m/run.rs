//! Runs the core to its next stop, and tells why it stopped.

use std::time::{Duration, Instant};

use mutrig_debug::Stop;
use mutrig_target::Error;

use super::CortexM;
use super::bus::Access;
use super::debug::{PC, Status, XPSR};
use crate::core::{
    BKPT_CAUSE, HALT_TIMEOUT, LOCKUP_CAUSE, crash, pace, reset_while_halted, unasked_reset,
};

const EXCEPTION_BITS: u32 = 0x1FF;
const NMI: u32 = 2;
const BKPT: u32 = 0xBE;

impl CortexM {
    pub(super) fn run_to_stop(
        &mut self,
        mut leaves: bool,
        timeout: Duration,
    ) -> Result<Stop, Error> {
        let started = Instant::now();
        loop {
            if leaves {
                let address = self.cached(PC)?;
                if let Some(crash) = self.step_masked()? {
                    return Ok(crash);
                }
                if !self.debug.has_retired && self.exception()? == NMI {
                    self.preempted = Some(address);
                }
            }
            let stop = self.run(timeout.saturating_sub(started.elapsed()))?;
            leaves = matches!(stop, Stop::Breakpoint(pc) if self.preempted == Some(pc as u32))
                && self.exception()? != NMI;
            if !leaves {
                return Ok(stop);
            }
            self.preempted = None;
        }
    }

    /// Runs the next instruction even if it is armed. Gives a stop only if the core crashed.
    pub(super) fn step_masked(&mut self) -> Result<Option<Stop>, Error> {
        let address = self.cached(PC)?;
        self.breakpoints.lift(&mut self.debug.bus, address);
        self.debug.step();
        // A `wfi` sleeps with its interrupts masked, so only a halt ends it.
        let status = self.wait(HALT_TIMEOUT, Status::is_asleep)?;
        if self.debug.was_reset {
            return Err(reset_while_halted());
        }
        if status.is_halted() && self.debug.has_retired {
            Ok(None)
        } else {
            self.find_crash(status)
        }
    }

    fn run(&mut self, timeout: Duration) -> Result<Stop, Error> {
        if self.debug.was_reset {
            return Err(reset_while_halted());
        }
        self.breakpoints.program(&mut self.debug.bus);
        self.debug.run();
        let status = self.wait(timeout, |_| false)?;
        let pc = self.cached(PC)?;
        // A core that sleeps before an armed instruction has not come to it.
        let has_arrived = self.breakpoints.is_armed(pc) && !status.is_asleep();
        let is_plain = has_arrived && status.is_halted() && !self.debug.was_reset;
        if (!is_plain || self.debug.bus.stumbled)
            && let Some(crash) = self.find_crash(status)?
        {
            return Ok(crash);
        }
        if has_arrived {
            Ok(Stop::Breakpoint(pc.into()))
        } else if status.is_halted() {
            Err(Error::Transient(format!("something else halted the core at {pc:#x}")))
        } else {
            Ok(Stop::Paused(pc.into()))
        }
    }

    /// Gives the last status from before the core had to be halted, if it had to be.
    fn wait(&mut self, timeout: Duration, is_stuck: fn(Status) -> bool) -> Result<Status, Error> {
        self.registers.clear();
        let mut status = self.debug.status()?;
        let started = Instant::now();
        let mut is_late = timeout.is_zero();
        while !status.is_halted() {
            if is_late || is_stuck(status) || status.is_locked_up() || self.debug.was_reset {
                self.debug.halt()?;
                break;
            }
            pace(started);
            // The clock comes before the poll, so that a stall of the host is no hang of the board.
            is_late = started.elapsed() >= timeout;
            status = self.debug.status()?;
        }
        Ok(status)
    }

    fn find_crash(&mut self, status: Status) -> Result<Option<Stop>, Error> {
        let pc = self.cached(PC)?;
        let was_caught = self.debug.take_catch()?;
        let cause = if self.debug.was_reset || was_caught && self.exception()? == 0 {
            return Ok(Some(unasked_reset()));
        } else if status.is_locked_up() {
            LOCKUP_CAUSE.into()
        } else if was_caught {
            format!("the firmware took a {}", fault_name(self.exception()?))
        } else if status.is_halted() && self.is_at_bkpt(pc)? {
            BKPT_CAUSE.into()
        } else {
            return Ok(None);
        };
        Ok(Some(crash(cause, pc.into())))
    }

    fn exception(&mut self) -> Result<u32, Error> {
        Ok(self.cached(XPSR)? & EXCEPTION_BITS)
    }

    fn is_at_bkpt(&mut self, pc: u32) -> Result<bool, Error> {
        let word = self.debug.bus.read_word(Access::words(pc & !3))?;
        Ok(word >> (8 * (pc % 4) + 8) & 0xFF == BKPT)
    }
}

fn fault_name(exception: u32) -> &'static str {
    match exception {
        4 => "MemManage fault",
        5 => "BusFault",
        6 => "UsageFault",
        7 => "SecureFault",
        _ => "HardFault",
    }
}
