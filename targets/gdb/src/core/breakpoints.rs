//! The breakpoints that the stub holds, changed only where they differ from those wanted.

use std::collections::BTreeMap;

use mutrig_debug::{PortError, PortResult};
use mutrig_target::Error;

use super::code::Code;
use crate::remote::{Description, Stub, broken};

const SOFTWARE: u8 = 0;
const HARDWARE: u8 = 1;
/// More than any chip has.
const MANY: usize = 32;

#[derive(Default)]
pub struct Breakpoints {
    /// The type of each, by its address.
    inserted: BTreeMap<u64, u8>,
    /// On a real chip only a comparator can stop code in flash.
    pub prefer_hardware: bool,
}

impl Breakpoints {
    pub fn insert_only(
        &mut self,
        wanted: &[u64],
        stub: &mut Stub,
        code: &Code,
        memory: &Description,
    ) -> PortResult<()> {
        let fields = |kind, at| format!("{kind},{at:x},{}", code.breakpoint_kind(at));
        for (address, kind) in self.inserted.extract_if(.., |at, _| !wanted.contains(at)) {
            let refusal = broken(format!("cannot remove the breakpoint at {address:#x}"));
            stub.hold(format!("z{}", fields(kind, address)), refusal);
        }
        for &address in wanted {
            if self.inserted.contains_key(&address) {
                continue;
            }
            let mut kind = SOFTWARE;
            if self.prefer_hardware {
                let reply = stub.ask(format!("Z{}", fields(HARDWARE, address)))?;
                if reply == b"OK" {
                    kind = HARDWARE;
                } else if !reply.is_empty() && !memory.region(address).is_some_and(|r| r.is_ram) {
                    // A stub may agree to write a breakpoint to flash, which then never stops.
                    return Err(no_comparator(address, self.inserted.len()));
                }
            }
            if kind == SOFTWARE {
                stub.hold(format!("Z{}", fields(kind, address)), PortError::NoMemory(address));
            }
            self.inserted.insert(address, kind);
        }
        Ok(())
    }
}

/// How many breakpoints fit into the code at that address, found by trying. None may be inserted.
pub fn capacity(address: u64, stub: &mut Stub, memory: &Description) -> PortResult<Option<usize>> {
    if memory.region(address).is_some_and(|region| region.is_ram) {
        return Ok(None);
    }
    let fields = |index| format!("{HARDWARE},{:x},2", address + 4 * index as u64);
    let (mut count, mut limit) = (0, None);
    while count < MANY {
        match stub.ask(format!("Z{}", fields(count)))?.as_slice() {
            b"OK" => count += 1,
            refusal => {
                limit = (!refusal.is_empty()).then_some(count);
                break;
            }
        }
    }
    for index in 0..count {
        stub.hold(format!("z{}", fields(index)), broken("cannot remove a breakpoint"));
    }
    Ok(limit)
}

fn no_comparator(address: u64, in_use: usize) -> PortError {
    let message = format!(
        "the GDB stub has no hardware breakpoint for {address:#x}, with {in_use} in use; bind \
         fewer places, such as one function that all outputs go through"
    );
    Error::Fatal(message).into()
}
