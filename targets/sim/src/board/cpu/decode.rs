//! The Thumb encodings of ARMv6-M, as in chapter A5 of its reference manual.

use super::instruction::Op::*;
use super::instruction::{Instruction, Op};
use super::registers::{LR, PC, SP};

/// Whether this halfword is the first of two.
pub fn is_wide(first: u32) -> bool {
    first >> 11 >= 0b11101
}

fn bits(code: u32, lowest: u32, count: u32) -> u32 {
    code >> lowest & ((1 << count) - 1)
}

fn sign_extend(value: u32, width: u32) -> u32 {
    ((value << (32 - width)) as i32 >> (32 - width)) as u32
}

fn with(op: Op, d: u8, n: u8, imm: u32) -> Instruction {
    Instruction { op, d, n, m: 0, imm }
}

fn among(op: Op, d: u8, n: u8, m: u8) -> Instruction {
    Instruction { op, d, n, m, imm: 0 }
}

fn only(op: Op, imm: u32) -> Instruction {
    with(op, 0, 0, imm)
}

pub fn narrow(code: u32, address: u32) -> Instruction {
    let [r0, r3, r6, r8] = [0, 3, 6, 8].map(|lowest| bits(code, lowest, 3) as u8);
    let (imm5, imm8) = (bits(code, 6, 5), bits(code, 0, 8));
    let right_shift = if imm5 == 0 { 32 } else { imm5 };
    let pc = address.wrapping_add(4);
    let literal = (pc & !3).wrapping_add(imm8 * 4);
    let target = |width| pc.wrapping_add(sign_extend(code, width) << 1);
    let pick = |ops: &[Op], lowest| ops[(code >> lowest) as usize % ops.len()];
    match code >> 11 {
        0b00000 => with(LslsImm, r0, r3, imm5),
        0b00001 => with(LsrsImm, r0, r3, right_shift),
        0b00010 => with(AsrsImm, r0, r3, right_shift),
        0b00011 if bits(code, 10, 1) == 0 => among(pick(&[Adds, Subs], 9), r0, r3, r6),
        0b00011 => with(pick(&[AddsImm, SubsImm], 9), r0, r3, r6.into()),
        0b00100..=0b00111 => with(pick(&[MovsImm, CmpImm, AddsImm, SubsImm], 11), r8, r8, imm8),
        0b01000 if bits(code, 10, 1) == 0 => among(pick(&DATA_PROCESSING, 6), r0, r0, r3),
        0b01000 => any_registers(code),
        0b01001 => with(LdrLiteral, r8, 0, literal),
        0b01010 | 0b01011 => among(pick(&REGISTER_OFFSET, 9), r0, r3, r6),
        0b01100 | 0b01101 => with(pick(&[StrImm, LdrImm], 11), r0, r3, imm5 * 4),
        0b01110 | 0b01111 => with(pick(&[StrbImm, LdrbImm], 11), r0, r3, imm5),
        0b10000 | 0b10001 => with(pick(&[StrhImm, LdrhImm], 11), r0, r3, imm5 * 2),
        0b10010 | 0b10011 => with(pick(&[StrImm, LdrImm], 11), r8, SP, imm8 * 4),
        0b10100 => with(Adr, r8, 0, literal),
        0b10101 => with(AddImm, r8, SP, imm8 * 4),
        0b10110 | 0b10111 => miscellaneous(code),
        0b11000 | 0b11001 if imm8 == 0 => only(Undefined, code),
        0b11000 | 0b11001 => with(pick(&[Stm, Ldm], 11), 0, r8, imm8),
        0b11010 | 0b11011 => match bits(code, 8, 4) {
            0b1110 => only(Undefined, code),
            0b1111 => only(Svc, imm8),
            condition => with(BIf, condition as u8, 0, target(8)),
        },
        _ if target(11) == address => only(BSelf, address),
        _ => only(B, target(11)),
    }
}

const DATA_PROCESSING: [Op; 16] =
    [Ands, Eors, Lsls, Lsrs, Asrs, Adcs, Sbcs, Rors, Tst, Negs, Cmp, Cmn, Orrs, Muls, Bics, Mvns];
const REGISTER_OFFSET: [Op; 8] = [Str, Strh, Strb, Ldrsb, Ldr, Ldrh, Ldrb, Ldrsh];

/// The few instructions that reach r8 to r15.
fn any_registers(code: u32) -> Instruction {
    let d = (bits(code, 7, 1) << 3 | bits(code, 0, 3)) as u8;
    let op = match (bits(code, 8, 2), d) {
        (0b00, SP | PC) => AddSpecial,
        (0b00, _) => Add,
        (0b01, _) => Cmp,
        (0b10, SP | PC) => MovSpecial,
        (0b10, _) => Mov,
        (_, 0) => Bx,
        (_, 8) => Blx,
        _ => return only(Undefined, code),
    };
    among(op, d, d, bits(code, 3, 4) as u8)
}

fn miscellaneous(code: u32) -> Instruction {
    let unary = |op| among(op, bits(code, 0, 3) as u8, 0, bits(code, 3, 3) as u8);
    let list = |extra: u8| bits(code, 0, 8) | bits(code, 8, 1) << extra;
    match code {
        0xB000..=0xB07F => with(AddImm, SP, SP, bits(code, 0, 7) * 4),
        0xB080..=0xB0FF => with(AddImm, SP, SP, (bits(code, 0, 7) * 4).wrapping_neg()),
        0xB200..=0xB2FF => unary([Sxth, Sxtb, Uxth, Uxtb][bits(code, 6, 2) as usize]),
        0xB401..=0xB5FF => with(Push, 0, SP, list(LR)),
        0xB662 | 0xB672 => only(Cps, bits(code, 4, 1)),
        0xBA00..=0xBA3F => unary(Rev),
        0xBA40..=0xBA7F => unary(Rev16),
        0xBAC0..=0xBAFF => unary(Revsh),
        0xBC01..=0xBDFF => with(Pop, 0, SP, list(PC)),
        0xBE00..=0xBEFF => only(Bkpt, bits(code, 0, 8)),
        0xBF20 => only(Wfe, 0),
        0xBF30 => only(Wfi, 0),
        0xBF40 => only(Sev, 0),
        0xBF00..=0xBFFF if bits(code, 0, 4) == 0 => only(Nop, 0),
        // `it`, the `cps` of FAULTMASK, and then `cbz` and `cbnz`.
        0xBF00..=0xBFFF | 0xB661 | 0xB663 | 0xB671 | 0xB673 => only(Unsupported, code),
        _ if code & 0x0500 == 0x0100 => only(Unsupported, code),
        _ => only(Undefined, code),
    }
}

/// The first halfword is the upper half of `code`.
pub fn wide(code: u32, address: u32) -> Instruction {
    let is = |pattern, mask| code & mask == pattern;
    if is(0xF000_D000, 0xF800_D000) {
        let sign = bits(code, 26, 1);
        let [i1, i2] = [13, 11].map(|bit| bits(code, bit, 1) ^ sign ^ 1);
        let offset =
            sign << 23 | i1 << 22 | i2 << 21 | bits(code, 16, 10) << 11 | bits(code, 0, 11);
        only(Bl, address.wrapping_add(4).wrapping_add(sign_extend(offset, 24) << 1))
    } else if is(0xF380_8800, 0xFFF0_FF00) {
        with(Msr, 0, bits(code, 16, 4) as u8, bits(code, 0, 8))
    } else if is(0xF3EF_8000, 0xFFFF_F000) {
        with(Mrs, bits(code, 8, 4) as u8, 0, bits(code, 0, 8))
    } else if matches!(code, 0xF3BF_8F40..=0xF3BF_8F6F) {
        only(Barrier, 0)
    } else if is(0xF7F0_A000, 0xFFF0_F000) {
        only(Undefined, code)
    } else {
        only(Unsupported, code)
    }
}
