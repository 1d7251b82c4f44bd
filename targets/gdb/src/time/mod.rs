//! How long a target has had the chance to run.

mod metronome;
mod process;

use std::time::{Duration, Instant};

use mutrig_debug::PortResult;

pub use metronome::{Metronome, Wiring};
pub use process::ProcessClock;

/// After this much more than its time-out, a target whose clock hardly moves is given up.
const MAX_STARVATION: Duration = Duration::from_secs(120);

/// The target's own time, as far as it can be known. Load on the host slows a test down but does
/// not fail it, unless the wall clock is all there is.
pub enum Clock {
    Wall(Instant),
    Process(ProcessClock),
    Emulated(Metronome),
}

impl Clock {
    /// The most time that should pass between two looks at the clock of a running target.
    pub const PERIOD: Duration = Duration::from_millis(10);

    /// The time since some moment in the past.
    pub fn now(&mut self) -> PortResult<Duration> {
        match self {
            Self::Wall(start) => Ok(start.elapsed()),
            Self::Process(clock) => Ok(clock.now()),
            Self::Emulated(metronome) => metronome.now(),
        }
    }
}

/// It counts from the first look, so a target that stops at once costs no look at its clock.
pub struct Timeout {
    span: Duration,
    created: Instant,
    start: Option<Duration>,
}

impl Timeout {
    pub fn new(span: Duration) -> Self {
        Self { span, created: Instant::now(), start: None }
    }

    pub fn patience(&self) -> Duration {
        self.span.min(Clock::PERIOD)
    }

    pub fn has_passed(&mut self, clock: &mut Clock) -> PortResult<bool> {
        let on_the_wall = self.created.elapsed();
        let counted = match clock {
            Clock::Wall(_) => on_the_wall,
            _ => {
                let now = clock.now()?;
                now.saturating_sub(*self.start.get_or_insert(now))
            }
        };
        Ok(counted.max(on_the_wall.saturating_sub(MAX_STARVATION)) >= self.span)
    }
}
