//! Firmware behind a stub that is already running, such as OpenOCD's or QEMU's.

mod address;
mod dialect;
mod load;

use std::time::Instant;

use mutrig_debug::{Adapter, Architecture, DebugPort, Image, PortResult, Register, WaitTolerance};
use mutrig_input::{Item, Position, Table};
use mutrig_target::{Bindings, Error, Finding, Result, Rig};

use crate::console::Console;
use crate::core::{Core, Progress, Traps, breakpoint_capacity};
use crate::port::{Host, Port};
use crate::remote::{Link, Stub};
use crate::time::Clock;
use address::Address;
use dialect::Dialect;

pub fn prepare(mut table: Table, bindings: &Bindings) -> Result<Box<dyn Rig>> {
    let elf = table.require("elf")?;
    let reset = table.take("reset");
    let attach = Attach::read(&mut table)?;
    table.finish()?;
    mutrig_debug::rig(elf, reset, bindings, attach)
}

#[derive(Clone, Debug)]
pub struct Attach {
    at: Position,
    address: Address,
    /// Monitor commands. With none, the usual one of the stub serves.
    reset: Vec<String>,
    load: bool,
    wait_tolerance: WaitTolerance,
}

impl Attach {
    /// Takes the keys from a `[target]` table, all but `elf`.
    pub fn read(table: &mut Table) -> Result<Self> {
        let address = Address::read(table)?;
        let command =
            |item: Item| Ok(item.text()?.text.trim().trim_start_matches("monitor ").into());
        let reset = table.get_all("monitor_reset", command)?;
        let load = table.get("load", Item::boolean)?.unwrap_or(false);
        let wait_tolerance = WaitTolerance::read(table)?;
        Ok(Self { at: table.at.clone(), address, reset, load, wait_tolerance })
    }

    fn open(&self, image: &Image) -> PortResult<(Core, Dialect)> {
        let socket = self.address.connect().map_err(|cause| {
            Error::Fatal(format!(
                "no GDB stub answers at {}: {cause}; start it first",
                self.address
            ))
        })?;
        let mut stub = Stub::greet(Link::new(socket)?, Console::default())?;
        let dialect = Dialect::attach(&mut stub, image)?;
        let mut core = Core::new(stub, image, Clock::Wall(Instant::now()))?;
        core.breakpoints.prefer_hardware = dialect != Dialect::Qemu;
        Ok((core, dialect))
    }
}

impl Adapter for Attach {
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>> {
        AttachedHost::start(self, image).map(Port::boxed).map_err(Error::from)
    }

    fn device(&self) -> Option<String> {
        Some(format!("the GDB stub at {}", self.address.canonical()))
    }

    /// Does not connect, since most stubs halt the core for a new client.
    fn examine(&self, _: &Image) -> Vec<Finding> {
        let detail = format!("expected at {}; not tried, since that halts the core", self.address);
        vec![mutrig_target::Health::Warning.of("GDB stub", detail)]
    }
}

struct AttachedHost {
    attach: Attach,
    image: Image,
    core: Core,
    dialect: Dialect,
    breakpoint_limit: Option<usize>,
}

impl AttachedHost {
    fn start(attach: &Attach, image: &Image) -> PortResult<Self> {
        let (mut core, dialect) = attach.open(image)?;
        let breakpoint_limit =
            breakpoint_capacity(image.entry & !3, &mut core.stub, &core.description)?;
        let mut host =
            Self { attach: attach.clone(), image: image.clone(), core, dialect, breakpoint_limit };
        if attach.load {
            // A reset stops what could disturb the flashing, such as DMA.
            host.run_reset_commands()?;
            load::load(&mut host.core, image)?;
        }
        Ok(host)
    }

    /// Gives what the commands printed.
    fn run_reset_commands(&mut self) -> PortResult<String> {
        // Not every stub sets the comparators again after a reset.
        self.core.insert_only(&Traps::default())?;
        self.core.renew(Progress::default());
        if self.attach.reset.is_empty() {
            return self.dialect.reset(&mut self.core, &self.image);
        }
        self.attach.reset.iter().map(|command| self.core.stub.monitor(command)).collect()
    }

    /// Whether the core can be at that address before its first instruction.
    fn is_start(&self, pc: u64) -> bool {
        let is_arm = self.image.architecture == Architecture::CortexM;
        let is_reset_vector =
            |bytes: &[u8]| bytes.get(4..8) == Some(&(pc as u32 | 1).to_le_bytes());
        let in_boot_rom = self.core.code.at(pc).is_empty();
        in_boot_rom
            || pc == self.image.entry & !1
            || is_arm && self.image.segments.iter().any(|segment| is_reset_vector(&segment.bytes))
    }
}

impl Host for AttachedHost {
    const MAY_BE_PHYSICAL: bool = true;

    fn core(&mut self) -> &mut Core {
        &mut self.core
    }

    fn wait_tolerance(&self) -> Option<WaitTolerance> {
        Some(self.attach.wait_tolerance)
    }

    fn reset(&mut self) -> PortResult<()> {
        let printed = self.run_reset_commands()?;
        if self.attach.load && self.dialect == Dialect::Qemu {
            // QEMU's reset puts back the file that it was started with.
            load::load(&mut self.core, &self.image)?;
        }
        let pc = self.core.register(Register::Pc)?;
        if self.is_start(pc) {
            return Ok(());
        }
        let message = format!("the core was not reset: it is at {pc:#x} {}", printed.trim());
        let help = "give the stub's monitor commands that reset and halt it, as `monitor_reset`";
        Err(Error::from(self.attach.at.error(message.trim()).help(help)).into())
    }

    fn breakpoint_limit(&self) -> Option<usize> {
        self.breakpoint_limit
    }

    fn warm_reset(&mut self) -> PortResult<()> {
        self.reset()
    }

    fn revive(&mut self) -> PortResult<()> {
        // A stub serves one client at a time.
        self.core.stub.hang_up();
        (self.core, self.dialect) = self.attach.open(&self.image)?;
        Ok(())
    }

    fn explain(&mut self, complaint: String) -> Error {
        self.core.stub.hang_up();
        Error::Transient(complaint)
    }
}

impl Drop for AttachedHost {
    fn drop(&mut self) {
        // If the connection is gone, the stub drops the breakpoints by itself.
        let _ = self.core.insert_only(&Traps::default()).and_then(|()| self.core.stub.flush());
        let _ = self.core.stub.ask("D");
    }
}
