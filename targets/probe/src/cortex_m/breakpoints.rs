//! The comparators of the Flash Patch and Breakpoint unit, versions 1 and 2.

use mutrig_target::Error;

use super::bus::{Access, Bus};
use crate::core::Limits;

const FP_CTRL: Access = Access::words(0xE000_2000);
const FP_COMP0: u32 = 0xE000_2008;
const KEY: u32 = 1 << 1;
const ENABLE: u32 = 1;

/// Version 1 compares words in the code region, and has a bit for each half.
const CODE_REGION_END: u64 = 0x2000_0000;
const LOWER_HALF: u32 = 1 << 30;
const UPPER_HALF: u32 = 1 << 31;

pub struct Breakpoints {
    is_version_1: bool,
    /// What each comparator holds.
    comparators: Vec<u32>,
    armed: Vec<u32>,
}

impl Breakpoints {
    pub fn new(bus: &mut Bus) -> Result<Self, Error> {
        let control = bus.read_word(FP_CTRL)?;
        let count = (control >> 4 & 0xF) | (control >> 8 & 0x70);
        let comparators = vec![0; count as usize];
        Ok(Self { is_version_1: control >> 28 == 0, comparators, armed: Vec::new() })
    }

    pub fn limits(&self) -> Limits {
        let reach = self.is_version_1.then_some(CODE_REGION_END);
        Limits { breakpoints: self.comparators.len(), reach }
    }

    pub fn is_armed(&self, address: u32) -> bool {
        self.armed.contains(&address)
    }

    /// Takes effect with the next [`Breakpoints::program`].
    pub fn arm(&mut self, addresses: &[u64]) {
        self.armed = addresses.iter().map(|&address| address as u32).collect();
    }

    /// Some chips keep the unit through a reset, and others clear it.
    pub fn start_afresh(&mut self, bus: &mut Bus) {
        self.comparators.fill(0);
        if !self.comparators.is_empty() {
            bus.write(Access::words(FP_COMP0), self.comparators.clone());
        }
        bus.write(FP_CTRL, [KEY | ENABLE]);
    }

    /// Makes the core stop at exactly the armed addresses, changing as few comparators as it can.
    pub fn program(&mut self, bus: &mut Bus) {
        let wanted: Vec<_> = self.armed.iter().map(|&address| self.encode(address)).collect();
        let mut missing = wanted.clone();
        missing.retain(|value| !self.comparators.contains(value));
        // Those that hold a stale address come first, since they must be written anyway.
        let mut free: Vec<_> = (0..self.comparators.len())
            .filter(|&index| !wanted.contains(&self.comparators[index]))
            .collect();
        free.sort_by_key(|&index| self.comparators[index] == 0);
        for index in free {
            self.set(bus, index, missing.pop().unwrap_or(0));
        }
    }

    /// Lets the core pass an address, until the next [`Breakpoints::program`].
    pub fn lift(&mut self, bus: &mut Bus, address: u32) {
        let value = self.encode(address);
        if let Some(index) = self.comparators.iter().position(|&held| held == value) {
            self.set(bus, index, 0);
        }
    }

    fn set(&mut self, bus: &mut Bus, index: usize, value: u32) {
        if std::mem::replace(&mut self.comparators[index], value) != value {
            bus.write(Access::words(FP_COMP0 + 4 * index as u32), [value]);
        }
    }

    fn encode(&self, address: u32) -> u32 {
        match (self.is_version_1, address & 2) {
            (true, 0) => address & !3 | LOWER_HALF | ENABLE,
            (true, _) => address & !3 | UPPER_HALF | ENABLE,
            (false, _) => address | ENABLE,
        }
    }
}
