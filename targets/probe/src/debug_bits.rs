//! Vendor registers that stop watchdogs and timers while the core is halted, and keep debug clocks
//! running in sleep.
//!
//! probe-rs's own sequences freeze nothing. Watchdogs of nRF and RP2040 chips pause by default.

use mutrig_debug::PortResult;
use mutrig_input::{Item, Result};

use crate::core::Core;

/// Bits to set in a 32-bit register after each reset.
#[derive(Clone, Copy)]
pub struct DebugBits {
    address: u32,
    bits: u32,
}

struct Family {
    /// The starts of its chips' names.
    names: &'static [&'static str],
    /// Watchdogs, and the low-power modes that probe-rs leaves out.
    always: &'static [(u32, u32)],
    timers: &'static [(u32, u32)],
}

const SLEEP: u32 = 0b001;
const STOP_AND_STANDBY: u32 = 0b110;
const WWDG_AND_IWDG: u32 = 0b11 << 11;

/// The DBGMCU of a Cortex-M0 part is a peripheral, whose clock must come first.
const M0_FREEZE: (u32, u32) = (0x4001_5808, WWDG_AND_IWDG);
const M0_LOW_POWER: (u32, u32) = (0x4001_5804, STOP_AND_STANDBY);
const G0_TIMERS: &[(u32, u32)] = &[(0x4001_5808, 0xC000_0433), (0x4001_580C, 0x7_8800)];
const FREEZE: &[(u32, u32)] = &[(0xE004_2008, WWDG_AND_IWDG)];

const STM32: &[Family] = &[
    Family {
        names: &["F0"],
        always: &[(0x4002_1018, 1 << 22), M0_FREEZE],
        timers: &[(0x4001_5808, 0x533), (0x4001_580C, 0x7_0800)],
    },
    Family {
        names: &["L0"],
        always: &[(0x4002_1034, 1 << 22), M0_FREEZE, (0x4001_5804, SLEEP)],
        timers: &[(0x4001_5808, 0x8000_0411), (0x4001_580C, 0x44)],
    },
    Family {
        names: &["C0", "G0"],
        always: &[(0x4002_103C, 1 << 27), M0_FREEZE, M0_LOW_POWER],
        timers: G0_TIMERS,
    },
    Family { names: &["U0"], always: &[M0_FREEZE, M0_LOW_POWER], timers: G0_TIMERS },
    Family {
        names: &["F1"],
        always: &[(0xE004_2004, 0b11 << 8)],
        timers: &[(0xE004_2004, 0xFDE_3C00)],
    },
    Family {
        names: &["F2", "F4", "F7"],
        always: FREEZE,
        timers: &[(0xE004_2008, 0x7FF), (0xE004_200C, 0x7_0003)],
    },
    Family {
        names: &["F3", "L1"],
        always: FREEZE,
        timers: &[(0xE004_2008, 0x7FF), (0xE004_200C, 0x3F)],
    },
    Family {
        names: &["G4", "L4"],
        always: FREEZE,
        timers: &[(0xE004_2008, 0x8000_043F), (0xE004_200C, 0x20), (0xE004_2010, 0x17_2800)],
    },
    Family {
        names: &["L5", "U3", "U5", "WBA5", "WBA6"],
        always: &[(0xE004_4008, WWDG_AND_IWDG)],
        timers: &[(0xE004_4008, 0x3F), (0xE004_4010, 0x7_2800)],
    },
    Family {
        names: &["WB1", "WB3", "WB5", "WL5", "WLE"],
        always: &[(0xE004_203C, WWDG_AND_IWDG)],
        timers: &[(0xE004_203C, 0x8000_0401), (0xE004_2044, 0x60), (0xE004_204C, 0x6_0800)],
    },
    Family {
        names: &["H72", "H73", "H74", "H75"],
        always: &[(0x5C00_1034, 1 << 6), (0x5C00_1054, 1 << 18)],
        timers: &[(0x5C00_103C, 0x3FF), (0x5C00_104C, 0x7_0003), (0x5C00_1054, 0x1_1E00)],
    },
];

pub fn of_chip(name: &str, freeze_timers: bool) -> Vec<DebugBits> {
    let part = name.strip_prefix("STM32").unwrap_or_default();
    let families = STM32.iter().filter(|it| it.names.iter().any(|name| part.starts_with(name)));
    let all = families.flat_map(|it| [it.always, if freeze_timers { it.timers } else { &[] }]);
    all.flatten().map(|&(address, bits)| DebugBits { address, bits }).collect()
}

impl DebugBits {
    pub fn parse(item: Item) -> Result<Self> {
        let mut table = item.table()?;
        let address = table.require("address")?;
        let unaligned = address.expected("a multiple of 4");
        let bits = Self { address: address.integer()?, bits: table.require("bits")?.integer()? };
        table.finish()?;
        if bits.address.is_multiple_of(4) { Ok(bits) } else { Err(unaligned) }
    }

    pub fn apply(self, core: &mut dyn Core) -> PortResult<()> {
        let mut word = [0; 4];
        core.read(&mut [(self.address.into(), &mut word)])?;
        core.write(self.address.into(), &(u32::from_le_bytes(word) | self.bits).to_le_bytes())
    }
}
