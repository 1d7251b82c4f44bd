//! The ARMv6-M core.

mod alu;
mod code;
mod decode;
mod exceptions;
mod execute;
mod instruction;
mod registers;

pub use code::Code;
pub use registers::{Activity, Cpu, PC, Register};
