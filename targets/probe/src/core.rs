//! What the two ways to drive a core have in common.

use std::ops::Range;
use std::time::Duration;

use mutrig_debug::{PortResult, Stop};
use mutrig_input::{Diagnostic, Position};
use mutrig_target::Error;
use probe_rs::Session;

use crate::stopwatch::Stopwatch;

pub const HALT_TIMEOUT: Duration = Duration::from_millis(500);
pub const LOCKUP_CAUSE: &str = "the core locked up";
pub const BKPT_CAUSE: &str = "the firmware ran a breakpoint instruction";

/// A core for as long as one probe-rs session lasts. See [`mutrig_debug::DebugPort`] for the
/// methods of the same names.
pub trait Core {
    fn session(&mut self) -> &mut Session;
    fn limits(&self) -> Limits;

    fn reset(&mut self) -> PortResult<()>;
    /// Makes a fault or a reset halt the core, and takes its comparators to be cleared.
    fn set_up(&mut self) -> PortResult<()>;

    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()>;
    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()>;
    fn register(&mut self, number: u16) -> PortResult<u64>;
    fn set_register(&mut self, number: u16, value: u64) -> PortResult<()>;
    fn arm(&mut self, addresses: &[u64]) -> PortResult<()>;
    fn watch(&mut self, ranges: &[Range<u64>]) -> PortResult<()>;

    /// If it `leaves` a breakpoint, the first instruction runs even though it is armed.
    fn resume(&mut self, leaves: bool, stopwatch: &mut Stopwatch) -> PortResult<Stop>;
    fn step(&mut self) -> PortResult<Stop>;
    fn release(&mut self) -> PortResult<()>;
    fn halt(&mut self) -> PortResult<()>;
}

pub fn crash(cause: impl Into<String>, pc: u64) -> Stop {
    Stop::Crashed { cause: cause.into(), pc: Some(pc) }
}

/// The one stop without an address. The core is halted at its first instruction.
pub fn unasked_reset() -> Stop {
    Stop::Crashed { cause: "the chip was reset, by the firmware or a watchdog".into(), pc: None }
}

/// What the chip's comparators can do.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub breakpoints: usize,
    /// The first address that a breakpoint cannot have, if there is one.
    pub reach: Option<u64>,
}

impl Limits {
    pub fn admit(self, addresses: &[u64], at: &Position) -> Result<(), Diagnostic> {
        let (needed, limit) = (addresses.len(), self.breakpoints);
        if needed > limit {
            return Err(
                at.error(format!("{needed} breakpoints are needed, but the chip has {limit}"))
            );
        }
        match (addresses.last(), self.reach) {
            (Some(&address), Some(reach)) if address >= reach => Err(at
                .error(format!("the chip's breakpoint unit cannot stop at {address:#x}"))
                .help(format!("it reaches only code below {reach:#x}, so bind a place in flash"))),
            _ => Ok(()),
        }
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
