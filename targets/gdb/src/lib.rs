//! Targets behind the GDB remote protocol: QEMU, gdbserver and any running stub.

pub mod attach;
mod console;
mod core;
mod memory;
mod port;
pub mod process;
pub mod qemu;
mod remote;
mod terminal;
mod time;
mod tool;
