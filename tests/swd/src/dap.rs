//! The debug port and its access ports, as in ADIv5.

use crate::chip::Chip;

const DPIDR_OR_ABORT: u8 = 0x0;
const CTRL_STAT: u8 = 0x4;
const SELECT: u8 = 0x8;
const RDBUFF: u8 = 0xC;

const SW_DP_V1: u32 = 0x0BB1_1477;
const STKERRCLR: u32 = 1 << 2;
const STICKYERR: u32 = 1 << 5;
/// Each is acknowledged in the next bit.
const POWER_REQUESTS: u32 = 1 << 30 | 1 << 28;

const MEMORY_PORT: u8 = 0;
const CSW: u8 = 0x00;
const TAR: u8 = 0x04;
const DRW: u8 = 0x0C;
const BD0: u8 = 0x10;
const BD3: u8 = 0x1C;
const IDR: u8 = 0xFC;

const AHB_AP: u32 = 0x0477_0021;
const DEVICE_ENABLED: u32 = 1 << 6;
const INCREMENT: u32 = 1 << 4;
const SIZE: u32 = 0b11;
/// The address counts only in these bits.
const COUNTING_BITS: u32 = 0x3FF;

/// Nordic's CTRL-AP, which unlocks a chip by erasing it.
const CONTROL_PORT: u8 = 1;
const ERASEALL: u8 = 0x04;
const APPROTECTSTATUS: u8 = 0x0C;

#[derive(Clone, Copy)]
pub struct Request {
    pub is_ap: bool,
    pub address: u8,
    pub write: Option<u32>,
}

pub struct Dap {
    pub chip: Chip,
    control: u32,
    select: u32,
    has_error: bool,
    /// The result of the last read of an access port, which the next read delivers.
    posted: u32,
    csw: u32,
    tar: u32,
}

impl Dap {
    pub fn new(chip: Chip) -> Self {
        Self { chip, control: 0, select: 0, has_error: false, posted: 0, csw: 0, tar: 0 }
    }

    /// Gives nothing for FAULT. A transfer that fails is still answered with OK, and sets the
    /// sticky error that makes later ones fault.
    pub fn transfer(&mut self, request: Request, fails: bool) -> Option<u32> {
        let Request { is_ap, address, write } = request;
        let is_always_allowed =
            !is_ap && (address == DPIDR_OR_ABORT || address == CTRL_STAT && write.is_none());
        if self.has_error && !is_always_allowed {
            return None;
        }
        let answer = match is_ap {
            _ if fails && write.is_some() => 0,
            true => {
                let earlier = self.posted;
                let result = self.access_port(self.select as u8 & 0xF0 | address, write);
                self.has_error = result.is_none();
                self.posted = result.unwrap_or(0);
                earlier
            }
            false => self.debug_port(address, write),
        };
        self.has_error |= fails;
        Some(answer)
    }

    fn debug_port(&mut self, address: u8, write: Option<u32>) -> u32 {
        match (address, write) {
            (DPIDR_OR_ABORT, None) => return SW_DP_V1,
            (CTRL_STAT, None) => {
                let error = if self.has_error { STICKYERR } else { 0 };
                return self.control | (self.control & POWER_REQUESTS) << 1 | error;
            }
            (RDBUFF, None) => return self.posted,
            (DPIDR_OR_ABORT, Some(value)) => self.has_error &= value & STKERRCLR == 0,
            (CTRL_STAT, Some(value)) => self.control = value & !(POWER_REQUESTS << 1 | STICKYERR),
            (SELECT, Some(value)) => self.select = value,
            _ => {}
        }
        0
    }

    fn access_port(&mut self, address: u8, write: Option<u32>) -> Option<u32> {
        match ((self.select >> 24) as u8, address, write) {
            (MEMORY_PORT, IDR, None) => return Some(AHB_AP),
            (MEMORY_PORT, CSW, None) => return Some(self.csw | DEVICE_ENABLED),
            (MEMORY_PORT, TAR, None) => return Some(self.tar),
            (MEMORY_PORT, CSW, Some(value)) => self.csw = value,
            (MEMORY_PORT, TAR, Some(value)) => self.tar = value,
            (MEMORY_PORT, DRW, _) => {
                let (address, size) = (self.tar, 1 << (self.csw & SIZE));
                if self.csw & INCREMENT != 0 {
                    self.tar =
                        address & !COUNTING_BITS | address.wrapping_add(size) & COUNTING_BITS;
                }
                return self.chip.access(address, size, write);
            }
            (MEMORY_PORT, BD0..=BD3, _) => {
                return self.chip.access(self.tar & !0xF | u32::from(address - BD0), 4, write);
            }
            (CONTROL_PORT, APPROTECTSTATUS, None) => return Some((!self.chip.is_locked).into()),
            (CONTROL_PORT, ERASEALL, Some(1)) => self.chip.erase_all(),
            _ => {}
        }
        Some(0)
    }
}
