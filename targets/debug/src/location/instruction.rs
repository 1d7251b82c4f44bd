//! Just enough of each instruction set to follow the flow of control.

use iced_x86::FlowControl;

use crate::Architecture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// With its target, unless that is computed.
    Call(Option<u64>),
    Jump(u64),
    /// A jump that may not be taken.
    Branch(u64),
    Computed,
    Return,
    /// Makes so many following instructions conditional, as Thumb's `it` does.
    Predicate(u32),
}

/// The length and the effect of the instruction that `bytes` start with.
pub fn decode(architecture: Architecture, bytes: &[u8], address: u64) -> (u64, Flow) {
    let word = bytes.iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let code = Encoding { word, address };
    match architecture {
        Architecture::CortexM if code.bits(11, 5) >= 0b11101 => (4, code.wide_thumb()),
        Architecture::CortexM => (2, code.narrow_thumb()),
        Architecture::RiscV32 | Architecture::RiscV64 if word & 3 == 3 => (4, code.riscv()),
        Architecture::RiscV32 | Architecture::RiscV64 => (2, code.compressed_riscv(architecture)),
        Architecture::Aarch64 => (4, code.aarch64()),
        Architecture::X86_64 => x86_64(bytes, address),
    }
}

/// Whether it may be there only to align what follows.
pub fn is_padding(architecture: Architecture, bytes: &[u8]) -> bool {
    architecture == Architecture::X86_64
        && iced_x86::Decoder::new(64, bytes, 0).decode().mnemonic() == iced_x86::Mnemonic::Nop
}

#[derive(Clone, Copy)]
struct Encoding {
    word: u32,
    address: u64,
}

impl Encoding {
    fn bits(self, lowest: u32, count: u32) -> u32 {
        self.word >> lowest & ((1 << count) - 1)
    }

    /// Adds a signed offset in halfwords, whose fields are given from the highest down.
    fn target(self, fields: &[(u32, u32)]) -> u64 {
        let offset = fields.iter().fold(0, |sum, &(at, count)| sum << count | self.bits(at, count));
        let unused = 64 - fields.iter().map(|(_, count)| count).sum::<u32>();
        self.address.wrapping_add_signed(i64::from(offset) << unused >> (unused - 1))
    }

    fn narrow_thumb(self) -> Flow {
        let target = |count| self.target(&[(0, count)]).wrapping_add(4);
        match self.word as u16 {
            0xd000..0xde00 => Flow::Branch(target(8)),
            0xe000..0xe800 => Flow::Jump(target(11)),
            0x4770 | 0x46f7 | 0xbd00..0xbe00 => Flow::Return,
            0x4700..0x4780 => Flow::Computed,
            0x4780..0x4800 => Flow::Call(None),
            half if half & 0xfd87 == 0x4487 => Flow::Computed,
            half if half & 0xf500 == 0xb100 => {
                let offset = self.bits(9, 1) << 6 | self.bits(3, 5) << 1;
                Flow::Branch(self.address.wrapping_add(u64::from(offset) + 4))
            }
            half @ 0xbf00..0xc000 if half & 15 != 0 => Flow::Predicate(4 - half.trailing_zeros()),
            _ => Flow::Next,
        }
    }

    fn wide_thumb(self) -> Flow {
        let (first, second) = (self.word as u16, (self.word >> 16) as u16);
        // Two bits of a long offset are stored as whether they equal its sign.
        let word = self.word ^ if self.bits(10, 1) == 0 { 0x2800_0000 } else { 0 };
        let far = Self { word, ..self }.target(&[(10, 1), (29, 1), (27, 1), (0, 10), (16, 11)]);
        let near = self.target(&[(10, 1), (27, 1), (29, 1), (0, 6), (16, 11)]);
        match (first, second & 0xd000) {
            (0xf000..0xf800, 0xd000) => Flow::Call(Some(far.wrapping_add(4))),
            (0xf000..0xf800, 0x9000) => Flow::Jump(far.wrapping_add(4)),
            (0xf000..0xf800, 0x8000) if self.bits(7, 3) != 7 => Flow::Branch(near.wrapping_add(4)),
            (0xe8bd, 0x8000..) => Flow::Return,
            (0xf85d, _) if second >= 0xf000 => Flow::Return,
            (0xe8d0..0xe8e0 | 0xf850..0xf860 | 0xf8d0..0xf8e0, _) if second >= 0xf000 => {
                Flow::Computed
            }
            _ => Flow::Next,
        }
    }

    fn riscv(self) -> Flow {
        let far = self.target(&[(31, 1), (12, 8), (20, 1), (21, 10)]);
        match (self.bits(0, 7), self.bits(7, 5)) {
            (0x63, _) => Flow::Branch(self.target(&[(31, 1), (7, 1), (25, 6), (8, 4)])),
            (0x6f, 0) => Flow::Jump(far),
            (0x6f, _) => Flow::Call(Some(far)),
            (0x67, 0) if self.bits(15, 5) == 1 => Flow::Return,
            (0x67, 0) => Flow::Computed,
            (0x67, _) => Flow::Call(None),
            _ if self.word == 0x3020_0073 => Flow::Return,
            _ => Flow::Next,
        }
    }

    fn compressed_riscv(self, architecture: Architecture) -> Flow {
        let far = [(12, 1), (8, 1), (9, 2), (6, 1), (7, 1), (2, 1), (11, 1), (3, 3)];
        match (self.bits(0, 2), self.bits(13, 3)) {
            (1, 1) if architecture == Architecture::RiscV32 => Flow::Call(Some(self.target(&far))),
            (1, 5) => Flow::Jump(self.target(&far)),
            (1, 6 | 7) => Flow::Branch(self.target(&[(12, 1), (5, 2), (2, 1), (10, 2), (3, 2)])),
            (2, 4) if self.bits(2, 5) == 0 => match (self.bits(12, 1), self.bits(7, 5)) {
                (_, 0) => Flow::Next,
                (0, 1) => Flow::Return,
                (0, _) => Flow::Computed,
                _ => Flow::Call(None),
            },
            _ => Flow::Next,
        }
    }

    fn aarch64(self) -> Flow {
        // Its offsets count words.
        let target = |field| self.target(&[field]).wrapping_mul(2).wrapping_sub(self.address);
        match self.word >> 24 {
            0x14..0x18 => Flow::Jump(target((0, 26))),
            0x94..0x98 => Flow::Call(Some(target((0, 26)))),
            0x54 | 0x34 | 0x35 | 0xb4 | 0xb5 => Flow::Branch(target((5, 19))),
            0x36 | 0x37 | 0xb6 | 0xb7 => Flow::Branch(target((5, 14))),
            0xd6 if self.bits(21, 3) == 0 => Flow::Computed,
            0xd6 if self.bits(21, 3) == 1 => Flow::Call(None),
            0xd6 => Flow::Return,
            _ => Flow::Next,
        }
    }
}

fn x86_64(bytes: &[u8], address: u64) -> (u64, Flow) {
    let instruction = iced_x86::Decoder::with_ip(64, bytes, address, 0).decode();
    let target = instruction.near_branch_target();
    let flow = match instruction.flow_control() {
        FlowControl::UnconditionalBranch => Flow::Jump(target),
        FlowControl::ConditionalBranch => Flow::Branch(target),
        FlowControl::IndirectBranch => Flow::Computed,
        FlowControl::Call => Flow::Call(Some(target)),
        FlowControl::IndirectCall => Flow::Call(None),
        FlowControl::Return => Flow::Return,
        _ => Flow::Next,
    };
    (instruction.len().max(1) as u64, flow)
}
