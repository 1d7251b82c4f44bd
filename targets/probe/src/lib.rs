//! Physical boards behind a debug probe, through probe-rs.
//!
//! `host` chooses the probe, `attach` opens a session, and `port` flashes, resets and reconnects.
//! Behind it, `cortex_m` drives a Cortex-M through its debug registers, and `stock` drives any
//! other core through probe-rs's own calls.

mod adapter;
mod attach;
mod core;
mod cortex_m;
mod debug_bits;
mod error;
mod flash;
mod glasgow;
mod host;
mod port;
mod registers;
mod settings;
mod stock;
mod stopwatch;

use mutrig_input::Table;
use mutrig_target::{Bindings, Result, Rig};

pub use adapter::ProbeAdapter;
pub use host::examine_host;

pub fn prepare(mut table: Table, bindings: &Bindings) -> Result<Box<dyn Rig>> {
    let elf = table.require("elf")?;
    let reset = table.take("reset");
    mutrig_debug::rig(elf, reset, bindings, ProbeAdapter::parse(table)?)
}
