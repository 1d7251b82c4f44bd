//! Walks up the stack of a halted core.

use std::collections::HashMap;

use mutrig_target::Frame;

use crate::expression::little_endian;
use crate::firmware::{Firmware, Saved};
use crate::{Architecture, DebugPort, PortError, PortResult, Register};

const MAX_FRAMES: usize = 64;
/// How many words are searched for a way back from a shared library.
const MAX_SEARCH: u64 = 1024;
const MTVEC: Register = Register::Dwarf(4096 + 0x305);
pub const MEPC: Register = Register::Dwarf(4096 + 0x341);
pub const MCAUSE: Register = Register::Dwarf(4096 + 0x342);

/// One frame, which can move up to its caller's.
pub struct Cursor<'a> {
    port: &'a mut dyn DebugPort,
    firmware: &'a Firmware,
    /// Without the load bias.
    pub pc: u64,
    /// Whether an exception came between this frame and the one below.
    pub is_interrupted: bool,
    is_innermost: bool,
    /// The registers that differ from the core's.
    restored: HashMap<u16, Option<u64>>,
}

/// What the firmware's state does not show is absent, and no failure of the rig.
pub fn shown<T>(result: PortResult<T>) -> PortResult<Option<T>> {
    match result {
        Err(PortError::NoMemory(_) | PortError::NoRegister(_)) => Ok(None),
        other => other.map(Some),
    }
}

impl<'a> Cursor<'a> {
    pub fn new(port: &'a mut dyn DebugPort, firmware: &'a Firmware, pc: u64) -> Self {
        let restored = HashMap::new();
        Self { port, firmware, pc, is_interrupted: false, is_innermost: true, restored }
    }

    /// Innermost first, as far as they can be found.
    pub fn frames(mut self) -> PortResult<Vec<Frame>> {
        let mut frames = Vec::new();
        loop {
            frames.extend(self.firmware.frames_at(self.instruction()));
            let is_main = frames.last().is_some_and(|it| it.function.as_deref() == Some("main"));
            if is_main || frames.len() >= MAX_FRAMES || !self.climb()? {
                return Ok(frames);
            }
        }
    }

    /// Moves to the code that the nearest exception interrupted, if there is any.
    pub fn climb_to_interrupted(&mut self) -> PortResult<bool> {
        for _ in 0..MAX_FRAMES {
            if !self.climb()? || self.is_interrupted {
                break;
            }
        }
        Ok(self.is_interrupted)
    }

    /// Moves to the caller, if it can be found.
    pub fn climb(&mut self) -> PortResult<bool> {
        let before = (self.pc, shown(self.stack_pointer())?);
        Ok(shown(self.unwind())?.is_some_and(|found| found)
            && before != (self.pc, shown(self.stack_pointer())?))
    }

    pub fn stack_pointer(&mut self) -> PortResult<u64> {
        self.register(self.firmware.architecture().stack_pointer())
    }

    /// A return address follows its call, and may belong to the next line or function.
    fn instruction(&self) -> u64 {
        self.pc.wrapping_sub(u64::from(!self.is_innermost && !self.is_interrupted))
    }

    fn unwind(&mut self) -> PortResult<bool> {
        let (architecture, here) = (self.firmware.architecture(), self.instruction());
        let has_link = self.is_innermost || self.is_interrupted;
        let rules = self.firmware.call_frames.rules_at(here);
        let rules = rules.filter(|it| self.restored.get(&it.frame_address.0) != Some(&None));
        let return_address = match (rules, architecture.link_register()) {
            (Some(rules), _) => {
                let (base, offset) = rules.frame_address;
                let frame = self.register(base)?.wrapping_add_signed(offset);
                let mut restored = vec![(architecture.stack_pointer(), Some(frame))];
                for (register, saved) in rules.saved {
                    restored.push((
                        register,
                        match saved {
                            Saved::At(offset) => {
                                shown(self.word(frame.wrapping_add_signed(offset)))?
                            }
                            Saved::In(other) => shown(self.register(other))?,
                            Saved::Lost => None,
                        },
                    ));
                }
                self.restored.extend(restored);
                self.register(rules.return_register)?
            }
            (None, _) if architecture.is_host() => self.search_stack()?,
            (None, Some(link)) if has_link => self.register(link)?,
            (None, _) => return Ok(false),
        };
        self.is_innermost = false;
        let function = self.firmware.layout.function_at(here).map(|it| it.range.start);
        let interrupted = match architecture {
            Architecture::CortexM if return_address >= 0xffff_ff00 => {
                Some(self.unstack_exception(return_address)?)
            }
            Architecture::RiscV32 | Architecture::RiscV64
                if function.is_some() && shown(self.port.register(MTVEC))? == function =>
            {
                Some(self.port.register(MEPC)?)
            }
            _ => None,
        };
        let address = architecture.instruction_address(interrupted.unwrap_or(return_address));
        self.pc = address.wrapping_sub(self.port.load_bias());
        self.is_interrupted = interrupted.is_some();
        Ok(self.is_interrupted || self.firmware.layout.is_code(self.instruction()))
    }

    /// Takes back what a Cortex-M pushed for an exception, and gives the interrupted address.
    fn unstack_exception(&mut self, exc_return: u64) -> PortResult<u64> {
        let frame = match exc_return & 4 {
            0 => self.stack_pointer()?,
            _ => self.port.register(Register::ProcessStack)?,
        };
        let mut bytes = [0; 32];
        self.port.read(&mut [(frame, &mut bytes)])?;
        let words: Vec<_> = bytes.chunks(4).map(|word| little_endian(word) as u64).collect();
        let floats = if exc_return & 0x10 == 0 { 72 } else { 0 };
        let padding = (words[7] >> 9 & 1) * 4;
        self.restored.extend([0, 1, 2, 3, 12, 14].into_iter().zip(words.iter().copied().map(Some)));
        self.restored.insert(13, Some(frame + 32 + floats + padding));
        Ok(words[6])
    }

    /// Shared libraries are not read, so their frames are skipped up to a word that could return.
    fn search_stack(&mut self) -> PortResult<u64> {
        let (stack, bias) = (self.stack_pointer()?, self.port.load_bias());
        for address in (0..MAX_SEARCH).map(|index| stack.wrapping_add(8 * index)) {
            let word = self.word(address)?;
            if crate::location::follows_call(self.firmware, word.wrapping_sub(bias)) {
                let register = self.firmware.architecture().stack_pointer();
                self.restored = (0..32).map(|number| (number, None)).collect();
                self.restored.insert(register, Some(address.wrapping_add(8)));
                return Ok(word);
            }
        }
        Err(PortError::NoMemory(stack))
    }

    fn register(&mut self, number: u16) -> PortResult<u64> {
        match self.restored.get(&number) {
            Some(value) => value.ok_or(PortError::NoRegister(Register::Dwarf(number))),
            None => self.port.register(Register::Dwarf(number)),
        }
    }

    fn word(&mut self, address: u64) -> PortResult<u64> {
        let bytes = &mut [0; 8][..usize::from(self.firmware.architecture().pointer_bits() / 8)];
        self.port.read(&mut [(address, bytes)])?;
        Ok(little_endian(bytes) as u64)
    }
}
