//! Attaches to the board, and again after the link has failed.

use std::time::Duration;

use mutrig_debug::{Adapter, DebugPort, Image, PortError, PortResult, Register, Stop};
use mutrig_input::{Diagnostic, Table};
use mutrig_target::{Error, Finding, Health};
use probe_rs::architecture::arm::ArmError;
use probe_rs::probe::{DebugProbeError, DebugProbeInfo, Probe};
use probe_rs::{Permissions, Session};

use crate::core::Core;
use crate::cortex_m::CortexM;
use crate::error::{describe, lost};
use crate::flash::Contents;
use crate::settings::Settings;
use crate::stock::Stock;
use crate::{glasgow, host};

/// The waits before each new attempt. Together they outlast a USB probe's return to the bus.
const PAUSES_MS: [u64; 9] = [0, 0, 0, 10, 50, 200, 500, 1000, 2000];

pub struct ProbeAdapter(Settings);

impl ProbeAdapter {
    /// Reads a `[target]` table from which `kind` and `elf` are taken.
    pub fn parse(table: Table) -> Result<Self, Diagnostic> {
        Settings::parse(table).map(Self)
    }

    fn contents(&self, image: &Image) -> Result<Contents, Diagnostic> {
        self.0.check_architecture(image)?;
        Contents::new(image, &self.0)
    }

    fn probe(&self) -> Result<DebugProbeInfo, Diagnostic> {
        host::find(self.0.probe.as_ref(), &self.0.at)
    }
}

impl Adapter for ProbeAdapter {
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>, Error> {
        let mut connection = Connection {
            contents: self.contents(image)?,
            probe: self.probe()?,
            settings: self.0.clone(),
            armed: Vec::new(),
            breakpoint_limit: None,
            catches_faults: false,
            core: None,
        };
        connection.restart()?;
        Ok(Box::new(connection))
    }

    fn examine(&self, image: &Image) -> Vec<Finding> {
        let chip = self.contents(image).map(|_| format!("the firmware fits {}", self.0.chip.name));
        let probe = self.probe().map(|probe| host::name(&probe));
        let finding = |(subject, result): (_, Result<_, Diagnostic>)| match result {
            Ok(detail) => Health::Good.of(subject, detail),
            Err(error) => Health::Problem.of(subject, error.to_string()),
        };
        [("chip", chip), ("probe", probe)].map(finding).into()
    }
}

struct Connection {
    settings: Settings,
    /// Chosen once, so that a probe that goes away is never replaced by another.
    probe: DebugProbeInfo,
    contents: Contents,
    armed: Vec<u64>,
    breakpoint_limit: Option<usize>,
    catches_faults: bool,
    core: Option<Box<dyn Core>>,
}

impl Connection {
    fn restart(&mut self) -> Result<(), Error> {
        let mut pauses = PAUSES_MS.into_iter().map(Duration::from_millis);
        loop {
            let cause = match self.try_restart() {
                Ok(()) => return Ok(()),
                Err(PortError::Rig(Error::Transient(cause))) => cause,
                Err(PortError::Rig(error)) => return Err(error),
                Err(error) => {
                    let error = self.settings.at.error(format!("cannot set up the chip: {error}"));
                    return Err(error.help("check `chip` and `debug_bits`").into());
                }
            };
            let Some(pause) = pauses.next() else {
                return Err(Error::Fatal(format!(
                    "cannot reach the board through {}: {cause}; check its power and wiring and \
                     that no other debugger has the probe, then try a lower `speed` or \
                     `connect_under_reset = true`",
                    host::name(&self.probe)
                )));
            };
            std::thread::sleep(pause);
        }
    }

    fn try_restart(&mut self) -> PortResult<()> {
        let mut core = self.core.take().map_or_else(|| self.attach(), Ok)?;
        core.reset()?;
        self.settings.debug_bits.iter().try_for_each(|bits| bits.apply(&mut *core))?;
        core.arm(&self.armed)?;
        self.breakpoint_limit = core.breakpoint_limit();
        self.catches_faults = core.catches_faults();
        self.core = Some(core);
        Ok(())
    }

    fn attach(&self) -> PortResult<Box<dyn Core>> {
        let (session, settings) = (self.session()?, &self.settings);
        let mut core: Box<dyn Core> = if settings.fast && settings.core_type().is_cortex_m() {
            Box::new(CortexM::new(session, settings.core)?)
        } else {
            Box::new(Stock::new(session, settings.core)?)
        };
        self.contents.install(&mut *core, settings)?;
        Ok(core)
    }

    fn session(&self) -> Result<Session, Error> {
        let probe = self.open().map_err(|error| match error {
            DebugProbeError::UnsupportedProtocol(_) | DebugProbeError::UnsupportedSpeed(_) => {
                self.settings.at.error(describe(&error)).help("check `protocol` and `speed`").into()
            }
            _ => lost(error),
        })?;
        let Settings { chip, at, allow_erase_all, connect_under_reset, .. } = &self.settings;
        let permissions = match allow_erase_all {
            true => Permissions::new().allow_erase_all(),
            false => Permissions::new(),
        };
        let session = match connect_under_reset {
            true => probe.attach_under_reset(chip.clone(), permissions),
            false => probe.attach(chip.clone(), permissions),
        };
        session.map_err(|error| match error {
            probe_rs::Error::Arm(ArmError::MissingPermissions(_))
            | probe_rs::Error::MissingPermissions(_) => at
                .error("the chip is locked, and unlocking it erases all that it holds")
                .help("if that is meant, set `allow_erase_all = true`")
                .into(),
            _ => lost(error),
        })
    }

    fn open(&self) -> Result<Probe, DebugProbeError> {
        let mut probe = match glasgow::is_glasgow(&self.probe) {
            true => glasgow::open(&self.probe)?,
            false => self.probe.open()?,
        };
        if let Some(protocol) = self.settings.protocol {
            probe.select_protocol(protocol)?;
        }
        if let Some(khz) = self.settings.speed_khz {
            probe.set_speed(khz)?;
        }
        Ok(probe)
    }

    fn core(&mut self) -> Result<&mut Box<dyn Core>, Error> {
        self.core.as_mut().ok_or_else(|| Error::Transient("the board is not connected".into()))
    }
}

impl DebugPort for Connection {
    fn may_be_physical(&self) -> bool {
        true
    }

    fn breakpoint_limit(&self) -> Option<usize> {
        self.breakpoint_limit
    }

    fn catches_faults(&self) -> bool {
        self.catches_faults
    }

    fn reset(&mut self) -> PortResult<()> {
        Ok(self.restart()?)
    }

    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        self.core()?.read(reads)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()> {
        self.core()?.write(address, bytes)
    }

    fn register(&mut self, register: Register) -> PortResult<u64> {
        self.core()?.register(register)
    }

    fn set_register(&mut self, register: Register, value: u64) -> PortResult<()> {
        self.core()?.set_register(register, value)
    }

    fn arm(&mut self, addresses: &[u64]) -> PortResult<()> {
        if let Some(limit) = self.breakpoint_limit.filter(|&limit| addresses.len() > limit) {
            let message =
                format!("{} breakpoints are needed, but the chip has {limit}", addresses.len());
            return Err(Error::from(self.settings.at.error(message)).into());
        }
        let at = self.settings.at.clone();
        self.core()?.arm(addresses).map_err(|error| match error {
            PortError::NoMemory(address) => Error::from(
                at.error(format!("the chip's breakpoint unit cannot stop at {address:#x}"))
                    .help("it reaches only code below 0x20000000, so bind a place in flash"),
            )
            .into(),
            error => error,
        })?;
        self.armed = addresses.into();
        Ok(())
    }

    fn resume(&mut self, timeout: Duration) -> PortResult<Stop> {
        self.core()?.resume(timeout)
    }

    fn step(&mut self) -> PortResult<Stop> {
        self.core()?.step()
    }
}

impl Drop for Connection {
    /// A session's end lets the core run, which it must not do from the middle of a failed test.
    fn drop(&mut self) {
        if let Some(core) = &mut self.core {
            core.reset().ok();
        }
    }
}
