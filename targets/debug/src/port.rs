//! The few operations that every debug target is built on.

use std::path::PathBuf;
use std::time::Duration;

use mutrig_target::{Error, Finding, Snapshots};

use crate::Image;

/// One way to reach a core: an emulator, a stub or a probe.
pub trait Adapter {
    /// Gives a port to a core that holds the image, starting or flashing what that takes.
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>, Error>;
    /// The tools and devices that it depends on. Changes nothing on a board.
    fn examine(&self, image: &Image) -> Vec<Finding>;

    /// See [`mutrig_target::Rig::expose_uart`].
    fn expose_uart(&mut self) -> Result<Option<PathBuf>, Error> {
        Ok(None)
    }
}

/// A core that is halted, except in `resume` and `step`, and from `release` to `halt`.
///
/// Round trips are what a step costs, so a port may hold back writes and changes of breakpoints
/// until the next call that needs an answer, and report their errors there.
pub trait DebugPort {
    fn may_be_physical(&self) -> bool;

    /// How many addresses can be armed at once, if that is limited.
    fn breakpoint_limit(&self) -> Option<usize> {
        None
    }

    /// Whether the port itself stops at the first instruction of a fault handler, and reports
    /// [`Stop::Crashed`] there. Those handlers then need no breakpoints.
    fn catches_faults(&self) -> bool {
        false
    }

    /// What to add to the ELF file's addresses. Valid after a reset, and the same after each.
    fn load_bias(&self) -> u64 {
        0
    }

    /// Restarts the core and halts it before its first instruction, with the same breakpoints
    /// armed. After a transient error it first connects again.
    fn reset(&mut self) -> PortResult<()>;

    /// Fills each buffer from its address, in as few round trips as it can.
    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()>;
    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()>;
    fn register(&mut self, register: Register) -> PortResult<u64>;
    fn set_register(&mut self, register: Register, value: u64) -> PortResult<()>;

    /// Makes these sorted addresses the only breakpoints. Memory reads never show them.
    fn arm(&mut self, addresses: &[u64]) -> PortResult<()>;

    /// Runs to the next stop. A breakpoint that was just reported is first stepped over, so each
    /// execution of an armed instruction is reported once, even if an interrupt comes between.
    /// The timeout is in the target's own time where it has one.
    fn resume(&mut self, timeout: Duration) -> PortResult<Stop>;
    /// Runs one instruction, and gives [`Stop::Paused`] unless the core crashed.
    fn step(&mut self) -> PortResult<Stop>;

    /// Lets the core run with nothing armed, and returns at once. Only `halt` may follow.
    fn release(&mut self) -> PortResult<()> {
        Err(Error::Fatal("this kind of target cannot run the firmware unwatched".into()).into())
    }

    /// Halts a core that was released.
    fn halt(&mut self) -> PortResult<Stop> {
        self.resume(Duration::ZERO)
    }

    /// Takes what the firmware has printed since this was last called.
    fn console(&mut self) -> String {
        String::new()
    }

    /// A snapshot holds the whole machine, but not the set of breakpoints.
    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Pc,
    /// A general register by its DWARF number.
    Dwarf(u16),
    /// xPSR on Cortex-M, and the flags on a host.
    Status,
    /// The process stack pointer of a Cortex-M, which some stubs hide.
    ProcessStack,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// About to run the armed instruction at this address.
    Breakpoint(u64),
    /// The time ran out or the step is done, and the core is halted at this address.
    Paused(u64),
    /// The firmware cannot go on: a lock-up, a `bkpt` of its own, a signal or an exit.
    Crashed { cause: String, pc: Option<u64> },
}

pub type PortResult<T> = Result<T, PortError>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum PortError {
    /// The port works, but nothing answers at that address.
    #[error("no memory at {0:#x}")]
    NoMemory(u64),
    #[error("the target does not show the register {0:?}")]
    NoRegister(Register),
    #[error(transparent)]
    Rig(#[from] Error),
}

/// For work in which missing memory or a missing register is the rig's failure too.
impl From<PortError> for Error {
    fn from(error: PortError) -> Self {
        match error {
            PortError::Rig(error) => error,
            other => Self::Fatal(other.to_string()),
        }
    }
}
