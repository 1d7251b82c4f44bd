//! The state of the core.

use std::ops::{Index, IndexMut};

use super::alu::Flags;
use crate::board::Fault;

pub const SP: u8 = 13;
pub const LR: u8 = 14;
pub const PC: u8 = 15;

pub const THUMB: u32 = 1 << 24;
pub const EXCEPTION_BITS: u32 = 0x3F;
const SPSEL: u32 = 1 << 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// r0 to r15.
    R(u8),
    Xpsr,
    Msp,
    Psp,
    Primask,
    Control,
}

impl Register {
    pub const SP: Self = Self::R(SP);
    pub const LR: Self = Self::R(LR);
    pub const PC: Self = Self::R(PC);
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Activity {
    #[default]
    Running,
    AwaitingInterrupt,
    AwaitingEvent,
    LockedUp(Fault),
}

/// Indexing it gives r0 to r15.
#[derive(Clone, Default)]
pub struct Cpu {
    /// While an instruction runs, r15 is four past it, as the instruction sees it.
    general: [u32; 16],
    pub flags: Flags,
    pub thumb: bool,
    /// The exception being handled, or zero in thread mode.
    pub exception: u8,
    pub primask: bool,
    pub on_process_stack: bool,
    /// The stack pointer that is not in r13.
    other_stack: u32,
    /// The event register of `wfe` and `sev`.
    pub event: bool,
    pub activity: Activity,
    /// The address of the latest instruction that jumped to a computed address.
    pub last_jump: u32,
}

impl Index<u8> for Cpu {
    type Output = u32;

    #[inline(always)]
    fn index(&self, number: u8) -> &u32 {
        &self.general[usize::from(number % 16)]
    }
}

impl IndexMut<u8> for Cpu {
    #[inline(always)]
    fn index_mut(&mut self, number: u8) -> &mut u32 {
        &mut self.general[usize::from(number % 16)]
    }
}

impl Cpu {
    pub fn get(&self, register: Register) -> u32 {
        match register {
            Register::R(number) => self[number],
            Register::Xpsr => {
                self.flags.bits() | (u32::from(self.thumb) * THUMB) | u32::from(self.exception)
            }
            Register::Msp | Register::Psp if self.is_in_r13(register) => self[SP],
            Register::Msp | Register::Psp => self.other_stack,
            Register::Primask => self.primask.into(),
            Register::Control => u32::from(self.on_process_stack) * SPSEL,
        }
    }

    /// Only exception entry and return change the exception number in xPSR.
    pub fn set(&mut self, register: Register, value: u32) {
        match register {
            Register::SP => self[SP] = value & !3,
            Register::PC => self[PC] = value & !1,
            Register::R(number) => self[number] = value,
            Register::Xpsr => {
                (self.flags, self.thumb) = (Flags::from_bits(value), value & THUMB != 0)
            }
            Register::Msp | Register::Psp if self.is_in_r13(register) => self[SP] = value & !3,
            Register::Msp | Register::Psp => self.other_stack = value & !3,
            Register::Primask => self.primask = value & 1 != 0,
            Register::Control => self.select_stack(value & SPSEL != 0 && self.exception == 0),
        }
    }

    fn is_in_r13(&self, stack: Register) -> bool {
        (stack == Register::Psp) == self.on_process_stack
    }

    pub fn select_stack(&mut self, process: bool) {
        if process != self.on_process_stack {
            self.on_process_stack = process;
            std::mem::swap(&mut self.general[usize::from(SP)], &mut self.other_stack);
        }
    }

    /// Goes to an address whose lowest bit is the Thumb bit.
    pub fn jump(&mut self, target: u32) {
        self.thumb = target & 1 != 0;
        self.set(Register::PC, target);
    }

    /// `mrs`, by the register's number in the instruction.
    pub fn read_special(&self, number: u32) -> u32 {
        if number >= 8 {
            return special(number).map_or(0, |register| self.get(register));
        }
        let flags = if number & 4 == 0 { self.flags.bits() } else { 0 };
        flags | if number & 1 == 0 { 0 } else { self.exception.into() }
    }

    /// `msr`, by the register's number in the instruction.
    pub fn write_special(&mut self, number: u32, value: u32) {
        if number < 4 {
            self.flags = Flags::from_bits(value);
        } else if let Some(register) = special(number) {
            self.set(register, value);
        }
    }
}

fn special(number: u32) -> Option<Register> {
    match number {
        8 => Some(Register::Msp),
        9 => Some(Register::Psp),
        16 => Some(Register::Primask),
        20 => Some(Register::Control),
        _ => None,
    }
}
