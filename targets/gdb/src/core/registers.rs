//! The registers of the halted thread, fetched once for each stop.

use mutrig_debug::{PortError, PortResult, Register};

use super::layout::Layout;
use crate::remote::{Slot, Stub, little_endian};

/// Values are kept as the protocol has them: the hex digits of their bytes, lowest first.
pub struct Registers {
    layout: Layout,
    /// By number. They are newer than `block`.
    known: Vec<(u32, Vec<u8>)>,
    /// The reply to `g`: the first registers, in the order of their numbers.
    block: Option<Vec<u8>>,
    /// Whether the stub has been seen to take `P`.
    writes_singly: bool,
}

impl Registers {
    pub fn new(layout: Layout) -> Self {
        Self { layout, known: Vec::new(), block: None, writes_singly: false }
    }

    /// Drops all values but those that came with a stop.
    pub fn renew(&mut self, known: Vec<(u32, Vec<u8>)>) {
        self.known = known;
        self.block = None;
    }

    pub fn get(&mut self, stub: &mut Stub, register: Register) -> PortResult<u64> {
        let missing = || PortError::NoRegister(register);
        let (slot, part) = self.layout.find(register).ok_or_else(missing)?;
        self.digits(stub, slot)?.and_then(|all| little_endian(&all[part])).ok_or_else(missing)
    }

    pub fn set(&mut self, stub: &mut Stub, register: Register, value: u64) -> PortResult<()> {
        let missing = || PortError::NoRegister(register);
        let (slot, part) = self.layout.find(register).ok_or_else(missing)?;
        let mut digits = hex::encode(&value.to_le_bytes()[..part.len() / 2]).into_bytes();
        if part.len() < 2 * slot.size {
            let all = self.digits(stub, slot)?.ok_or_else(missing)?;
            digits = [&all[..part.start], &digits, &all[part.end..]].concat();
        }
        let request = [format!("P{:x}=", slot.number).as_bytes(), &digits].concat();
        if self.writes_singly {
            stub.hold(request, missing());
        } else if stub.ask(request)? == b"OK" {
            self.writes_singly = true;
        } else {
            let place = self.layout.place_in_block(slot);
            let block = self.block(stub)?;
            block.get_mut(place).ok_or_else(missing)?.copy_from_slice(&digits);
            let known = block.iter().map(|&digit| if digit == b'x' { b'0' } else { digit });
            stub.hold([b'G'].into_iter().chain(known).collect::<Vec<_>>(), missing());
        }
        self.known.push((slot.number, digits));
        Ok(())
    }

    fn digits(&mut self, stub: &mut Stub, slot: Slot) -> PortResult<Option<Vec<u8>>> {
        let digits = match self.known.iter().rfind(|(number, _)| *number == slot.number) {
            Some((_, digits)) => digits.clone(),
            None => {
                let place = self.layout.place_in_block(slot);
                match self.block(stub)?.get(place) {
                    Some(digits) => digits.into(),
                    None => stub.ask(format!("p{:x}", slot.number))?,
                }
            }
        };
        Ok(Some(digits).filter(|digits| digits.len() == 2 * slot.size))
    }

    fn block(&mut self, stub: &mut Stub) -> PortResult<&mut Vec<u8>> {
        let block = match self.block.take() {
            Some(block) => block,
            None => stub.ask("g")?,
        };
        Ok(self.block.insert(block))
    }
}
