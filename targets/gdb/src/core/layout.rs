//! Where each register lies among those that a stub describes.

use std::ops::Range;

use mutrig_debug::{Architecture, Register};

use crate::remote::{Description, Slot};

/// GDB's numbers for x86-64, in DWARF's order.
const X86_64_NUMBERS: [u32; 17] = [0, 3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
pub const MIE: Register = csr(0x304);
pub const MIP: Register = csr(0x344);
const CSRS: [(Register, &str); 5] = [
    (MIE, "mie"),
    (csr(0x305), "mtvec"),
    (csr(0x341), "mepc"),
    (csr(0x342), "mcause"),
    (MIP, "mip"),
];

const fn csr(number: u16) -> Register {
    Register::Dwarf(4096 + number)
}

pub struct Layout {
    architecture: Architecture,
    slots: Vec<(String, Slot)>,
}

impl Layout {
    pub fn new(architecture: Architecture, description: &Description) -> Self {
        let mut slots = description.registers.clone();
        if slots.is_empty() {
            slots = default_slots(architecture);
        }
        Self { architecture, slots }
    }

    /// The slot, and which of its hex digits are the register's.
    pub fn find(&self, register: Register) -> Option<(Slot, Range<usize>)> {
        use Architecture::{Aarch64, CortexM, RiscV32, RiscV64, X86_64};
        let whole = |slot: Option<Slot>| slot.map(|slot| (slot, 0..slot.size));
        let vector = |index: u16, bytes| {
            let (xmm, neon) = (index.wrapping_sub(17), index.wrapping_sub(64));
            let names = [format!("xmm{xmm}"), format!("v{neon}"), format!("z{neon}")];
            Some((self.named(&names)?, bytes))
        };
        let (slot, bytes) = match (register, self.architecture) {
            (Register::Pc, _) => whole(self.named(&["pc", "rip"])),
            (Register::Status, _) => whole(self.named(&["xpsr", "cpsr", "eflags"])),
            (Register::ProcessStack, _) => whole(self.named(&["psp"])),
            (Register::FloatStatus, _) => whole(
                self.named(&["fpscr", "fcsr", "mxcsr", "fpsr"]).or_else(|| self.unlisted_fcsr()),
            ),
            (Register::UpperHalf(index), _) => vector(index, 8..16),
            (Register::Dwarf(index @ 0..=16), X86_64) => {
                whole(self.numbered(X86_64_NUMBERS[usize::from(index)]))
            }
            (Register::Dwarf(index @ 0..16), CortexM)
            | (Register::Dwarf(index @ 0..32), RiscV32 | RiscV64 | Aarch64) => {
                whole(self.numbered(index.into()))
            }
            (Register::Dwarf(index), X86_64 | Aarch64) => vector(index, 0..8),
            (Register::Dwarf(index @ 64..96), CortexM) => self.single(usize::from(index) - 64),
            (Register::Dwarf(index @ 32..64), RiscV32 | RiscV64) => {
                whole(self.numbered(self.named(&["f0", "ft0"])?.number + u32::from(index) - 32))
            }
            _ => whole(self.named(&[CSRS.iter().find(|(csr, _)| *csr == register)?.1])),
        }?;
        let fits = (1..=8).contains(&bytes.len()) && bytes.end <= slot.size;
        fits.then_some((slot, 2 * bytes.start..2 * bytes.end))
    }

    /// The digits of a slot in the reply to `g`.
    pub fn place_in_block(&self, slot: Slot) -> Range<usize> {
        let before = self.slots.iter().filter(|(_, other)| other.number < slot.number);
        let start = before.map(|(_, other)| 2 * other.size).sum();
        start..start + 2 * slot.size
    }

    /// Most stubs show only the doubles that an Arm core's singles pair up to.
    fn single(&self, index: usize) -> Option<(Slot, Range<usize>)> {
        match self.named(&[format!("d{}", index / 2)]) {
            Some(double) => Some((double, index % 2 * 4..index % 2 * 4 + 4)),
            None => Some((self.named(&[format!("s{index}")])?, 0..4)),
        }
    }

    /// QEMU leaves it out of the list, but numbers the CSRs in their order.
    fn unlisted_fcsr(&self) -> Option<Slot> {
        let mtvec = self.named(&["ft0"]).and(self.named(&["mtvec"]))?;
        Some(Slot { number: mtvec.number.checked_sub(0x305)? + 0x003, ..mtvec })
    }

    fn named(&self, names: &[impl AsRef<str>]) -> Option<Slot> {
        let is_named = |name: &str| names.iter().any(|wanted| wanted.as_ref() == name);
        self.slots.iter().find(|(name, _)| is_named(name)).map(|(_, slot)| *slot)
    }

    fn numbered(&self, number: u32) -> Option<Slot> {
        self.slots.iter().map(|(_, slot)| *slot).find(|slot| slot.number == number)
    }
}

/// What GDB assumes of a stub that gives no description.
fn default_slots(architecture: Architecture) -> Vec<(String, Slot)> {
    let groups: &[(&str, usize, usize)] = match architecture {
        Architecture::CortexM => {
            &[("r", 15, 4), ("pc", 1, 4), ("f", 8, 12), ("fps", 1, 4), ("xpsr", 1, 4)]
        }
        Architecture::RiscV32 => &[("x", 32, 4), ("pc", 1, 4)],
        Architecture::RiscV64 => &[("x", 32, 8), ("pc", 1, 8)],
        Architecture::X86_64 => &[("r", 16, 8), ("rip", 1, 8), ("eflags", 1, 4)],
        Architecture::Aarch64 => &[("x", 32, 8), ("pc", 1, 8), ("cpsr", 1, 4)],
    };
    let each = groups.iter().flat_map(|&(name, count, size)| vec![(name, size); count]);
    each.zip(0..).map(|((name, size), number)| (name.into(), Slot { number, size })).collect()
}
