//! How long the core has run, as far as this computer's clock can tell.

use std::time::{Duration, Instant};

/// A run shorter than this is polled for without any pause.
const SHORT_RUN: Duration = Duration::from_millis(5);
const POLL_PAUSE: Duration = Duration::from_millis(1);

/// The core starts and stops between two polls, so its time has only bounds.
pub struct Stopwatch {
    limit: Duration,
    pub at_least: Duration,
    pub at_most: Duration,
}

impl Stopwatch {
    pub fn new(limit: Duration) -> Self {
        Self { limit, at_least: Duration::ZERO, at_most: Duration::ZERO }
    }

    /// Polls a core that starts no later than the first poll, until that gives an end.
    /// A poll that is told that the time is up must halt the core.
    pub fn time<T, E>(
        &mut self,
        mut poll: impl FnMut(bool) -> Result<Option<T>, E>,
    ) -> Result<T, E> {
        let (left, begun) = (self.limit.saturating_sub(self.at_least), Instant::now());
        let mut end = poll(left.is_zero())?;
        let (running, mut asked, mut certain) = (Instant::now(), Duration::ZERO, Duration::ZERO);
        loop {
            if let Some(end) = end {
                self.at_least += certain;
                self.at_most += begun.elapsed();
                return Ok(end);
            }
            certain = asked;
            if asked > SHORT_RUN {
                std::thread::sleep(POLL_PAUSE.min(left.saturating_sub(running.elapsed())));
            }
            // The clock comes before the poll, so that a stall of the host is no hang of the board.
            asked = running.elapsed();
            end = poll(asked >= left)?;
        }
    }
}
