//! The registers of the system control space. Those not named here read as zero and ignore writes.

use super::nvic::{self, Exception, FIRST_IRQ, NMI, PENDSV, SYSTICK, bit};
use crate::board::Board;

const SYST_CSR: u32 = 0xE000_E010;
const SYST_CALIB: u32 = 0xE000_E01C;
const ISER: u32 = 0xE000_E100;
const ICER: u32 = 0xE000_E180;
const ISPR: u32 = 0xE000_E200;
const ICPR: u32 = 0xE000_E280;
const IPR0: u32 = 0xE000_E400;
const IPR7: u32 = 0xE000_E41C;
const CPUID: u32 = 0xE000_ED00;
const ICSR: u32 = 0xE000_ED04;
const VTOR: u32 = 0xE000_ED08;
const AIRCR: u32 = 0xE000_ED0C;
const SCR: u32 = 0xE000_ED10;
const CCR: u32 = 0xE000_ED14;
const SHPR2: u32 = 0xE000_ED1C;
const SHPR3: u32 = 0xE000_ED20;

const CORTEX_M0: u32 = 0x410C_C200;
const ISRPENDING: u32 = 1 << 22;
const VECTPENDING_SHIFT: u32 = 12;
/// Exceptions with their bits in ICSR: one that shows and sets the pending state, one that clears it.
const PEND_BITS: [(Exception, u32, u32); 3] =
    [(NMI, 1 << 31, 0), (PENDSV, 1 << 28, 1 << 27), (SYSTICK, 1 << 26, 1 << 25)];
const TABLE_BITS: u32 = !0x7F;
const VECTKEY: u32 = 0x05FA;
const VECTKEYSTAT: u32 = 0xFA05 << 16;
const SYSRESETREQ: u32 = 1 << 2;
const SLEEPONEXIT: u32 = 1 << 1;
const SLEEPDEEP: u32 = 1 << 2;
const SEVONPEND: u32 = 1 << 4;
const STKALIGN: u32 = 1 << 9;
const UNALIGN_TRP: u32 = 1 << 3;

#[derive(Clone, Default)]
pub struct SystemControl {
    pub vector_table: u32,
    pub reset_requested: bool,
    sleep: u32,
}

impl SystemControl {
    pub fn sleeps_on_exit(&self) -> bool {
        self.sleep & SLEEPONEXIT != 0
    }

    pub fn sends_event_on_pend(&self) -> bool {
        self.sleep & SEVONPEND != 0
    }
}

/// The four exceptions whose priorities a register holds, each with the shift of its byte.
fn priority_fields(address: u32) -> impl Iterator<Item = (Exception, u32)> {
    let first = if address < SHPR2 { address - IPR0 + 16 } else { address - SHPR2 + 8 };
    (0..4).map(move |index| ((first + index) as Exception, 8 * index))
}

impl Board {
    pub(in crate::board) fn read_system(&mut self, address: u32, consume: bool) -> u32 {
        let state = &mut self.state;
        match address {
            SYST_CSR..=SYST_CALIB => state.systick.read(address - SYST_CSR, consume),
            ISER | ICER => (state.nvic.enabled >> FIRST_IRQ) as u32,
            ISPR | ICPR => (state.nvic.pending >> FIRST_IRQ) as u32,
            IPR0..=IPR7 | SHPR2 | SHPR3 => priority_fields(address)
                .map(|(exception, shift)| (state.nvic.priority(exception) as u32) << shift)
                .sum(),
            CPUID => CORTEX_M0,
            ICSR => self.interrupt_state(),
            VTOR => state.control.vector_table,
            AIRCR => VECTKEYSTAT,
            SCR => state.control.sleep,
            CCR => STKALIGN | UNALIGN_TRP,
            _ => 0,
        }
    }

    fn interrupt_state(&self) -> u32 {
        let nvic = &self.state.nvic;
        let pending =
            PEND_BITS.iter().filter(|(exception, ..)| nvic.pending & bit(*exception) != 0);
        pending.map(|(_, shown, _)| shown).sum::<u32>()
            | if nvic.pending >> FIRST_IRQ == 0 { 0 } else { ISRPENDING }
            | u32::from(nvic.most_urgent(nvic::ANY).unwrap_or(0)) << VECTPENDING_SHIFT
            | u32::from(self.state.cpu.exception)
    }

    /// The value is zero outside `lanes`, which are the bits that the write covers.
    pub(in crate::board) fn write_system(&mut self, address: u32, value: u32, lanes: u32) {
        let state = &mut self.state;
        let irqs = u64::from(value) << FIRST_IRQ;
        match address {
            SYST_CSR..=SYST_CALIB => state.systick.write(address - SYST_CSR, value),
            ISER => state.nvic.enabled |= irqs,
            ICER => state.nvic.enabled &= !irqs,
            ISPR => nvic::members(irqs).for_each(|exception| state.nvic.pend(exception)),
            ICPR => state.nvic.pending &= !irqs,
            IPR0..=IPR7 | SHPR2 | SHPR3 => {
                priority_fields(address).filter(|(_, shift)| lanes >> shift & 1 != 0).for_each(
                    |(exception, shift)| state.nvic.set_priority(exception, (value >> shift) as u8),
                )
            }
            ICSR => {
                for (exception, set, clear) in PEND_BITS {
                    if value & set != 0 {
                        state.nvic.pend(exception);
                    } else if value & clear != 0 {
                        state.nvic.pending &= !bit(exception);
                    }
                }
            }
            VTOR => state.control.vector_table = value & TABLE_BITS,
            AIRCR => {
                state.control.reset_requested |= value >> 16 == VECTKEY && value & SYSRESETREQ != 0
            }
            SCR => state.control.sleep = value & (SLEEPONEXIT | SLEEPDEEP | SEVONPEND),
            _ => {}
        }
    }
}
