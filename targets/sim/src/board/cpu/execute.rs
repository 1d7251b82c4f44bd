//! What each instruction does, and how many cycles it takes on a Cortex-M0 with no wait states.

use super::instruction::{Instruction, Op};
use super::registers::{Activity, LR, PC, Register, SP};
use crate::board::devices::nvic::{SVCALL, members};
use crate::board::{Board, Fault, Halt};

/// The cycles that a branch adds to the one that every instruction takes.
const REFILL: u64 = 2;
/// The cycles that the other 32-bit instructions and `bl` add.
const WIDE: u64 = 3;
const SEMIHOSTING: u32 = 0xAB;

impl Board {
    /// Runs instructions up to the horizon, with no look at interrupts or devices in between.
    pub(in crate::board) fn burst(&mut self, heed_breakpoints: bool) -> Result<(), Halt> {
        let mut pc = self.state.cpu[PC];
        if !self.state.cpu.thumb {
            return Err(Fault::NotThumb(pc).into());
        }
        let result = loop {
            if self.state.now >= self.horizon {
                break Ok(());
            }
            let instruction = match self.code.get(pc) {
                Some(instruction) => instruction,
                None => match self.fetch_unless_armed(pc, heed_breakpoints) {
                    Ok(instruction) => instruction,
                    Err(halt) => break Err(halt),
                },
            };
            match self.execute(instruction, pc) {
                Ok(next) => pc = next,
                Err(halt) => break Err(halt),
            }
            self.state.now += 1;
        };
        self.state.cpu[PC] = pc;
        result
    }

    #[cold]
    fn fetch_unless_armed(&mut self, pc: u32, heed_breakpoints: bool) -> Result<Instruction, Halt> {
        if heed_breakpoints && self.code.is_armed(pc) {
            return Err(Halt::Breakpoint);
        }
        Ok(self.fetch(pc)?)
    }

    /// Gives the address of the next instruction.
    #[inline(always)]
    fn execute(&mut self, instruction: Instruction, pc: u32) -> Result<u32, Halt> {
        let Instruction { op, d, n, m, imm } = instruction;
        let (next, after_wide) = (pc.wrapping_add(2), pc.wrapping_add(4));
        let cpu = &mut self.state.cpu;
        cpu[PC] = after_wide;
        let (a, b) = (cpu[n], cpu[m]);
        let flags = &mut cpu.flags;
        match op {
            Op::Adcs => cpu[d] = flags.add(a, b, flags.carry),
            Op::Add => cpu[d] = a.wrapping_add(b),
            Op::AddImm => cpu[d] = a.wrapping_add(imm),
            Op::Adds => cpu[d] = flags.add(a, b, false),
            Op::AddsImm => cpu[d] = flags.add(a, imm, false),
            Op::Adr => cpu[d] = imm,
            Op::Ands => cpu[d] = flags.test(a & b),
            Op::Asrs => cpu[d] = flags.shift_right_signed(a, b as u8),
            Op::AsrsImm => cpu[d] = flags.shift_right_signed(a, imm as u8),
            Op::Bics => cpu[d] = flags.test(a & !b),
            Op::Cmn => _ = flags.add(a, b, false),
            Op::Cmp => _ = flags.subtract(a, b),
            Op::CmpImm => _ = flags.subtract(a, imm),
            Op::Eors => cpu[d] = flags.test(a ^ b),
            Op::Lsls => cpu[d] = flags.shift_left(a, b as u8),
            Op::LslsImm => cpu[d] = flags.shift_left(a, imm as u8),
            Op::Lsrs => cpu[d] = flags.shift_right(a, b as u8),
            Op::LsrsImm => cpu[d] = flags.shift_right(a, imm as u8),
            Op::Mov => cpu[d] = b,
            Op::MovsImm => cpu[d] = flags.test(imm),
            Op::Muls => cpu[d] = flags.test(a.wrapping_mul(b)),
            Op::Mvns => cpu[d] = flags.test(!b),
            Op::Negs => cpu[d] = flags.subtract(0, b),
            Op::Orrs => cpu[d] = flags.test(a | b),
            Op::Rev => cpu[d] = b.swap_bytes(),
            Op::Rev16 => cpu[d] = b.swap_bytes().rotate_right(16),
            Op::Revsh => cpu[d] = (b as i16).swap_bytes() as u32,
            Op::Rors => cpu[d] = flags.rotate_right(a, b as u8),
            Op::Sbcs => cpu[d] = flags.add(a, !b, flags.carry),
            Op::Subs => cpu[d] = flags.subtract(a, b),
            Op::SubsImm => cpu[d] = flags.subtract(a, imm),
            Op::Sxtb => cpu[d] = b as i8 as u32,
            Op::Sxth => cpu[d] = b as i16 as u32,
            Op::Tst => _ = flags.test(a & b),
            Op::Uxtb => cpu[d] = b & 0xFF,
            Op::Uxth => cpu[d] = b & 0xFFFF,

            Op::Ldr => self.state.cpu[d] = self.load_at(a, b, 4)?,
            Op::LdrImm => self.state.cpu[d] = self.load_at(a, imm, 4)?,
            Op::LdrLiteral => self.state.cpu[d] = self.load_at(0, imm, 4)?,
            Op::Ldrb => self.state.cpu[d] = self.load_at(a, b, 1)?,
            Op::LdrbImm => self.state.cpu[d] = self.load_at(a, imm, 1)?,
            Op::Ldrh => self.state.cpu[d] = self.load_at(a, b, 2)?,
            Op::LdrhImm => self.state.cpu[d] = self.load_at(a, imm, 2)?,
            Op::Ldrsb => self.state.cpu[d] = self.load_at(a, b, 1)? as i8 as u32,
            Op::Ldrsh => self.state.cpu[d] = self.load_at(a, b, 2)? as i16 as u32,
            Op::Str => self.store_at(a, b, 4, d)?,
            Op::StrImm => self.store_at(a, imm, 4, d)?,
            Op::Strb => self.store_at(a, b, 1, d)?,
            Op::StrbImm => self.store_at(a, imm, 1, d)?,
            Op::Strh => self.store_at(a, b, 2, d)?,
            Op::StrhImm => self.store_at(a, imm, 2, d)?,
            Op::Stm => self.state.cpu[n] = self.store_list(a, imm)?,
            Op::Push => {
                let bottom = a.wrapping_sub(4 * imm.count_ones());
                self.store_list(bottom, imm)?;
                self.state.cpu[SP] = bottom;
            }
            Op::Ldm | Op::Pop => {
                self.load_list(n, imm)?;
                if imm >> PC != 0 {
                    return Ok(self.exchange(pc, self.state.cpu[PC], true)?);
                }
            }

            Op::BIf if !flags.hold(d) => {}
            Op::B | Op::BIf => return Ok(self.spend(REFILL, imm)),
            Op::BSelf => {
                // Only an interrupt ends this loop, so all its rounds up to the horizon go at once.
                let cycles = (self.horizon - self.state.now).next_multiple_of(1 + REFILL);
                return Ok(self.spend(cycles - 1, pc));
            }
            Op::Bl => {
                cpu[LR] = after_wide | 1;
                return Ok(self.spend(WIDE, imm));
            }
            Op::Blx => {
                cpu[LR] = next | 1;
                return Ok(self.exchange(pc, b, false)?);
            }
            Op::Bx => return Ok(self.exchange(pc, b, true)?),
            Op::AddSpecial | Op::MovSpecial => {
                let value = if op == Op::AddSpecial { a.wrapping_add(b) } else { b };
                if d == PC {
                    return Ok(self.exchange(pc, value | 1, false)?);
                }
                cpu.set(Register::SP, value);
            }

            Op::Barrier => return Ok(self.spend(WIDE, after_wide)),
            Op::Mrs => {
                cpu.set(Register::R(d), cpu.read_special(imm));
                return Ok(self.spend(WIDE, after_wide));
            }
            Op::Msr => {
                cpu.write_special(imm, a);
                self.end_burst();
                return Ok(self.spend(WIDE, after_wide));
            }
            Op::Cps => {
                cpu.primask = imm != 0;
                self.end_burst();
            }
            Op::Nop => {}
            Op::Sev => cpu.event = true,
            Op::Wfe => self.sleep(Activity::AwaitingEvent),
            Op::Wfi => self.sleep(Activity::AwaitingInterrupt),
            Op::Svc if self.state.nvic.can_preempt(SVCALL, cpu.primask) => {
                self.state.nvic.pend(SVCALL);
                self.end_burst();
            }
            Op::Svc => return Err(Fault::MaskedSvc.into()),
            Op::Bkpt if imm == SEMIHOSTING => self.semihost()?,
            Op::Bkpt => return Err(Halt::Bkpt(imm as u8)),
            Op::Undefined => return Err(Fault::Undefined(imm).into()),
            Op::Unsupported => return Err(Fault::Unsupported(imm).into()),
        }
        Ok(next)
    }

    #[inline(always)]
    fn spend(&mut self, cycles: u64, next: u32) -> u32 {
        self.state.now += cycles;
        next
    }

    /// Jumps to a computed address whose lowest bit is the Thumb bit, or returns from an exception.
    #[inline(always)]
    fn exchange(&mut self, from: u32, target: u32, may_return: bool) -> Result<u32, Fault> {
        let cpu = &mut self.state.cpu;
        cpu.last_jump = from;
        if may_return && target >> 28 == 0xF && cpu.exception != 0 {
            return self.leave_exception(target);
        }
        if target & 1 == 0 {
            cpu.thumb = false;
            self.end_burst();
        }
        Ok(self.spend(REFILL, target & !1))
    }

    #[inline(always)]
    fn load_at(&mut self, base: u32, offset: u32, size: usize) -> Result<u32, Fault> {
        self.state.now += 1;
        self.load(base.wrapping_add(offset), size)
    }

    #[inline(always)]
    fn store_at(&mut self, base: u32, offset: u32, size: usize, source: u8) -> Result<(), Fault> {
        self.state.now += 1;
        self.store(base.wrapping_add(offset), size, self.state.cpu[source])
    }

    /// Gives the address past the last word.
    #[inline(always)]
    fn store_list(&mut self, mut address: u32, list: u32) -> Result<u32, Fault> {
        for register in members(list.into()) {
            self.store_at(address, 0, 4, register)?;
            address = address.wrapping_add(4);
        }
        Ok(address)
    }

    /// The base register changes last, so that a fault leaves it as it was.
    #[inline(always)]
    fn load_list(&mut self, base: u8, list: u32) -> Result<(), Fault> {
        let (mut address, mut loaded_base) = (self.state.cpu[base], None);
        for register in members(list.into()) {
            let value = self.load_at(address, 0, 4)?;
            address = address.wrapping_add(4);
            if register == base {
                loaded_base = Some(value);
            } else {
                self.state.cpu[register] = value;
            }
        }
        self.state.cpu[base] = loaded_base.unwrap_or(address);
        Ok(())
    }
}
