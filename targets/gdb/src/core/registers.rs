//! The registers of the halted thread, fetched once for each stop.

use mutrig_debug::{Architecture, PortError, PortResult, Register};

use crate::remote::{Description, Slot, Stub, little_endian};

/// GDB's numbers for x86-64, in DWARF's order.
const X86_64_NUMBERS: [u32; 17] = [0, 3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];

pub struct Registers {
    architecture: Architecture,
    slots: Vec<(String, Slot)>,
    /// Values by number. They are newer than `block`.
    known: Vec<(u32, u64)>,
    /// The reply to `g`: hex digits of the first registers, in the order of their numbers.
    block: Option<Vec<u8>>,
    /// Whether the stub has been seen to take `P`.
    writes_singly: bool,
}

impl Registers {
    pub fn new(architecture: Architecture, description: &Description) -> Self {
        let mut slots = description.registers.clone();
        if slots.is_empty() {
            slots = default_slots(architecture);
        }
        Self { architecture, slots, known: Vec::new(), block: None, writes_singly: false }
    }

    /// Drops all values but those that came with a stop.
    pub fn renew(&mut self, known: Vec<(u32, u64)>) {
        self.known = known;
        self.block = None;
    }

    pub fn get(&mut self, stub: &mut Stub, register: Register) -> PortResult<u64> {
        let slot = self.slot(register)?;
        if let Some((_, value)) = self.known.iter().rfind(|(number, _)| *number == slot.number) {
            return Ok(*value);
        }
        let place = self.place(slot);
        let value = match self.block(stub)?.get(place) {
            Some(digits) => little_endian(digits),
            None => Some(stub.ask(format!("p{:x}", slot.number))?)
                .filter(|digits| digits.len() == 2 * slot.size)
                .and_then(|digits| little_endian(&digits)),
        };
        value.ok_or(PortError::NoRegister(register))
    }

    pub fn set(&mut self, stub: &mut Stub, register: Register, value: u64) -> PortResult<()> {
        let slot = self.slot(register)?;
        let refusal = PortError::NoRegister(register);
        let digits = hex::encode(&value.to_le_bytes()[..slot.size]);
        let request = format!("P{:x}={digits}", slot.number);
        if self.writes_singly {
            stub.hold(request, refusal);
        } else if stub.ask(request)? == b"OK" {
            self.writes_singly = true;
        } else {
            let place = self.place(slot);
            let block = self.block(stub)?;
            block.get_mut(place).ok_or(refusal.clone())?.copy_from_slice(digits.as_bytes());
            let known = block.iter().map(|&digit| if digit == b'x' { b'0' } else { digit });
            stub.hold([b'G'].into_iter().chain(known).collect::<Vec<_>>(), refusal);
        }
        self.known.push((slot.number, value & (u64::MAX >> (64 - 8 * slot.size))));
        Ok(())
    }

    fn block(&mut self, stub: &mut Stub) -> PortResult<&mut Vec<u8>> {
        let block = match self.block.take() {
            Some(block) => block,
            None => stub.ask("g")?,
        };
        Ok(self.block.insert(block))
    }

    fn place(&self, slot: Slot) -> std::ops::Range<usize> {
        let before = self.slots.iter().filter(|(_, other)| other.number < slot.number);
        let start = before.map(|(_, other)| 2 * other.size).sum();
        start..start + 2 * slot.size
    }

    fn slot(&self, register: Register) -> PortResult<Slot> {
        let named = |names: &[&str]| self.slots.iter().find(|(name, _)| names.contains(&&**name));
        let numbered = |number| self.slots.iter().find(|(_, slot)| slot.number == number);
        let found = match (register, self.architecture) {
            (Register::Pc, _) => named(&["pc", "rip"]),
            (Register::Status, _) => named(&["xpsr", "cpsr", "eflags"]),
            (Register::ProcessStack, _) => named(&["psp"]),
            (Register::FloatStatus | Register::UpperHalf(_), _) => None,
            (Register::Dwarf(index), Architecture::X86_64) => {
                X86_64_NUMBERS.get(usize::from(index)).copied().and_then(numbered)
            }
            (Register::Dwarf(16..), Architecture::CortexM) | (Register::Dwarf(32..), _) => None,
            (Register::Dwarf(index), _) => numbered(index.into()),
        };
        let slot = found.map(|(_, slot)| *slot).filter(|slot| (1..=8).contains(&slot.size));
        slot.ok_or(PortError::NoRegister(register))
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
