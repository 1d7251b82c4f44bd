//! The breakpoint unit of an ARMv6-M core.

use std::ops::Range;

pub const REGISTERS: Range<u32> = 0xE000_2000..0xE000_3000;

const BP_CTRL: u32 = 0xE000_2000;
const BP_COMP0: u32 = 0xE000_2008;
const BP_COMP3: u32 = 0xE000_2014;
const COUNT: usize = 4;
const ENABLE: u32 = 1;
const KEY: u32 = 1 << 1;
const WORD_ADDRESS: u32 = 0x1FFF_FFFC;
/// The bit that chooses each half of the word, and that half's offset.
const HALVES: [(u32, u32); 2] = [(1 << 30, 0), (1 << 31, 2)];

#[derive(Default)]
pub struct Comparators {
    is_enabled: bool,
    breakpoints: [u32; COUNT],
}

impl Comparators {
    pub fn access(&mut self, address: u32, write: Option<u32>) -> u32 {
        match address {
            BP_CTRL => {
                if let Some(value) = write.filter(|value| value & KEY != 0) {
                    self.is_enabled = value & ENABLE != 0;
                }
                (COUNT as u32) << 4 | u32::from(self.is_enabled)
            }
            BP_COMP0..=BP_COMP3 => {
                update(&mut self.breakpoints[(address - BP_COMP0) as usize / 4], write)
            }
            _ => 0,
        }
    }

    pub fn breakpoints(&self) -> Vec<u32> {
        let enabled = self.breakpoints.iter().filter(|&it| self.is_enabled && it & ENABLE != 0);
        let halves = |&value: &u32| {
            let chosen = HALVES.iter().filter(move |(bit, _)| value & bit != 0);
            chosen.map(move |(_, offset)| value & WORD_ADDRESS | offset)
        };
        enabled.flat_map(halves).collect()
    }
}

/// Reads or writes a register that only holds its value.
pub fn update(register: &mut u32, write: Option<u32>) -> u32 {
    *register = write.unwrap_or(*register);
    *register
}
