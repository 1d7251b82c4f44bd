//! Any core that probe-rs knows, through its own calls.

use std::time::{Duration, Instant};

use mutrig_debug::{PortError, PortResult, Register, Stop};
use probe_rs::{
    CoreInterface, CoreStatus, HaltReason, MemoryInterface, RegisterId, Session,
    VectorCatchCondition,
};

use crate::core::{
    BKPT_CAUSE, Core, HALT_TIMEOUT, LOCKUP_CAUSE, Limits, crash, pace, reset_while_halted,
    unasked_reset,
};
use crate::cortex_m;
use crate::error::lost;

/// The debug module's numbers for `dpc` and `x0`.
const RISCV_PC: u16 = 0x7B1;
const RISCV_X0: u16 = 0x1000;

pub struct Stock {
    session: Session,
    index: usize,
    is_cortex_m: bool,
    comparators: usize,
    armed: Vec<u64>,
    /// Where a reset leaves the core. Without vector catch, a comparator there notices one.
    start: Option<u64>,
    /// Whether the core has left `start` since the last reset.
    has_run: bool,
}

impl Stock {
    pub fn new(session: Session, index: usize) -> PortResult<Self> {
        let is_cortex_m = session.target().cores[index].core_type.is_cortex_m();
        let mut stock = Self {
            session,
            index,
            is_cortex_m,
            comparators: 0,
            armed: Vec::new(),
            start: None,
            has_run: false,
        };
        stock.halt()?;
        stock.comparators = stock.call(|core| core.available_breakpoint_units())? as usize;
        Ok(stock)
    }

    fn call<T>(
        &mut self,
        call: impl FnOnce(&mut probe_rs::Core<'_>) -> Result<T, probe_rs::Error>,
    ) -> PortResult<T> {
        let result = self.session.core(self.index).and_then(|mut core| call(&mut core));
        result.map_err(|error| lost(error).into())
    }

    fn id(&self, register: Register) -> PortResult<RegisterId> {
        match register {
            _ if self.is_cortex_m => cortex_m::selector(register).map(RegisterId),
            Register::Pc => Ok(RegisterId(RISCV_PC)),
            Register::Dwarf(number @ 0..32) => Ok(RegisterId(RISCV_X0 + number)),
            _ => Err(PortError::NoRegister(register)),
        }
    }

    fn program(&mut self) -> PortResult<()> {
        let mut addresses = self.armed.clone();
        addresses.extend(self.start.filter(|_| !self.is_cortex_m));
        self.call(|core| {
            core.clear_all_hw_breakpoints()?;
            addresses.iter().try_for_each(|&address| core.set_hw_breakpoint(address))
        })
    }

    /// A reset while the core was halted would otherwise run on into an ordinary boot.
    fn expect_no_reset(&mut self) -> PortResult<()> {
        let has_run = std::mem::replace(&mut self.has_run, true);
        if !self.call(|core| core.core_halted())?
            || has_run && Some(self.register(Register::Pc)?) == self.start
        {
            return Err(reset_while_halted().into());
        }
        Ok(())
    }
}

impl Core for Stock {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn limits(&self) -> Limits {
        let breakpoints = self.comparators.saturating_sub(usize::from(!self.is_cortex_m));
        Limits { breakpoints, reach: None }
    }

    fn reset(&mut self) -> PortResult<()> {
        self.start = Some(self.call(|core| core.reset_and_halt(HALT_TIMEOUT))?.pc);
        Ok(())
    }

    fn set_up(&mut self) -> PortResult<()> {
        if self.is_cortex_m {
            self.call(|core| core.enable_vector_catch(VectorCatchCondition::All))?;
        }
        // probe-rs knows only of the resets that it made itself.
        self.call(|core| core.enable_breakpoints(true))?;
        self.has_run = false;
        self.program()
    }

    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        self.call(|core| {
            reads.iter_mut().try_for_each(|(address, bytes)| core.read(*address, bytes))
        })
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()> {
        self.call(|core| core.write(address, bytes))
    }

    fn register(&mut self, register: Register) -> PortResult<u64> {
        let id = self.id(register)?;
        self.call(|core| core.read_core_reg(id))
    }

    fn set_register(&mut self, register: Register, value: u64) -> PortResult<()> {
        let id = self.id(register)?;
        self.call(|core| match core.is_64_bit() {
            true => core.write_core_reg(id, value),
            false => core.write_core_reg(id, value as u32),
        })
    }

    fn arm(&mut self, addresses: &[u64]) -> PortResult<()> {
        if self.armed == addresses {
            return Ok(());
        }
        self.armed = addresses.into();
        self.program()
    }

    fn resume(&mut self, leaves: bool, timeout: Duration) -> PortResult<Stop> {
        self.expect_no_reset()?;
        // probe-rs always steps over a breakpoint, even one that is yet to be reported.
        let pc = self.register(Register::Pc)?;
        if !leaves && self.armed.contains(&pc) {
            return Ok(Stop::Breakpoint(pc));
        }
        let (status, pc) = self.call(|core| {
            core.run()?;
            let started = Instant::now();
            let status = loop {
                let (is_late, status) = (started.elapsed() >= timeout, core.status()?);
                if is_late || status.is_halted() || status == CoreStatus::LockedUp {
                    break status;
                }
                pace(started);
            };
            let pc = match status {
                CoreStatus::Halted(_) => core.read_core_reg(core.program_counter())?,
                _ => core.halt(HALT_TIMEOUT)?.pc,
            };
            Ok((status, pc))
        })?;
        Ok(match status {
            CoreStatus::Sleeping => Stop::Paused(pc),
            _ if self.armed.contains(&pc) => Stop::Breakpoint(pc),
            CoreStatus::Halted(_) if Some(pc) == self.start => unasked_reset(),
            CoreStatus::Halted(HaltReason::Breakpoint(_)) => crash(BKPT_CAUSE, pc),
            CoreStatus::Halted(_) => crash("the firmware took a fault", pc),
            CoreStatus::LockedUp => crash(LOCKUP_CAUSE, pc),
            _ => Stop::Paused(pc),
        })
    }

    fn step(&mut self) -> PortResult<Stop> {
        self.expect_no_reset()?;
        Ok(Stop::Paused(self.call(|core| core.step())?.pc))
    }

    fn release(&mut self) -> PortResult<()> {
        if self.is_cortex_m {
            self.call(|core| core.disable_vector_catch(VectorCatchCondition::All))?;
        }
        self.call(|core| core.clear_all_hw_breakpoints().and_then(|()| core.run()))
    }

    fn halt(&mut self) -> PortResult<()> {
        self.call(|core| core.halt(HALT_TIMEOUT).map(drop))
    }
}
