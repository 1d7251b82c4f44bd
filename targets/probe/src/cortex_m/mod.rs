//! A Cortex-M, driven through its debug registers in a third of the round trips of the stock calls.

mod breakpoints;
mod bus;
mod debug;
mod memory;
mod run;

use std::collections::HashMap;
use std::time::Duration;

use mutrig_debug::{PortResult, Register, Stop};
use mutrig_target::Error;
use probe_rs::{CoreType, Session};

use crate::core::{Core, HALT_TIMEOUT, Limits};
use crate::error::lost;
use breakpoints::Breakpoints;
use bus::Bus;
use debug::Debug;
pub use debug::selector;
use memory::Memory;

pub struct CortexM {
    debug: Debug,
    index: usize,
    is_baseline: bool,
    memory: Memory,
    breakpoints: Breakpoints,
    /// Those that were read since the core last moved, by their selectors.
    registers: HashMap<u16, u32>,
    /// A reported instruction that has yet to run, because an NMI came first.
    preempted: Option<u32>,
}

impl CortexM {
    /// Halts the core, since memory may not be readable while it sleeps.
    pub fn new(session: Session, index: usize) -> Result<Self, Error> {
        let is_baseline = session.target().cores[index].core_type == CoreType::Armv6m;
        let mut debug = Debug::new(Bus::new(session, index));
        debug.halt()?;
        Ok(Self {
            memory: Memory::new(&mut debug.bus),
            breakpoints: Breakpoints::new(&mut debug.bus)?,
            debug,
            index,
            is_baseline,
            registers: HashMap::new(),
            preempted: None,
        })
    }

    fn cached(&mut self, selector: u16) -> Result<u32, Error> {
        if let Some(&value) = self.registers.get(&selector) {
            return Ok(value);
        }
        let value = self.debug.register(selector)?;
        self.registers.insert(selector, value);
        Ok(value)
    }
}

impl Core for CortexM {
    fn session(&mut self) -> &mut Session {
        self.debug.bus.session()
    }

    fn limits(&self) -> Limits {
        self.breakpoints.limits()
    }

    /// probe-rs knows the special reset sequence of each chip.
    fn reset(&mut self) -> PortResult<()> {
        let core = self.debug.bus.session().core(self.index);
        core.and_then(|mut core| core.reset_and_halt(HALT_TIMEOUT)).map_err(lost)?;
        Ok(())
    }

    fn set_up(&mut self) -> PortResult<()> {
        self.registers.clear();
        self.preempted = None;
        self.breakpoints.start_afresh(&mut self.debug.bus);
        Ok(self.debug.catch_crashes(self.is_baseline)?)
    }

    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        self.memory.read(&mut self.debug.bus, reads)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()> {
        self.memory.write(&mut self.debug.bus, address, bytes)
    }

    fn register(&mut self, register: Register) -> PortResult<u64> {
        Ok(self.cached(selector(register)?)?.into())
    }

    fn set_register(&mut self, register: Register, value: u64) -> PortResult<()> {
        // The stack pointers have two names each, and some bits of a register are fixed.
        self.registers.clear();
        Ok(self.debug.set_register(selector(register)?, value as u32)?)
    }

    fn arm(&mut self, addresses: &[u64]) -> PortResult<()> {
        self.breakpoints.arm(addresses);
        Ok(())
    }

    fn resume(&mut self, leaves: bool, timeout: Duration) -> PortResult<Stop> {
        Ok(self.run_to_stop(leaves, timeout)?)
    }

    fn step(&mut self) -> PortResult<Stop> {
        Ok(match self.step_masked()? {
            Some(crash) => crash,
            None => Stop::Paused(self.cached(debug::PC)?.into()),
        })
    }

    fn release(&mut self) -> PortResult<()> {
        self.breakpoints.start_afresh(&mut self.debug.bus);
        self.debug.stop_catching()?;
        self.debug.run();
        Ok(self.debug.bus.flush()?)
    }

    fn halt(&mut self) -> PortResult<()> {
        Ok(self.debug.halt()?)
    }
}

impl Drop for CortexM {
    /// Some of probe-rs's vendor sequences would leave the board halting at every reset.
    fn drop(&mut self) {
        self.debug.stop_catching().ok();
    }
}
