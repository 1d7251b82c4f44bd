//! Targets behind the GDB remote protocol: QEMU, gdbserver and any running stub.

mod child;
mod console;
mod core;
mod port;
pub mod qemu;
mod remote;
mod terminal;
mod tool;
