//! The built-in board: a deterministic Cortex-M0.
//!
//! [`Board`] is the machine alone, and behaves as silicon does. [`prepare`] makes a target of it.

mod board;
mod target;

pub use board::{
    Access, Board, Contents, Fault, Halt, IRQ_COUNT, MemoryMap, NoMemory, Region, Register,
    Snapshot, UartWiring,
};
pub use target::{SimAdapter, foreign_architecture, prepare};
