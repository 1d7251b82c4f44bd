//! The debug port: it keeps the board set up through resets and failures of the link.

use std::time::Duration;

use mutrig_debug::{DebugPort, PortError, PortResult, Register, Stop};
use mutrig_target::Error;
use probe_rs::probe::DebugProbeInfo;

use crate::attach::attach;
use crate::core::{Core, Limits};
use crate::cortex_m::CortexM;
use crate::flash::Contents;
use crate::host;
use crate::settings::Settings;
use crate::stock::Stock;

/// The waits before each new attempt. Together they outlast a USB probe's return to the bus.
const PAUSES_MS: [u64; 9] = [0, 0, 0, 10, 50, 200, 500, 1000, 2000];

pub struct Port {
    settings: Settings,
    contents: Contents,
    /// Chosen once, so that a probe that goes away is never replaced by another.
    probe: DebugProbeInfo,
    core: Option<Box<dyn Core>>,
    limits: Limits,
    armed: Vec<u64>,
    /// The breakpoint that the core stands at, once it has been reported.
    reported: Option<u64>,
}

impl Port {
    pub fn connect(
        settings: Settings,
        contents: Contents,
        probe: DebugProbeInfo,
    ) -> Result<Self, Error> {
        let (limits, armed) = Default::default();
        let mut port =
            Self { settings, contents, probe, core: None, limits, armed, reported: None };
        port.restart().map(|()| port)
    }

    fn restart(&mut self) -> Result<(), Error> {
        let mut pauses = PAUSES_MS.into_iter().map(Duration::from_millis);
        loop {
            let cause = match self.try_restart().inspect_err(|_| self.core = None) {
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
        if self.core.is_none() {
            self.core = Some(self.attach()?);
        }
        self.core()?.reset()?;
        self.set_up()
    }

    /// The board may be another one since the last session, so its image is checked each time.
    fn attach(&mut self) -> PortResult<Box<dyn Core>> {
        let (session, settings) = (attach(&self.probe, &self.settings)?, &self.settings);
        let mut core: Box<dyn Core> = if settings.fast && settings.core_type().is_cortex_m() {
            Box::new(CortexM::new(session, settings.core)?)
        } else {
            Box::new(Stock::new(session, settings.core)?)
        };
        self.limits = core.limits();
        self.contents.install(&mut *core, settings)?;
        Ok(core)
    }

    /// Puts back all that a reset may have cleared.
    fn set_up(&mut self) -> PortResult<()> {
        self.reported = None;
        let core = connected(&mut self.core)?;
        self.settings.debug_bits.iter().try_for_each(|bits| bits.apply(core))?;
        core.set_up()?;
        core.arm(&self.armed)
    }

    fn core(&mut self) -> Result<&mut dyn Core, Error> {
        connected(&mut self.core)
    }

    fn pc(&mut self) -> PortResult<u64> {
        self.register(Register::Pc)
    }

    fn note(&mut self, stop: Stop) -> PortResult<Stop> {
        match stop {
            Stop::Breakpoint(address) => self.reported = Some(address),
            Stop::Crashed { pc: None, .. } => self.set_up()?,
            _ => self.reported = None,
        }
        Ok(stop)
    }
}

fn connected(core: &mut Option<Box<dyn Core>>) -> Result<&mut dyn Core, Error> {
    match core {
        Some(core) => Ok(&mut **core),
        None => Err(Error::Transient("the board is not connected".into())),
    }
}

impl DebugPort for Port {
    fn may_be_physical(&self) -> bool {
        true
    }

    fn breakpoint_limit(&self) -> Option<usize> {
        Some(self.limits.breakpoints)
    }

    fn catches_faults(&self) -> bool {
        self.settings.core_type().is_cortex_m()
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
        self.limits.admit(addresses, &self.settings.at).map_err(Error::from)?;
        addresses.clone_into(&mut self.armed);
        // Without a connection, the next reset arms them.
        self.core.as_mut().map_or(Ok(()), |core| core.arm(addresses))
    }

    fn resume(&mut self, timeout: Duration) -> PortResult<Stop> {
        let leaves = Some(self.pc()?) == self.reported;
        let stop = self.core()?.resume(leaves, timeout)?;
        self.note(stop)
    }

    fn step(&mut self) -> PortResult<Stop> {
        let stop = self.core()?.step()?;
        self.note(stop)
    }

    fn release(&mut self) -> PortResult<()> {
        self.reported = None;
        self.core()?.release()
    }

    fn halt(&mut self) -> PortResult<Stop> {
        self.core()?.halt()?;
        self.set_up()?;
        self.pc().map(Stop::Paused)
    }
}

impl Drop for Port {
    /// A session's end lets the core run, which it must not do from the middle of a failed test.
    fn drop(&mut self) {
        if let Some(core) = &mut self.core {
            core.reset().ok();
        }
    }
}
