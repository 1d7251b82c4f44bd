//! What the two ways to drive a core have in common.

use std::time::{Duration, Instant};

use mutrig_debug::DebugPort;
use mutrig_target::Error;
use probe_rs::Session;

pub const HALT_TIMEOUT: Duration = Duration::from_millis(500);
pub const LOCKUP_CAUSE: &str = "the core locked up";
pub const RESET_CAUSE: &str = "the chip was reset, by the firmware or a watchdog";

/// A step shorter than this is polled for without any pause.
const SHORT_STEP: Duration = Duration::from_millis(20);
const POLL_PAUSE: Duration = Duration::from_millis(1);

/// A port for as long as one probe-rs session lasts. Its `arm` gives `NoMemory` for an address
/// that the comparators cannot reach.
pub trait Core: DebugPort {
    fn session(&mut self) -> &mut Session;
}

/// Goes between two polls of a core that has been running since `started`.
pub fn pace(started: Instant) {
    if started.elapsed() > SHORT_STEP {
        std::thread::sleep(POLL_PAUSE);
    }
}

/// The firmware is not to blame for what happens while the debugger holds it.
pub fn reset_while_halted() -> Error {
    Error::Transient(
        "the chip was reset while it was halted; if it has a watchdog, freeze that with \
         `debug_bits` or build without it"
            .into(),
    )
}
