//! Vendor registers that stop watchdogs while the core is halted, and keep debug clocks in sleep.
//!
//! probe-rs's own sequences freeze no watchdog. Those of nRF and RP2040 chips pause by default.

use mutrig_debug::PortResult;
use mutrig_input::{Item, Result};

use crate::core::Core;

/// Bits to set in a 32-bit register after each reset.
#[derive(Clone, Copy)]
pub struct DebugBits {
    address: u32,
    bits: u32,
}

const fn set(address: u32, bits: u32) -> DebugBits {
    DebugBits { address, bits }
}

const SLEEP: u32 = 0b001;
const STOP_AND_STANDBY: u32 = 0b110;
const WWDG_AND_IWDG: u32 = 0b11 << 11;

/// The DBGMCU of a Cortex-M0 part is a peripheral, whose clock must come first.
const M0_FREEZE: DebugBits = set(0x4001_5808, WWDG_AND_IWDG);
const M0_LOW_POWER: DebugBits = set(0x4001_5804, STOP_AND_STANDBY);

/// By the start of the chip's name; the first match counts. Low-power modes are here only where
/// probe-rs leaves them out.
const STM32: &[(&[&str], &[DebugBits])] = &[
    (&["F0"], &[set(0x4002_1018, 1 << 22), M0_FREEZE]),
    (&["L0"], &[set(0x4002_1034, 1 << 22), M0_FREEZE, set(0x4001_5804, SLEEP)]),
    (&["C0", "G0"], &[set(0x4002_103C, 1 << 27), M0_FREEZE, M0_LOW_POWER]),
    (&["U0"], &[M0_FREEZE, M0_LOW_POWER]),
    (&["F1"], &[set(0xE004_2004, 0b11 << 8)]),
    (&["F2", "F3", "F4", "F7", "G4", "L1", "L4"], &[set(0xE004_2008, WWDG_AND_IWDG)]),
    (&["L5", "U3", "U5", "WBA5", "WBA6"], &[set(0xE004_4008, WWDG_AND_IWDG)]),
    (&["WB1", "WB3", "WB5", "WL5", "WLE"], &[set(0xE004_203C, WWDG_AND_IWDG)]),
    (&["H72", "H73", "H74", "H75"], &[set(0x5C00_1034, 1 << 6), set(0x5C00_1054, 1 << 18)]),
];

pub fn of_chip(name: &str) -> Vec<DebugBits> {
    let Some(part) = name.strip_prefix("STM32") else { return Vec::new() };
    let found = STM32.iter().find(|(series, _)| series.iter().any(|it| part.starts_with(it)));
    found.map_or(Vec::new(), |(_, bits)| bits.to_vec())
}

impl DebugBits {
    pub fn parse(item: Item) -> Result<Self> {
        let mut table = item.table()?;
        let address = table.require("address")?;
        let unaligned = address.expected("a multiple of 4");
        let bits = set(address.integer()?, table.require("bits")?.integer()?);
        table.finish()?;
        if bits.address.is_multiple_of(4) { Ok(bits) } else { Err(unaligned) }
    }

    pub fn apply(self, core: &mut dyn Core) -> PortResult<()> {
        let mut word = [0; 4];
        core.read(&mut [(self.address.into(), &mut word)])?;
        core.write(self.address.into(), &(u32::from_le_bytes(word) | self.bits).to_le_bytes())
    }
}
