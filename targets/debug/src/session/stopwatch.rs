//! Times a run that keeps stopping, without counting what the rig spends on the stops.

use std::time::{Duration, Instant};

use crate::{DebugPort, PortResult};

/// Ordinary steps stop less often, and so cost no look at a clock.
const FREE_STOPS: u64 = 1000;
const STOPS_PER_LOOK: u64 = 100;
/// Where the target has no clock: what a stop counts for, and how long the rig may take over one.
const STOP_COST: Duration = Duration::from_micros(100);
const LATENCY: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Stopwatch {
    pub stops: u64,
    counted: Duration,
    /// On the target's clock and on this computer's.
    last_look: Option<(Option<Duration>, Instant)>,
}

impl Stopwatch {
    /// Counts a stop, and gives the time so far.
    pub fn lap(&mut self, port: &mut dyn DebugPort) -> PortResult<Duration> {
        self.stops += 1;
        if self.stops >= FREE_STOPS && self.stops.is_multiple_of(STOPS_PER_LOOK) {
            let (now, stops) = (port.now()?, STOPS_PER_LOOK as u32);
            self.counted += match (self.last_look.replace((now, Instant::now())), now) {
                (None, _) => Duration::ZERO,
                (Some((Some(then), _)), Some(now)) => now.saturating_sub(then),
                (Some((_, then)), _) => {
                    STOP_COST * stops + then.elapsed().saturating_sub(LATENCY * stops)
                }
            };
        }
        Ok(self.counted)
    }
}
