//! The time in which a process of this host ran, or chose to sleep.

use std::fs;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::Clock;

pub struct ProcessClock {
    pub process: Pid,
    counted: Duration,
    last: Option<Sample>,
}

#[derive(Clone, Copy)]
struct Sample {
    at: Instant,
    processor_time: Duration,
    asleep: bool,
}

impl ProcessClock {
    pub fn new(process: Pid) -> Self {
        Self { process, counted: Duration::ZERO, last: None }
    }

    pub fn now(&mut self) -> Duration {
        let now = Sample::of(self.process);
        if let (Some(last), Some(now)) = (std::mem::replace(&mut self.last, now), now) {
            self.counted += match last.asleep && now.asleep {
                true => (now.at - last.at).min(4 * Clock::PERIOD),
                false => now.processor_time.saturating_sub(last.processor_time),
            };
        }
        self.counted
    }
}

impl Sample {
    fn of(process: Pid) -> Option<Self> {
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
