//! What lies at which address.

use std::fmt;

const MIB: u32 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryMap {
    /// It starts with the vector table.
    pub flash: Region,
    pub ram: Region,
    /// Memory hides the UART, the UART hides constants, and an earlier region hides a later one.
    pub regions: Vec<(Region, Contents)>,
    pub uart: UartWiring,
}

/// Both numbers are multiples of four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub start: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Ram,
    Rom,
    /// Each word reads as this value, and writes are ignored.
    Constant(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UartWiring {
    pub start: u32,
    pub receive_irq: u8,
    pub transmit_irq: u8,
}

impl Default for MemoryMap {
    /// The sizes and the first UART of QEMU's `mps2-an385`.
    fn default() -> Self {
        Self {
            flash: Region { start: 0, size: 4 * MIB },
            ram: Region { start: 0x2000_0000, size: 4 * MIB },
            regions: Vec::new(),
            uart: UartWiring { start: 0x4000_4000, receive_irq: 0, transmit_irq: 1 },
        }
    }
}

impl MemoryMap {
    /// The regions that the core can write to and read back.
    pub fn rams(&self) -> impl Iterator<Item = Region> {
        let further = self.regions.iter().filter(|(_, contents)| *contents == Contents::Ram);
        [self.ram].into_iter().chain(further.map(|&(region, _)| region))
    }
}

impl Region {
    /// The private peripheral bus, which holds the system control space.
    pub(crate) const SYSTEM: Self = Self { start: 0xE000_0000, size: MIB };

    pub fn contains(self, address: u32) -> bool {
        address.wrapping_sub(self.start) < self.size
    }
}

impl UartWiring {
    pub(crate) fn region(self) -> Region {
        Region { start: self.start, size: 0x1000 }
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:#010x} to {:#010x}",
            self.start,
            self.start.wrapping_add(self.size).wrapping_sub(1)
        )
    }
}
