//! The core's debug registers, as in chapter C1 of the ARMv6-M and ARMv7-M reference manuals.

use std::time::Instant;

use mutrig_target::Error;

use super::bus::{Access, Bus};
use crate::core::HALT_TIMEOUT;

const DFSR: Access = Access::words(0xE000_ED30);
/// DCRSR and DCRDR follow it, so one block reaches all three.
const DHCSR: Access = Access::words(0xE000_EDF0);
const DHCSR_IN_TURN: Access = Access { advances: false, ..DHCSR }.once();
const DCRDR: Access = Access::words(0xE000_EDF8);
const DEMCR: Access = Access::words(0xE000_EDFC);

const C_DEBUGEN: u32 = 1;
const RUN: u32 = 0xA05F << 16 | C_DEBUGEN;
const HALT: u32 = RUN | 1 << 1;
const STEP: u32 = RUN | 1 << 2;
const C_MASKINTS: u32 = 1 << 3;
const S_REGRDY: u32 = 1 << 16;
const S_HALT: u32 = 1 << 17;
const S_SLEEP: u32 = 1 << 18;
const S_LOCKUP: u32 = 1 << 19;
const S_RETIRE_ST: u32 = 1 << 24;
const S_RESET_ST: u32 = 1 << 25;

const REGWNR: u32 = 1 << 16;
const DWTTRAP: u32 = 1 << 2;
const VCATCH: u32 = 1 << 3;
const ALL_EVENTS: u32 = 0x1F;
const TRCENA: u32 = 1 << 24;
const VC_CORERESET: u32 = 1;
const VC_HARDERR: u32 = 1 << 10;
/// MemManage, UsageFault, BusFault and SecureFault, which ARMv6-M lacks.
const VC_OTHER_FAULTS: u32 = 0x3F << 4 | 1 << 11;

#[derive(Clone, Copy)]
pub struct Status(u32);

impl Status {
    pub fn is_halted(self) -> bool {
        self.0 & S_HALT != 0
    }

    pub fn is_asleep(self) -> bool {
        self.0 & S_SLEEP != 0
    }

    pub fn is_locked_up(self) -> bool {
        self.0 & S_LOCKUP != 0
    }
}

pub struct Events {
    /// By a reset or a fault.
    pub was_caught: bool,
    /// To a watched address.
    pub has_written: bool,
}

pub struct Debug {
    pub bus: Bus,
    /// Reading the status clears these flags in the chip, so they are collected here.
    pub was_reset: bool,
    pub has_retired: bool,
}

impl Debug {
    pub fn new(bus: Bus) -> Self {
        Self { bus, was_reset: false, has_retired: false }
    }

    /// Makes a reset or a fault halt the core, and forgets those that went before.
    pub fn catch_crashes(&mut self, is_baseline: bool) -> Result<(), Error> {
        let catches = VC_CORERESET | VC_HARDERR | if is_baseline { 0 } else { VC_OTHER_FAULTS };
        self.change_demcr(|bits| bits | catches)?;
        self.bus.write(DFSR, [ALL_EVENTS]);
        self.halt()?;
        (self.was_reset, self.bus.stumbled) = (false, false);
        Ok(())
    }

    pub fn stop_catching(&mut self) -> Result<(), Error> {
        self.change_demcr(|bits| bits & !(VC_CORERESET | VC_HARDERR | VC_OTHER_FAULTS))?;
        self.bus.flush()
    }

    /// Turns on the unit that has the watchpoints.
    pub fn enable_trace(&mut self) -> Result<(), Error> {
        self.change_demcr(|bits| bits | TRCENA)
    }

    fn change_demcr(&mut self, change: impl FnOnce(u32) -> u32) -> Result<(), Error> {
        let bits = self.bus.read_word(DEMCR)?;
        self.bus.write(DEMCR, [change(bits)]);
        Ok(())
    }

    /// What has halted the core since this was last asked.
    pub fn take_events(&mut self) -> Result<Events, Error> {
        let events = self.bus.read_word(DFSR)?;
        self.bus.write(DFSR, [events]);
        self.bus.stumbled = false;
        Ok(Events { was_caught: events & VCATCH != 0, has_written: events & DWTTRAP != 0 })
    }

    /// Starts one instruction, while interrupts wait. The mask may change only in a write that halts.
    pub fn step(&mut self) {
        self.has_retired = false;
        self.bus.write(DHCSR_IN_TURN, [HALT | C_MASKINTS, STEP | C_MASKINTS]);
    }

    pub fn run(&mut self) {
        self.bus.write(DHCSR_IN_TURN, [HALT, RUN]);
    }

    pub fn halt(&mut self) -> Result<(), Error> {
        let mask = self.status()?.0 & C_MASKINTS;
        self.bus.write(DHCSR, [HALT | mask]);
        let started = Instant::now();
        loop {
            let is_late = started.elapsed() > HALT_TIMEOUT;
            if self.status()?.is_halted() {
                return Ok(());
            } else if is_late {
                return Err(Error::Transient("the core does not halt".into()));
            }
        }
    }

    pub fn status(&mut self) -> Result<Status, Error> {
        let status = self.bus.read_word(DHCSR)?;
        self.note(status)
    }

    fn note(&mut self, status: u32) -> Result<Status, Error> {
        // Some chips read as all zeros while they sleep.
        if status != 0 && status & C_DEBUGEN == 0 {
            return Err(Error::Transient("the chip lost power, or reset its debug unit".into()));
        }
        self.was_reset |= status & S_RESET_ST != 0;
        self.has_retired |= status & S_RETIRE_ST != 0;
        Ok(Status(status))
    }

    pub fn register(&mut self, selector: u16) -> Result<u32, Error> {
        self.transfer(selector.into())
    }

    pub fn set_register(&mut self, selector: u16, value: u32) -> Result<(), Error> {
        self.bus.write(DCRDR, [value]);
        self.transfer(u32::from(selector) | REGWNR).map(drop)
    }

    fn transfer(&mut self, request: u32) -> Result<u32, Error> {
        // Starting at DHCSR saves setting the address, which is there already after a poll.
        self.bus.write(DHCSR, [HALT, request]);
        let started = Instant::now();
        loop {
            let is_late = started.elapsed() > HALT_TIMEOUT;
            let mut words = [0; 3];
            self.bus.read(DHCSR, &mut words)?;
            let [status, _, value] = words;
            if self.note(status)?.0 & S_REGRDY != 0 {
                return Ok(value);
            } else if is_late {
                return Err(Error::Transient("the core does not show its registers".into()));
            }
        }
    }
}
