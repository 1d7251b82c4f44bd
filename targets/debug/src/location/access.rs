//! Whether an instruction reads or writes variables. The stack and literal pools do not count.

use iced_x86::{Mnemonic, OpKind, Register};

use crate::Architecture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
}

/// Of the instruction that `bytes` start with.
pub fn access(architecture: Architecture, bytes: &[u8]) -> Option<Access> {
    let word = bytes.iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let bits = |lowest: u32, count: u32| word >> lowest & ((1 << count) - 1);
    let is_load = match architecture {
        Architecture::CortexM => match word as u16 {
            0x5000..0x6000 => bits(9, 3) >= 3,
            0x6000..0x9000 | 0xc000..0xd000 => bits(11, 1) == 1,
            _ if matches!(bits(0, 4), 13 | 15) => return None,
            0xe800..0xea00 | 0xed00..0xee00 | 0xf800..0xfa00 => bits(4, 1) == 1,
            _ => return None,
        },
        Architecture::RiscV32 | Architecture::RiscV64 => match bits(0, 7) {
            0x03 | 0x07 | 0x23 | 0x27 | 0x2f if bits(15, 5) != 2 => bits(5, 1) == 0,
            _ if bits(0, 2) == 0 && bits(13, 2) != 0 => bits(15, 1) == 0,
            _ => return None,
        },
        Architecture::Aarch64 if word & 0x0a00_0000 == 0x0800_0000 && bits(5, 5) != 31 => {
            bits(22, 1) == 1 || bits(26, 4) == 0b1110 && bits(23, 1) == 1
        }
        Architecture::Aarch64 => return None,
        Architecture::X86_64 => x86_64_loads(bytes)?,
    };
    Some(if is_load { Access::Load } else { Access::Store })
}

fn x86_64_loads(bytes: &[u8]) -> Option<bool> {
    let instruction = iced_x86::Decoder::new(64, bytes, 0).decode();
    let operand = instruction.op_kinds().position(|kind| kind == OpKind::Memory)?;
    match instruction.mnemonic() {
        _ if instruction.memory_base() == Register::RSP => None,
        Mnemonic::Lea | Mnemonic::Nop => None,
        Mnemonic::Cmp | Mnemonic::Test | Mnemonic::Jmp | Mnemonic::Push => Some(true),
        _ => Some(operand > 0),
    }
}
