//! How long a target has had the chance to run.

use std::fs;
use std::time::{Duration, Instant};

/// After this much more than its time-out, a process that gets no time at all is given up.
const MAX_STARVATION: Duration = Duration::from_secs(120);

/// For a process on this host, only the time in which it ran or chose to sleep counts. So a loaded
/// host slows a test down but does not fail it.
pub struct Clock {
    process: Option<u32>,
    start: Instant,
    counted: Duration,
    last: Option<Sample>,
}

#[derive(Clone, Copy)]
struct Sample {
    at: Instant,
    processor_time: Duration,
    asleep: bool,
}

impl Clock {
    /// The most time that should pass between two looks at the clock.
    pub const PERIOD: Duration = Duration::from_millis(10);

    pub fn start(process: Option<u32>) -> Self {
        Self { process, start: Instant::now(), counted: Duration::ZERO, last: None }
    }

    pub fn has_passed(&mut self, timeout: Duration) -> bool {
        let Some(now) = self.process.and_then(Sample::of) else {
            return self.start.elapsed() >= timeout;
        };
        if let Some(last) = self.last.replace(now) {
            self.counted += match last.asleep && now.asleep {
                true => (now.at - last.at).min(4 * Self::PERIOD),
                false => now.processor_time.saturating_sub(last.processor_time),
            };
        }
        self.counted >= timeout || self.start.elapsed().saturating_sub(MAX_STARVATION) >= timeout
    }
}

impl Sample {
    fn of(process: u32) -> Option<Self> {
        let mut ticks = 0;
        let mut asleep = true;
        for thread in fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten() {
            let Ok(stat) = fs::read_to_string(thread.path().join("stat")) else { continue };
            // After the name come the state and, as the 12th and 13th, user and system time.
            let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
            asleep &= matches!(*fields.first()?, "S" | "Z");
            for field in fields.get(11..13)? {
                ticks += field.parse::<u64>().ok()?;
            }
        }
        let milliseconds = ticks * 1000 / rustix::param::clock_ticks_per_second();
        Some(Self {
            at: Instant::now(),
            processor_time: Duration::from_millis(milliseconds),
            asleep,
        })
    }
}
