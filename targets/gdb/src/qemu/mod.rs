//! Firmware on a QEMU that mutrig starts and stops.

mod emulator;
mod host;
mod machine;
mod ram;
mod store;

use std::path::PathBuf;
use std::sync::Arc;

use mutrig_debug::{Adapter, DebugPort, Image};
use mutrig_input::{Item, Position, Snippet, Table};
use mutrig_target::{Bindings, Error, Finding, Result, Rig};

use crate::port::Port;
use crate::terminal::Terminal;
use crate::tool;
use host::QemuHost;

pub fn prepare(mut table: Table, bindings: &Bindings) -> Result<Box<dyn Rig>> {
    let elf = table.require("elf")?;
    let reset = table.take("reset");
    let qemu = Qemu::read(&mut table)?;
    table.finish()?;
    mutrig_debug::rig(elf, reset, bindings, qemu)
}

/// How to start QEMU. The default suits the ELF file.
#[derive(Clone, Debug, Default)]
pub struct Qemu {
    at: Position,
    command: Option<PathBuf>,
    machine: Option<Snippet>,
    cpu: Option<Snippet>,
    args: Vec<String>,
    snapshots: Option<bool>,
    uart: Option<Arc<Terminal>>,
}

impl Qemu {
    pub fn machine(name: &str) -> Self {
        Self { machine: Some(Snippet::new("machine", name)), ..Self::default() }
    }

    /// Takes QEMU's keys from a `[target]` table, all but `elf`.
    pub fn read(table: &mut Table) -> Result<Self> {
        Ok(Self {
            at: table.at.clone(),
            machine: table.get("machine", Item::text)?,
            cpu: table.get("cpu", Item::text)?,
            command: table.get("command", tool::path)?,
            args: table.get_all("args", tool::argument)?,
            snapshots: table.get("snapshots", Item::boolean)?,
            uart: None,
        })
    }
}

impl Adapter for Qemu {
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>> {
        QemuHost::start(self, image).map(Port::boxed).map_err(Error::from)
    }

    fn gains_from_copies(&self) -> bool {
        self.is_closed()
    }

    /// The path stays the same, and stays open, while this adapter or one of its ports lives.
    fn expose_uart(&mut self) -> Result<Option<PathBuf>> {
        let terminal = Terminal::open()
            .map_err(|cause| Error::Fatal(format!("cannot open a pseudo-terminal: {cause}")))?;
        Ok(Some(self.uart.insert(Arc::new(terminal)).path.clone()))
    }

    fn examine(&self, image: &Image) -> Vec<Finding> {
        let found = self.program(image).and_then(|program| {
            self.connect(image)?;
            Ok(format!("{} runs the machine {}", program.display(), self.machine_for(image)))
        });
        tool::finding("QEMU", found)
    }
}
