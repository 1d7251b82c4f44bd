//! The debug port that all targets here share.

use std::ops::Range;
use std::time::{Duration, Instant};

use mutrig_debug::{DebugPort, PortError, PortResult, Register, Stop, WaitTolerance};
use mutrig_target::{Error, Permit, SnapshotId, Snapshots};

use rustix::process::Pid;

use crate::core::{Core, Traps};
use crate::memory;
use crate::time::Clock;

/// What stands behind a stub, and so decides how it is reset and what its loss means.
pub trait Host {
    const MAY_BE_PHYSICAL: bool = false;

    fn core(&mut self) -> &mut Core;
    fn reset(&mut self) -> PortResult<()>;
    /// Makes the host fit for a reset, after the program has ended or the connection has broken.
    fn revive(&mut self) -> PortResult<()>;
    /// Finds out why the connection broke.
    fn explain(&mut self, complaint: String) -> Error;

    fn warm_reset(&mut self) -> PortResult<()> {
        Err(PortError::unable("reset and keep its RAM"))
    }

    /// Has the last word on a run that ended the program or the connection.
    fn judge(&mut self, end: PortResult<Stop>) -> PortResult<Stop> {
        end
    }

    fn breakpoint_limit(&self) -> Option<usize> {
        None
    }

    /// Present where this computer's clock stands in for the target's.
    fn wait_tolerance(&self) -> Option<WaitTolerance> {
        None
    }

    fn load_bias(&self) -> u64 {
        0
    }

    /// The program, if it is a process of this host.
    fn process(&self) -> Option<Pid> {
        None
    }

    /// The cost of a snapshot in steps, where they are sound.
    fn snapshot_cost(&self) -> Option<usize> {
        None
    }

    fn save(&mut self, _id: SnapshotId) -> PortResult<()> {
        unreachable!("a host without a snapshot cost is never asked for one")
    }

    fn restore(&mut self, _id: SnapshotId) -> PortResult<()> {
        unreachable!("a host without a snapshot cost is never asked for one")
    }
}

pub struct Port<H> {
    host: H,
    traps: Traps,
    /// How the program or the connection ended, if it has since the last reset.
    end: Option<PortResult<Stop>>,
}

impl<H: Host + 'static> Port<H> {
    pub fn boxed(host: H) -> Box<dyn DebugPort> {
        Box::new(Self { host, traps: Traps::default(), end: None })
    }

    /// Works on the halted core, or gives `gone` if the program has ended.
    fn inspect<T>(
        &mut self,
        gone: PortError,
        work: impl FnOnce(&mut Core) -> PortResult<T>,
    ) -> PortResult<T> {
        if let Some(end) = self.end.clone() {
            return end.and(Err(gone));
        }
        work(self.host.core()).map_err(|error| self.note(error))
    }

    fn run(&mut self, run: impl FnOnce(&mut Core, &Traps) -> PortResult<Stop>) -> PortResult<Stop> {
        if let Some(end) = self.end.clone() {
            return end;
        }
        match run(self.host.core(), &self.traps) {
            end @ (Ok(Stop::Crashed { pc: None, .. }) | Err(PortError::Rig(_))) => {
                let end = self.host.judge(end).map_err(|error| self.note(error));
                self.end.insert(end).clone()
            }
            stop => stop,
        }
    }

    fn note(&mut self, error: PortError) -> PortError {
        let PortError::Rig(Error::Transient(complaint)) = error else { return error };
        let error = PortError::Rig(self.host.explain(complaint));
        self.end = Some(Err(error.clone()));
        error
    }

    fn revive(&mut self) -> PortResult<()> {
        match &self.end {
            Some(Err(fatal @ PortError::Rig(Error::Fatal(_)))) => return Err(fatal.clone()),
            Some(_) => self.host.revive()?,
            None => {}
        }
        self.end = None;
        Ok(())
    }
}

impl<H: Host + 'static> DebugPort for Port<H> {
    fn may_be_physical(&self) -> bool {
        H::MAY_BE_PHYSICAL
    }

    fn breakpoint_limit(&self) -> Option<usize> {
        self.host.breakpoint_limit()
    }

    fn load_bias(&self) -> u64 {
        self.host.load_bias()
    }

    fn reset(&mut self) -> PortResult<()> {
        self.revive()?;
        self.host.reset().map_err(|error| self.note(error))
    }

    fn warm_reset(&mut self) -> PortResult<()> {
        self.revive()?;
        self.host.warm_reset().map_err(|error| self.note(error))
    }

    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        let first = reads.first().map_or(0, |(address, _)| *address);
        self.inspect(PortError::NoMemory(first), |core| core.read(reads))
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()> {
        self.inspect(PortError::NoMemory(address), |core| core.write(address, bytes))
    }

    fn register(&mut self, register: Register) -> PortResult<u64> {
        self.inspect(PortError::NoRegister(register), |core| core.register(register))
    }

    fn set_register(&mut self, register: Register, value: u64) -> PortResult<()> {
        self.inspect(PortError::NoRegister(register), |core| core.set_register(register, value))
    }

    fn arm(&mut self, addresses: &[u64]) -> PortResult<()> {
        addresses.clone_into(&mut self.traps.armed);
        Ok(())
    }

    fn resume(&mut self, timeout: Duration) -> PortResult<Stop> {
        self.run(|core, traps| core.resume(traps, timeout))
    }

    fn step(&mut self) -> PortResult<Stop> {
        self.run(Core::step)
    }

    fn run_for(&mut self, span: &mut Duration) -> PortResult<Stop> {
        let (asked, start) = (*span, Instant::now());
        let stop = self.run(|core, traps| core.run_for(traps, span))?;
        let excess = start.elapsed().saturating_sub(asked);
        self.host.wait_tolerance().map_or(Ok(()), |it| it.check(excess)).map(|()| stop)
    }

    fn now(&mut self) -> PortResult<Option<Duration>> {
        self.inspect(PortError::NoRegister(Register::Pc), |core| match &mut core.clock {
            Clock::Wall(_) => Ok(None),
            clock => clock.now().map(Some),
        })
    }

    fn set_permit(&mut self, permit: Permit) {
        self.traps.permit = permit;
    }

    fn pend_interrupt(&mut self, number: u32) -> PortResult<()> {
        self.inspect(PortError::NoRegister(Register::Pc), |core| core.pend_interrupt(number))
    }

    fn watch(&mut self, ranges: &[Range<u64>]) -> PortResult<()> {
        if self.end.is_none() {
            let Core { watchpoints, stub, .. } = self.host.core();
            watchpoints.insert_only(ranges, stub).map_err(|error| self.note(error))?;
        }
        ranges.clone_into(&mut self.traps.watched);
        Ok(())
    }

    fn release(&mut self) -> PortResult<()> {
        self.inspect(PortError::NoRegister(Register::Pc), Core::release)
    }

    fn halt(&mut self) -> PortResult<Stop> {
        self.run(|core, _| core.catch())
    }

    fn digest_memory(&mut self) -> PortResult<Option<u64>> {
        let Some(process) = self.host.process().filter(|_| self.end.is_none()) else {
            return Ok(None);
        };
        // Any answer comes after the writes that were held back.
        self.inspect(PortError::NoRegister(Register::Pc), |core| core.stub.ask("!"))?;
        Ok(memory::digest(process))
    }

    fn spare_memory(&mut self) -> Option<Range<u64>> {
        memory::spare(self.host.process()?)
    }

    fn console(&mut self) -> String {
        self.host.core().stub.console.take()
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        self.host.snapshot_cost()?;
        Some(self)
    }
}

impl<H: Host + 'static> Snapshots for Port<H> {
    fn cost_in_steps(&self) -> usize {
        self.host.snapshot_cost().unwrap_or(usize::MAX)
    }

    fn save(&mut self, id: SnapshotId) -> Result<(), Error> {
        self.host.save(id).map_err(|error| self.note(error).into())
    }

    fn restore(&mut self, id: SnapshotId) -> Result<(), Error> {
        self.revive()?;
        self.host.restore(id).map_err(|error| self.note(error).into())
    }
}
