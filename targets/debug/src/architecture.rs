//! What differs between processors, apart from their instructions.

use crate::Architecture;

impl Architecture {
    pub(crate) fn pointer_bits(self) -> u8 {
        match self {
            Self::CortexM | Self::RiscV32 => 32,
            Self::RiscV64 | Self::X86_64 | Self::Aarch64 => 64,
        }
    }

    /// Whether its programs run under an operating system.
    pub(crate) fn is_host(self) -> bool {
        matches!(self, Self::X86_64 | Self::Aarch64)
    }

    /// By its DWARF number.
    pub(crate) fn stack_pointer(self) -> u16 {
        match self {
            Self::CortexM => 13,
            Self::RiscV32 | Self::RiscV64 => 2,
            Self::X86_64 => 7,
            Self::Aarch64 => 31,
        }
    }

    /// The register in which a call leaves its return address, by its DWARF number.
    pub(crate) fn link_register(self) -> Option<u16> {
        match self {
            Self::CortexM => Some(14),
            Self::RiscV32 | Self::RiscV64 => Some(1),
            Self::X86_64 => None,
            Self::Aarch64 => Some(30),
        }
    }

    /// A pointer to Thumb code has its lowest bit set.
    pub(crate) fn function_pointer(self, address: u64) -> u64 {
        address | u64::from(self == Self::CortexM)
    }

    pub(crate) fn instruction_address(self, pointer: u64) -> u64 {
        pointer & !u64::from(self == Self::CortexM)
    }
}
