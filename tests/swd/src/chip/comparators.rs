//! The breakpoint and watchpoint units, of an ARMv6-M or an ARMv8-M core.

use std::ops::Range;

pub const REGISTERS: Range<u32> = 0xE000_1000..0xE000_3000;

const DWT_CTRL: u32 = 0xE000_1000;
const DWT_COMP0: u32 = 0xE000_1020;
const DWT_FUNCTION1: u32 = 0xE000_1038;
const WATCHPOINTS: usize = 2;
const MAX_MASK: u32 = 15;
const HALT_ON_WRITE: u32 = 0b0110;
const HALT_ON_WRITE_V8: u32 = 0b01_0101;
const SIZE_SHIFT_V8: u32 = 10;

const BP_CTRL: u32 = 0xE000_2000;
const BP_COMP0: u32 = 0xE000_2008;
const BP_COMP3: u32 = 0xE000_2014;
const BREAKPOINTS: usize = 4;
const ENABLE: u32 = 1;
const KEY: u32 = 1 << 1;
const WORD_ADDRESS: u32 = 0x1FFF_FFFC;
/// The bit that chooses each half of the word, and that half's offset.
const HALVES: [(u32, u32); 2] = [(1 << 30, 0), (1 << 31, 2)];

#[derive(Default)]
pub struct Comparators {
    is_v8: bool,
    is_enabled: bool,
    breakpoints: [u32; BREAKPOINTS],
    /// The address, the mask, the function and a reserved word of each.
    watchpoints: [[u32; 4]; WATCHPOINTS],
}

impl Comparators {
    pub fn new(is_v8: bool) -> Self {
        Self { is_v8, ..Self::default() }
    }

    pub fn access(&mut self, address: u32, write: Option<u32>) -> u32 {
        let index = |first: u32| (address - first) as usize / 4;
        match address {
            DWT_CTRL => (WATCHPOINTS as u32) << 28,
            DWT_COMP0..=DWT_FUNCTION1 => {
                let limit = if index(DWT_COMP0) % 4 == 1 { MAX_MASK } else { u32::MAX };
                let register = &mut self.watchpoints.as_flattened_mut()[index(DWT_COMP0)];
                update(register, write.map(|value| value.min(limit)))
            }
            BP_CTRL => {
                if let Some(value) = write.filter(|value| value & KEY != 0) {
                    self.is_enabled = value & ENABLE != 0;
                }
                u32::from(self.is_v8) << 28 | (BREAKPOINTS as u32) << 4 | u32::from(self.is_enabled)
            }
            BP_COMP0..=BP_COMP3 => update(&mut self.breakpoints[index(BP_COMP0)], write),
            _ => 0,
        }
    }

    pub fn breakpoints(&self) -> Vec<u32> {
        let enabled = self.breakpoints.iter().filter(|&it| self.is_enabled && it & ENABLE != 0);
        if self.is_v8 {
            return enabled.map(|value| value & !ENABLE).collect();
        }
        let halves = |&value: &u32| {
            let chosen = HALVES.iter().filter(move |(bit, _)| value & bit != 0);
            chosen.map(move |(_, offset)| value & WORD_ADDRESS | offset)
        };
        enabled.flat_map(halves).collect()
    }

    pub fn watched(&self) -> Vec<Range<u64>> {
        let range = |&[address, mask, function, _]: &[u32; 4]| {
            let bits = match self.is_v8 {
                false => (function == HALT_ON_WRITE).then_some(mask),
                true => {
                    (function & 0x3F == HALT_ON_WRITE_V8).then_some(function >> SIZE_SHIFT_V8 & 3)
                }
            }?;
            let start = u64::from(address >> bits << bits);
            Some(start..start + (1 << bits))
        };
        self.watchpoints.iter().filter_map(range).collect()
    }
}

/// Reads or writes a register that only holds its value.
pub fn update(register: &mut u32, write: Option<u32>) -> u32 {
    *register = write.unwrap_or(*register);
    *register
}
