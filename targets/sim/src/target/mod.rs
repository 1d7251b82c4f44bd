//! The board as the target `sim`.

mod attributes;
mod blame;
mod config;
mod load;
mod port;

use mutrig_debug::{Adapter, DebugPort, Image};
use mutrig_input::Table;
use mutrig_target::{Bindings, Finding, Health, Result, Rig};

pub use attributes::foreign_architecture;
use config::Config;
use port::SimPort;

/// The [`mutrig_target::Prepare`] of the built-in board.
pub fn prepare(mut table: Table, bindings: &Bindings) -> Result<Box<dyn Rig>> {
    let elf = table.require("elf")?;
    let reset = table.take("reset");
    let adapter = SimAdapter::read(&mut table)?;
    table.finish()?;
    load::board(&adapter.config, &Image::read(&elf.clone().path()?)?)?;
    mutrig_debug::rig(elf, reset, bindings, adapter)
}

#[derive(Default)]
pub struct SimAdapter {
    config: Config,
}

impl SimAdapter {
    /// Takes the keys of `[target]` that describe the board.
    pub fn read(table: &mut Table) -> mutrig_input::Result<Self> {
        Config::read(table).map(|config| Self { config })
    }
}

impl Adapter for SimAdapter {
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>> {
        Ok(Box::new(SimPort::new(&self.config, image)?))
    }

    fn examine(&self, _image: &Image) -> Vec<Finding> {
        vec![Health::Good.of("built-in board", "needs no tool or device")]
    }
}
