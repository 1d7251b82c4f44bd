//! Resets and snapshots on QEMU.

use std::collections::HashMap;
use std::fs::File;

use mutrig_debug::{Image, PortResult, Stop};
use mutrig_target::{Error, SnapshotId};

use super::emulator::Emulator;
use super::{Qemu, store};
use crate::core::{Core, Progress};
use crate::port::Host;
use crate::time::Metronome;

/// The name of the snapshot taken at power-on.
const BOOT: &str = "boot";
/// About how many steps of small firmware a save takes. It is not timed, so that runs repeat.
const SAVE_COST: usize = 30;

pub struct QemuHost {
    qemu: Qemu,
    image: Image,
    emulator: Emulator,
    core: Core,
    /// Outlives each QEMU, and so do the snapshots in it.
    store: File,
    /// Whether the machine could be saved at power-on.
    is_saved: bool,
    saved: HashMap<u32, Progress>,
}

impl QemuHost {
    pub fn start(qemu: &Qemu, image: &Image) -> PortResult<Self> {
        let store = store::create()
            .map_err(|cause| Error::Fatal(format!("cannot create a temporary file: {cause}")))?;
        let (emulator, mut core) = Emulator::start(qemu, image, &store)?;
        let is_saved = core.stub.monitor(&format!("savevm {BOOT}"))?.trim().is_empty();
        let (qemu, image, saved) = (qemu.clone(), image.clone(), HashMap::new());
        Ok(Self { qemu, image, emulator, core, store, is_saved, saved })
    }

    /// Runs a monitor command that prints nothing unless it fails.
    fn command(&mut self, command: &str) -> PortResult<()> {
        match self.core.stub.monitor(command)?.trim() {
            "" => Ok(()),
            complaint => {
                Err(Error::Fatal(format!("QEMU failed to `{command}`: {complaint}")).into())
            }
        }
    }

    /// Follows each change of the whole machine's state.
    fn renew(&mut self, progress: Progress) {
        self.core.renew(progress);
        Metronome::restart(&mut self.core.stub, Metronome::BEAT);
    }
}

impl Host for QemuHost {
    fn core(&mut self) -> &mut Core {
        &mut self.core
    }

    fn reset(&mut self) -> PortResult<()> {
        if !self.is_saved {
            return self.revive();
        }
        self.command(&format!("loadvm {BOOT}"))?;
        // The clock has gone back too, which some devices notice only in a reset.
        self.command("system_reset").map(|()| self.renew(Progress::default()))
    }

    fn warm_reset(&mut self) -> PortResult<()> {
        self.core.reset_keeping_ram(&self.image).map(|_| self.renew(Progress::default()))
    }

    fn revive(&mut self) -> PortResult<()> {
        (self.emulator, self.core) = Emulator::start(&self.qemu, &self.image, &self.store)?;
        Ok(())
    }

    fn explain(&mut self, complaint: String) -> Error {
        self.emulator.explain(complaint)
    }

    fn judge(&mut self, end: PortResult<Stop>) -> PortResult<Stop> {
        self.emulator.judge(end)
    }

    fn snapshot_cost(&self) -> Option<usize> {
        (self.is_saved && self.qemu.is_saved_whole(&self.image)).then_some(SAVE_COST)
    }

    fn save(&mut self, SnapshotId(id): SnapshotId) -> PortResult<()> {
        self.saved.insert(id, self.core.progress);
        self.command(&format!("savevm state{id}"))
    }

    fn restore(&mut self, SnapshotId(id): SnapshotId) -> PortResult<()> {
        let progress = self.saved.get(&id).copied().unwrap_or_default();
        self.command(&format!("loadvm state{id}")).map(|()| self.renew(progress))
    }
}
