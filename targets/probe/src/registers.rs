//! The numbers by which debug hardware knows a core's registers.

use mutrig_debug::{PortError, PortResult, Register};
use probe_rs::CoreType;

/// As in a Cortex-M's DCRSR, where the general and floating-point ones have their DWARF numbers.
pub const LR: u16 = 14;
pub const PC: u16 = 15;
pub const XPSR: u16 = 16;
pub const MSP: u16 = 17;
pub const PSP: u16 = 18;
const FPSCR: u16 = 33;

/// As in RISC-V's abstract commands, where the CSRs come first.
const FCSR: u16 = 0x003;
const DPC: u16 = 0x7B1;
const X0: u16 = 0x1000;
const DWARF_CSRS: u16 = 4096;

pub fn number(register: Register, core: CoreType, has_fpu: bool) -> PortResult<u16> {
    Ok(match (register, core.is_cortex_m()) {
        (Register::Pc, true) => PC,
        (Register::Status, true) => XPSR,
        (Register::ProcessStack, true) => PSP,
        (Register::Dwarf(number @ 0..16), true) => number,
        (Register::Dwarf(number @ 64..96), true) if has_fpu => number,
        (Register::FloatStatus, true) if has_fpu => FPSCR,
        (Register::Pc, false) => DPC,
        (Register::Dwarf(number @ 0..32), false) => X0 + number,
        (Register::Dwarf(number @ 32..64), false) if has_fpu => X0 + number,
        (Register::Dwarf(number @ DWARF_CSRS..8192), false) => number - DWARF_CSRS,
        (Register::FloatStatus, false) if has_fpu => FCSR,
        _ => return Err(PortError::NoRegister(register)),
    })
}
