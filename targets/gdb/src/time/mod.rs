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

pub struct Timeout {
    deadline: Deadline,
    created: Instant,
    /// At the last look.
    left: Duration,
}

enum Deadline {
    OnTheWall(Duration),
    /// Counted from the first look, so a target that stops at once costs no look at its clock.
    After(Duration),
    At(Duration),
}

impl Timeout {
    pub fn new(span: Duration) -> Self {
        Self { deadline: Deadline::After(span), created: Instant::now(), left: span }
    }

    pub fn on_the_wall(span: Duration) -> Self {
        Self { deadline: Deadline::OnTheWall(span), ..Self::new(span) }
    }

    pub fn until(time: Duration) -> Self {
        Self { deadline: Deadline::At(time), ..Self::new(Clock::PERIOD) }
    }

    /// How long to wait before the next look.
    pub fn patience(&self) -> Duration {
        self.left.min(Clock::PERIOD)
    }

    pub fn has_passed(&mut self, clock: &mut Clock) -> PortResult<bool> {
        let waited = self.created.elapsed();
        self.left = match (&self.deadline, clock) {
            (Deadline::OnTheWall(span), _) | (Deadline::After(span), Clock::Wall(_)) => {
                span.saturating_sub(waited)
            }
            (&Deadline::After(span), clock) => {
                self.deadline = Deadline::At(clock.now()?.saturating_add(span));
                span
            }
            (Deadline::At(time), clock) => time.saturating_sub(clock.now()?),
        };
        Ok(self.left <= waited.saturating_sub(MAX_STARVATION))
    }
}
