//! The few operations that every debug target is built on.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use mutrig_target::{Error, Finding, Permit, Snapshots};

use crate::Image;

/// One way to reach a core: an emulator, a stub or a probe.
pub trait Adapter {
    /// Gives a port to a core that holds the image, starting or flashing what that takes.
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>, Error>;
    /// The tools and devices that it depends on. Changes nothing on a board.
    fn examine(&self, image: &Image) -> Vec<Finding>;

    /// See [`mutrig_target::Rig::devices`].
    fn device(&self) -> Option<String> {
        None
    }

    /// See [`mutrig_target::Rig::gains_from_copies`].
    fn gains_from_copies(&self) -> bool {
        false
    }

    /// See [`mutrig_target::Rig::expose_uart`].
    fn expose_uart(&mut self) -> Result<Option<PathBuf>, Error> {
        Ok(None)
    }
}

/// A core that is halted, except in `resume` and `step`, and from `release` to `halt`.
///
/// Round trips are what a step costs, so a port may hold back writes and changes of breakpoints
/// until the next call that needs an answer, and report their errors there.
///
/// Each optional ability that a campaign needs is tried once, after a reset and before the first
/// test. [`PortError::Unable`] then refuses the campaign.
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
    /// and watchpoints armed. After a transient error it first connects again. It is as cold as
    /// power-on, except on a target that may be physical, where the RAM stays as it is.
    fn reset(&mut self) -> PortResult<()>;

    /// Like `reset`, but the RAM stays as it is.
    fn warm_reset(&mut self) -> PortResult<()> {
        if self.may_be_physical() {
            self.reset()
        } else {
            Err(PortError::unable("reset and keep its RAM"))
        }
    }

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

    /// Like `resume`, for a span of the target's own time, which stands still while the core is
    /// halted. Takes from `span` what has passed, and gives [`Stop::Paused`] when none is left.
    fn run_for(&mut self, _span: &mut Duration) -> PortResult<Stop> {
        Err(PortError::unable("measure its own time"))
    }

    /// The target's own time since some moment in the past, if it has any.
    fn now(&mut self) -> PortResult<Option<Duration>> {
        Ok(None)
    }

    /// Once this has ended, `resume` and `run_for` may give [`Stop::Paused`] before their time.
    fn set_permit(&mut self, _permit: Permit) {}

    /// Makes an external interrupt pending, by its number in the NVIC, and changes nothing else.
    fn pend_interrupt(&mut self, _number: u32) -> PortResult<()> {
        Err(PortError::unable("raise an interrupt"))
    }

    /// Makes these sorted, disjoint ranges the only ones in which a write by the firmware gives
    /// [`Stop::Watched`], in `resume`, `run_for` and `step`. A port may watch more than is asked.
    /// It is [`PortError::Unable`] at once if they do not fit.
    fn watch(&mut self, _ranges: &[Range<u64>]) -> PortResult<()> {
        Err(PortError::unable("watch writes"))
    }

    /// Lets the core run with nothing armed, and returns at once. Only `halt` may follow.
    fn release(&mut self) -> PortResult<()> {
        Err(PortError::unable("run the firmware unwatched"))
    }

    /// Halts a core that was released.
    fn halt(&mut self) -> PortResult<Stop> {
        self.resume(Duration::ZERO)
    }

    /// Takes what the firmware has printed since this was last called.
    fn console(&mut self) -> String {
        String::new()
    }

    /// A hash of all that the program can change, where the ELF file does not say what that is.
    fn digest_memory(&mut self) -> PortResult<Option<u64>> {
        Ok(None)
    }

    /// Memory that the program has but does not use, where the ELF file does not say.
    fn spare_memory(&mut self) -> Option<Range<u64>> {
        None
    }

    /// A snapshot holds the whole machine, but not the set of breakpoints.
    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Pc,
    /// A register by its DWARF number. Besides the general ones, calls keep the floating-point
    /// registers that the core has: 64 to 95 on Cortex-M (`s0` on), 32 to 63 on RISC-V, and the
    /// lower halves of 17 to 32 on x86-64 (`xmm0` on) and of 64 to 95 on AArch64. Traps are explained
    /// by RISC-V's `mtvec`, `mepc` and `mcause`, whose numbers are 4096 above those of the CSRs.
    Dwarf(u16),
    /// xPSR on Cortex-M, and the flags on a host.
    Status,
    /// The process stack pointer of a Cortex-M, which some stubs hide.
    ProcessStack,
    /// FPSCR, `fcsr`, MXCSR or FPSR.
    FloatStatus,
    /// The upper half of a host's 128-bit register, by its DWARF number.
    UpperHalf(u16),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// About to run the armed instruction at this address.
    Breakpoint(u64),
    /// The time ran out or the step is done, and the core is halted at this address.
    Paused(u64),
    /// The core has just written to a watched range, and is halted at this address. A breakpoint
    /// there has yet to be reported.
    Watched(u64),
    /// The firmware cannot go on: a lock-up, a `bkpt` of its own, a signal or an exit.
    Crashed { cause: String, pc: Option<u64> },
}

impl Stop {
    /// The cause of [`Stop::Crashed`] for a program that has exited.
    pub fn exit_cause(status: impl std::fmt::Display) -> String {
        format!("the program exited with status {status}")
    }
}

pub type PortResult<T> = Result<T, PortError>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum PortError {
    /// The port works, but nothing answers at that address.
    #[error("no memory at {0:#x}")]
    NoMemory(u64),
    #[error("the target does not show the register {0:?}")]
    NoRegister(Register),
    /// The text completes "cannot".
    #[error("this target cannot {0}")]
    Unable(String),
    #[error(transparent)]
    Rig(#[from] Error),
}

impl PortError {
    pub fn unable(what: impl Into<String>) -> Self {
        Self::Unable(what.into())
    }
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
