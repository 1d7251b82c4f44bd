//! Halting debug, as in chapter C1 of the ARMv6-M reference manual. The core runs in real time.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use mutrig_sim::{Halt, Register};

use super::comparators::update;
use super::{Chip, FLASH, Model};

pub const REGISTERS: RangeInclusive<u32> = DFSR..=DEMCR;

const DFSR: u32 = 0xE000_ED30;
const HALTED: u32 = 1;
const BKPT: u32 = 1 << 1;
const DWTTRAP: u32 = 1 << 2;
const VCATCH: u32 = 1 << 3;

const DHCSR: u32 = 0xE000_EDF0;
const DBGKEY: u32 = 0xA05F;
const C_DEBUGEN: u32 = 1;
const C_HALT: u32 = 1 << 1;
const C_STEP: u32 = 1 << 2;
const C_MASKINTS: u32 = 1 << 3;
const S_REGRDY: u32 = 1 << 16;
const S_HALT: u32 = 1 << 17;
const S_SLEEP: u32 = 1 << 18;
const S_LOCKUP: u32 = 1 << 19;
const S_RETIRE_ST: u32 = 1 << 24;
const S_RESET_ST: u32 = 1 << 25;

const DCRSR: u32 = 0xE000_EDF4;
const REGWNR: u32 = 1 << 16;
const DCRDR: u32 = 0xE000_EDF8;
const DEMCR: u32 = 0xE000_EDFC;
const VC_CORERESET: u32 = 1;
const VC_HARDERR: u32 = 1 << 10;
const TRCENA: u32 = 1 << 24;

const ICSR: u32 = 0xE000_ED04;
const PENDSTSET: u32 = 1 << 26;

/// As the built-in board's default.
const CYCLES_PER_MICROSECOND: u64 = 16;
/// What passes before the next request could arrive over USB.
const HEAD_START: Duration = Duration::from_micros(250);
/// The watchdog counts requests instead of time, so that a loaded machine changes nothing.
const WATCHDOG_REQUESTS: u32 = 6;

pub struct Core {
    /// The low bits of DHCSR. The core is halted while `C_HALT` is set.
    control: u32,
    /// The bits of DHCSR that a read clears.
    sticky: u32,
    events: u32,
    catches: u32,
    data: u32,
    /// By their numbers in DCRSR.
    floats: HashMap<u32, u32>,
    requests_while_halted: u32,
    chances_to_stray: u32,
    /// How far the board's time has come.
    now: Instant,
}

impl Core {
    pub fn new() -> Self {
        Self {
            control: 0,
            sticky: 0,
            events: 0,
            catches: 0,
            data: 0,
            floats: HashMap::new(),
            requests_while_halted: 0,
            chances_to_stray: 0,
            now: Instant::now(),
        }
    }
}

impl Chip {
    /// Runs up to the present. With no debugger to see it, the core is left where it is.
    pub fn catch_up(&mut self) {
        self.core.requests_while_halted += u32::from(self.is_halted());
        if self.core.requests_while_halted == WATCHDOG_REQUESTS && self.watchdog_runs() {
            self.reset();
        }
        if self.core.control & (C_DEBUGEN | C_HALT | C_STEP) == C_DEBUGEN {
            self.run_until(Instant::now());
        }
    }

    pub(super) fn after_reset(&mut self) {
        self.board.watch(&[]);
        self.core.sticky |= S_RESET_ST;
        self.core.control &= !C_HALT;
        self.core.now = Instant::now();
        self.catch(VC_CORERESET);
    }

    pub(super) fn core_register(&mut self, address: u32, write: Option<u32>) -> u32 {
        match (address, write) {
            (DHCSR, None) => return self.status(),
            (DFSR, None) => return self.core.events,
            (DCRDR, _) => return update(&mut self.core.data, write),
            (DEMCR, _) => return update(&mut self.core.catches, write),
            (DHCSR, Some(value)) if value >> 16 == DBGKEY => self.control(value & 0xF),
            (DCRSR, Some(request)) if self.is_halted() => self.transfer(request),
            (DFSR, Some(value)) => self.core.events &= !value,
            _ => {}
        }
        0
    }

    fn is_halted(&self) -> bool {
        self.core.control & C_HALT != 0
    }

    fn status(&mut self) -> u32 {
        let state = match () {
            () if self.is_halted() => S_HALT | S_REGRDY,
            () if self.board.is_locked_up() => S_LOCKUP,
            () if self.board.is_asleep() => S_SLEEP,
            () => 0,
        };
        self.core.control | state | std::mem::take(&mut self.core.sticky)
    }

    fn control(&mut self, bits: u32) {
        let was_halted = self.is_halted();
        self.core.control = if bits & C_DEBUGEN == 0 { 0 } else { bits };
        match (was_halted, self.is_halted()) {
            (false, true) => self.halt(HALTED),
            (true, false) if bits & C_DEBUGEN != 0 => self.resume(),
            _ => {}
        }
    }

    fn resume(&mut self) {
        self.enter_flash_algorithm();
        self.core.requests_while_halted = 0;
        let watched = self.comparators.watched();
        self.board.watch(if self.core.catches & TRCENA == 0 { &[] } else { &watched });
        self.core.now = Instant::now();
        if self.core.control & C_STEP == 0 {
            return self.run_until(self.core.now + HEAD_START);
        }
        if self.comparators.breakpoints().contains(&self.board.pc()) {
            return self.stop(Halt::Breakpoint);
        } else if self.strays() {
            return self.halt(HALTED);
        }
        let (before, is_masked) = (self.board.cycles(), self.core.control & C_MASKINTS != 0);
        self.board.arm([]);
        let halt = if is_masked { self.board.step_masked() } else { self.board.step() };
        self.note_progress(before, halt);
        self.stop(halt);
        if !self.board.is_asleep() && !self.board.is_locked_up() {
            self.halt(HALTED);
        }
    }

    fn run_until(&mut self, end: Instant) {
        let Some(time) = end.checked_duration_since(self.core.now) else { return };
        self.core.now = end;
        let deadline = self.board.cycles() + time.as_nanos() as u64 * CYCLES_PER_MICROSECOND / 1000;
        while !self.is_halted() {
            let before = self.board.cycles();
            self.board.arm(self.comparators.breakpoints());
            let halt = self.board.run(deadline.saturating_sub(before));
            self.note_progress(before, halt);
            if halt == Halt::Breakpoint && self.strays() {
                return self.halt(BKPT);
            }
            self.stop(halt);
            if !matches!(halt, Halt::Fault(_)) {
                break;
            }
        }
    }

    /// Enters SysTick's handler if an erratum strikes.
    fn strays(&mut self) -> bool {
        if self.model != Model::Erratic || !FLASH.contains(self.board.pc()) {
            return false;
        }
        // Breakpoints and steps take turns, so this meets one and then the other.
        self.core.chances_to_stray = (self.core.chances_to_stray + 1) % 9;
        let strikes = matches!(self.core.chances_to_stray, 0 | 4);
        if strikes {
            self.board.write(ICSR, &PENDSTSET.to_le_bytes()).expect("the core has this register");
            self.board.run(0);
        }
        strikes
    }

    fn note_progress(&mut self, before: u64, halt: Halt) {
        if self.board.cycles() > before && !matches!(halt, Halt::Fault(_)) {
            self.core.sticky |= S_RETIRE_ST;
        }
    }

    fn stop(&mut self, halt: Halt) {
        match halt {
            Halt::Paused | Halt::Lockup(_) => {}
            Halt::Breakpoint | Halt::Bkpt(_) | Halt::Exit(_) => self.halt(BKPT),
            Halt::Watched => self.halt(DWTTRAP),
            Halt::Reset => self.reset(),
            Halt::Fault(_) => {
                if self.board.step_masked() == Halt::Paused {
                    self.catch(VC_HARDERR);
                }
            }
        }
    }

    fn catch(&mut self, vector: u32) {
        if self.core.catches & vector != 0 && self.core.control & C_DEBUGEN != 0 {
            self.halt(VCATCH);
        }
    }

    fn halt(&mut self, event: u32) {
        self.core.control |= C_HALT;
        self.core.events |= event;
        // Halting ends a sleep or a lock-up, and so does a change of the board's pc.
        let pc = self.board.pc();
        self.board.set_register(Register::PC, pc ^ 2);
        self.board.set_register(Register::PC, pc);
    }

    fn transfer(&mut self, request: u32) {
        // Each register, with the shift of its byte where it shares a word.
        let parts: &[_] = match request & 0x7F {
            number @ 0..16 => &[(Register::R(number as u8), 0)],
            16 => &[(Register::Xpsr, 0)],
            17 => &[(Register::Msp, 0)],
            18 => &[(Register::Psp, 0)],
            20 => &[(Register::Primask, 0), (Register::Control, 24)],
            number @ (33 | 64..96) => {
                let write = (request & REGWNR != 0).then_some(self.core.data);
                self.core.data = update(self.core.floats.entry(number).or_default(), write);
                return;
            }
            _ => &[],
        };
        if request & REGWNR == 0 {
            self.core.data =
                parts.iter().map(|&(it, shift)| self.board.register(it) << shift).sum();
        } else {
            let data = self.core.data;
            parts.iter().for_each(|&(it, shift)| self.board.set_register(it, data >> shift));
        }
    }
}
