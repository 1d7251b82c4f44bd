//! Drives unmodified firmware through any debug port, by its ELF and DWARF information.

pub mod handoff;
mod image;
mod port;
mod rig;

pub use image::{Architecture, Image, Segment};
pub use port::{Adapter, DebugPort, PortError, PortResult, Register, Stop};
pub use rig::rig;
