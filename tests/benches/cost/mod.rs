//! The time and the memory that a command takes.

use std::fmt;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub time: Duration,
    pub peak_bytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s | {} MiB", self.time.as_secs_f64(), self.peak_bytes >> 20)
    }
}

pub fn measure(command: &mut Command) -> (Cost, String) {
    let mut output = tempfile::tempfile().unwrap();
    command.stdout(output.try_clone().unwrap()).stderr(Stdio::null());
    // A child inherits this process's peak, so that is set back to its present size.
    std::fs::write("/proc/self/clear_refs", "5").unwrap();
    let start = Instant::now();
    let usage = command.spawn().and_then(|child| child.wait4()).unwrap().rusage;
    let cost = Cost { time: start.elapsed(), peak_bytes: usage.maxrss };
    let mut text = String::new();
    output.rewind().and_then(|()| output.read_to_string(&mut text)).unwrap();
    (cost, text)
}
