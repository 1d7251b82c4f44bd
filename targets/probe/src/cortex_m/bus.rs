//! Transfers through a MEM-AP (ADIv5, chapter C2), in few round trips and with retries.
//!
//! A write is posted: that it failed shows only in a later transfer. So writes are held back until
//! the next read, whose success proves them all, and a retry repeats them together with the read.

use mutrig_target::Error;
use probe_rs::Session;
use probe_rs::architecture::arm::ap::{ApRegister, CSW, DRW, IDR, TAR};
use probe_rs::architecture::arm::dp::{Abort, DpAddress, DpRegister};
use probe_rs::architecture::arm::{ApV2Address, ArmError, FullyQualifiedApAddress};
use probe_rs_target::{ApAddress, CoreAccessOptions};

use crate::error::lost;

/// The address register is only sure to count within blocks of this size.
pub const BLOCK_BYTES: u32 = 1024;

const ATTEMPTS: usize = 5;
const CPUID: u32 = 0xE000_ED00;
const CSW_SIZE: u32 = 0b111;
const CSW_INCREMENT: u32 = 0b11 << 4;
const CSW_INCREMENT_SINGLE: u32 = 0b01 << 4;
/// Gives up a stalled transfer, and clears every sticky error.
const ABORT_ALL: u32 = 0b1_1111;

/// Where a run of values goes or comes from. It stays within one block.
#[derive(Clone, Copy)]
pub struct Access {
    pub address: u32,
    /// The bytes in each value: 1, 2 or 4.
    pub width: u32,
    /// Whether each value has an address of its own.
    pub advances: bool,
    /// Whether doing it twice is the same as doing it once.
    pub repeatable: bool,
}

impl Access {
    pub const fn words(address: u32) -> Self {
        Self { address, width: 4, advances: true, repeatable: true }
    }

    pub const fn once(self) -> Self {
        Self { repeatable: false, ..self }
    }
}

pub struct Bus {
    session: Session,
    port: FullyQualifiedApAddress,
    /// What the port's control and address registers hold, where that is known.
    control: Option<u32>,
    address: Option<u32>,
    held: Vec<(Access, Vec<u32>)>,
    /// Whether something that cannot be repeated may have happened in this attempt.
    committed: bool,
    /// Set by each failed attempt, which may have swallowed flags that a read clears.
    pub stumbled: bool,
}

impl Bus {
    pub fn new(session: Session, core: usize) -> Self {
        let CoreAccessOptions::Arm(options) = &session.target().cores[core].core_access_options
        else {
            unreachable!("probe-rs refuses the description of an Arm core with other options")
        };
        let dp = options.targetsel.map_or(DpAddress::Default, DpAddress::Multidrop);
        let port = match options.ap {
            ApAddress::V1(index) => FullyQualifiedApAddress::v1_with_dp(dp, index),
            ApAddress::V2(base) => FullyQualifiedApAddress::v2_with_dp(dp, ApV2Address::new(base)),
        };
        let held = Vec::new();
        Self {
            session,
            port,
            control: None,
            address: None,
            held,
            committed: false,
            stumbled: false,
        }
    }

    /// Hands the port to probe-rs's own calls. Writes that are still held are dropped.
    pub fn session(&mut self) -> &mut Session {
        self.held.clear();
        (self.control, self.address) = (None, None);
        &mut self.session
    }

    /// Whether many values cost one round trip. An ST-Link takes one for each.
    pub fn has_block_transfers(&mut self) -> bool {
        self.session.get_arm_interface().is_ok_and(|link| link.try_dap_probe().is_some())
    }

    /// Tries probe-rs's own read, which is slow to start but quick on every kind of probe.
    pub fn read_in_bulk(&mut self, address: u32, words: &mut [u32]) -> Result<bool, Error> {
        self.flush()?;
        let port = self.port.clone();
        let link = self.session().get_arm_interface();
        let read =
            link.and_then(|link| link.memory_interface(&port)?.read_32(address.into(), words));
        Ok(read.inspect_err(|_| self.recover()).is_ok())
    }

    pub fn write(&mut self, access: Access, values: impl Into<Vec<u32>>) {
        self.held.push((access, values.into()));
    }

    pub fn read(&mut self, access: Access, values: &mut [u32]) -> Result<(), Error> {
        let held = std::mem::take(&mut self.held);
        self.committed = false;
        let mut attempts = 1;
        while let Err(error) = self.attempt(&held, access, values) {
            self.recover();
            if self.committed || attempts == ATTEMPTS {
                return Err(lost(error));
            }
            attempts += 1;
        }
        Ok(())
    }

    pub fn read_word(&mut self, access: Access) -> Result<u32, Error> {
        let mut word = [0];
        self.read(access, &mut word).map(|()| word[0])
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        if self.held.is_empty() { Ok(()) } else { self.check() }
    }

    /// Reads a register that is always there.
    pub fn check(&mut self) -> Result<(), Error> {
        self.read_word(Access::words(CPUID)).map(drop)
    }

    fn attempt(
        &mut self,
        writes: &[(Access, Vec<u32>)],
        read: Access,
        values: &mut [u32],
    ) -> Result<(), ArmError> {
        for (access, values) in writes {
            self.aim(*access, values.len())?;
            let link = self.session.get_arm_interface()?;
            match values[..] {
                // A CMSIS-DAP probe can send single writes along with the next read.
                [value] => link.write_raw_ap_register(&self.port, DRW::ADDRESS, value)?,
                _ => link.write_raw_ap_register_repeated(&self.port, DRW::ADDRESS, values)?,
            }
        }
        self.aim(read, values.len())?;
        let link = self.session.get_arm_interface()?;
        match values {
            [value] => *value = link.read_raw_ap_register(&self.port, DRW::ADDRESS)?,
            _ => link.read_raw_ap_register_repeated(&self.port, DRW::ADDRESS, values)?,
        }
        Ok(())
    }

    /// Sets up the port for `count` values, writing only the registers that must change.
    fn aim(&mut self, access: Access, count: usize) -> Result<(), ArmError> {
        let link = self.session.get_arm_interface()?;
        let old = match self.control {
            Some(control) => control,
            None => {
                // A visit to another bank makes probe-rs write SELECT, which may have been lost.
                link.read_raw_ap_register(&self.port, IDR::ADDRESS)?;
                link.read_raw_ap_register(&self.port, CSW::ADDRESS)?
            }
        };
        let size = access.width.ilog2();
        // One value suits either mode. Not advancing is what run control is about to need.
        let advances = match count {
            1 => old & CSW_SIZE == size && old & CSW_INCREMENT != 0,
            _ => access.advances,
        };
        let increment = if advances { CSW_INCREMENT_SINGLE } else { 0 };
        let control = old & !(CSW_SIZE | CSW_INCREMENT) | size | increment;
        if control != old {
            link.write_raw_ap_register(&self.port, CSW::ADDRESS, control)?;
        }
        if self.address != Some(access.address) {
            link.write_raw_ap_register(&self.port, TAR::ADDRESS, access.address)?;
        }
        let end = access.address.wrapping_add(access.width * count as u32);
        self.control = Some(control);
        self.address = match advances {
            true => Some(end).filter(|end| !end.is_multiple_of(BLOCK_BYTES)),
            false => Some(access.address),
        };
        self.committed |= !access.repeatable;
        Ok(())
    }

    fn recover(&mut self) {
        (self.control, self.address, self.stumbled) = (None, None, true);
        // Should this fail too, so does the next attempt.
        if let Ok(link) = self.session.get_arm_interface() {
            link.write_raw_dp_register(self.port.dp(), Abort::ADDRESS, ABORT_ALL).ok();
        }
    }
}
