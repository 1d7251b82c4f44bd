//! A Cortex-M, driven through its debug registers in a third of the round trips of the stock calls.

mod breakpoints;
mod bus;
mod debug;
mod memory;
mod run;
mod watchpoints;

use std::collections::HashMap;
use std::ops::Range;

use mutrig_debug::{PortResult, Stop};
use mutrig_target::Error;
use probe_rs::{CoreType, Session};

use crate::core::{Core, HALT_TIMEOUT, Limits};
use crate::error::lost;
use crate::registers::PC;
use crate::stopwatch::Stopwatch;
use breakpoints::Breakpoints;
use bus::Bus;
use debug::Debug;
use memory::Memory;

pub struct CortexM {
    debug: Debug,
    index: usize,
    kind: CoreType,
    is_watching: bool,
    memory: Memory,
    breakpoints: Breakpoints,
    /// Those that were read since the core last moved, by their numbers.
    registers: HashMap<u16, u32>,
    /// A reported instruction that has yet to run, and the exception that came first.
    preempted: Option<(u32, u32)>,
}

impl CortexM {
    /// Halts the core, since memory may not be readable while it sleeps.
    pub fn new(session: Session, index: usize) -> PortResult<Self> {
        let kind = session.target().cores[index].core_type;
        let mut debug = Debug::new(Bus::new(session, index));
        debug.halt()?;
        let mut core = Self {
            memory: Memory::new(&mut debug.bus),
            breakpoints: Breakpoints::new(&mut debug.bus)?,
            debug,
            index,
            kind,
            // A session that broke off may have left watchpoints behind.
            is_watching: true,
            registers: HashMap::new(),
            preempted: None,
        };
        core.watch(&[]).map(|()| core)
    }

    fn cached(&mut self, number: u16) -> Result<u32, Error> {
        if let Some(&value) = self.registers.get(&number) {
            return Ok(value);
        }
        let value = self.debug.register(number)?;
        self.registers.insert(number, value);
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
        Ok(self.debug.catch_crashes(self.kind == CoreType::Armv6m)?)
    }

    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        self.memory.read(&mut self.debug.bus, reads)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()> {
        self.memory.write(&mut self.debug.bus, address, bytes)
    }

    fn register(&mut self, number: u16) -> PortResult<u64> {
        Ok(self.cached(number)?.into())
    }

    fn set_register(&mut self, number: u16, value: u64) -> PortResult<()> {
        // The stack pointers have two names each, and some bits of a register are fixed.
        self.registers.clear();
        Ok(self.debug.set_register(number, value as u32)?)
    }

    fn arm(&mut self, addresses: &[u64]) -> PortResult<()> {
        self.breakpoints.arm(addresses);
        Ok(())
    }

    fn watch(&mut self, ranges: &[Range<u64>]) -> PortResult<()> {
        if self.is_watching || !ranges.is_empty() {
            self.debug.enable_trace()?;
            watchpoints::watch(&mut self.debug.bus, ranges, self.kind == CoreType::Armv8m)?;
        }
        self.is_watching = !ranges.is_empty();
        Ok(())
    }

    fn resume(&mut self, leaves: bool, stopwatch: &mut Stopwatch) -> PortResult<Stop> {
        Ok(self.run_to_stop(leaves, stopwatch)?)
    }

    fn step(&mut self) -> PortResult<Stop> {
        Ok(match self.step_masked()? {
            Some(stop) => stop,
            None => Stop::Paused(self.cached(PC)?.into()),
        })
    }

    fn release(&mut self) -> PortResult<()> {
        self.breakpoints.start_afresh(&mut self.debug.bus);
        self.watch(&[])?;
        self.debug.stop_catching()?;
        self.debug.run();
        Ok(self.debug.bus.flush()?)
    }

    fn halt(&mut self) -> PortResult<()> {
        Ok(self.debug.halt()?)
    }
}

impl Drop for CortexM {
    /// Some of probe-rs's vendor sequences would leave the board halting at a reset or a write.
    fn drop(&mut self) {
        self.watch(&[]).ok();
        self.debug.stop_catching().ok();
    }
}
