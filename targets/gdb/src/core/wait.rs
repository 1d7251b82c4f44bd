//! Letting a span of the target's time pass.

use std::time::{Duration, Instant};

use mutrig_debug::{PortResult, Register, Stop};

use super::{Core, Traps};
use crate::time::{Clock, Metronome, Timeout};

/// Firmware that polls a counter sees it jump by no more than this.
const LONGEST_LAP: Duration = Duration::from_millis(1);

impl Core {
    pub fn run_for(&mut self, traps: &Traps, span: &mut Duration) -> PortResult<Stop> {
        if matches!(self.clock, Clock::Emulated(_)) {
            let end = self.clock.now()? + *span;
            let stop = self.run_until(traps, end)?;
            if !matches!(stop, Stop::Crashed { .. }) {
                *span = end.saturating_sub(self.clock.now()?);
            }
            return Ok(stop);
        }
        if let Some(stop) = self.step_over(traps)? {
            return Ok(stop);
        }
        let start = Instant::now();
        let stop = self.run(traps, Timeout::on_the_wall(*span))?;
        *span = span.saturating_sub(start.elapsed());
        Ok(stop)
    }

    /// QEMU cannot be told to stop at a certain time, and an interrupt from outside would land
    /// somewhere else in each run. So the core is stopped wherever it is idle, and from there the
    /// clock leaps to the next timer or to the end.
    fn run_until(&mut self, traps: &Traps, end: Duration) -> PortResult<Stop> {
        let idle: Vec<_> = self.code.sleeps().iter().copied().chain(self.progress.rest).collect();
        let all = traps.with(&idle);
        if Some(self.register(Register::Pc)?) != self.progress.reported {
            // The core was moved past its sleep, and may have work to do.
            self.progress.longest_leap = None;
        }
        loop {
            let left = end.saturating_sub(self.clock.now()?);
            let stop = match self.progress.longest_leap.take() {
                _ if left.is_zero() || traps.permit.has_ended() => {
                    return self.register(Register::Pc).map(Stop::Paused);
                }
                Some(longest) => self.leap(&all, longest.min(left))?,
                None => match self.step_over(&all)? {
                    Some(stop) => stop,
                    None => self.run(&all, Timeout::until(end))?,
                },
            };
            match stop {
                Stop::Breakpoint(pc) if idle.contains(&pc) => self.note_idle(pc),
                Stop::Paused(_) => continue,
                _ => {}
            }
            if !matches!(stop, Stop::Breakpoint(pc) if !traps.armed.contains(&pc)) {
                return Ok(stop);
            }
        }
    }

    /// Firmware is idle when it sleeps, or comes back to its resting place without having slept.
    pub(super) fn note_idle(&mut self, pc: u64) {
        let has_lapped = self.progress.last_idle.replace(pc) == Some(pc);
        self.progress.longest_leap = match self.code.after_sleep(pc) {
            Some(_) => Some(Duration::MAX),
            None => has_lapped.then_some(LONGEST_LAP),
        };
    }

    /// Runs one instruction. Then it stops the core on the spot, with the metronome slowed down.
    fn leap(&mut self, traps: &Traps, longest: Duration) -> PortResult<Stop> {
        self.progress.reported = None;
        // A real step, so that the timers which are due fire.
        let stop = self.run_awake(traps)?;
        let Stop::Paused(pc) = stop else { return Ok(stop) };
        if !self.is_interrupt_pending()? {
            Metronome::restart(&mut self.stub, longest);
            let stop = self.run(&traps.with(&[pc]), Timeout::new(longest));
            Metronome::restart(&mut self.stub, Metronome::BEAT);
            if !matches!(stop, Ok(Stop::Breakpoint(at)) if at == pc) {
                return stop;
            }
            // The core has not moved, so a breakpoint here is still to come.
            self.progress.reported = None;
        }
        Ok(Stop::Paused(pc))
    }
}
