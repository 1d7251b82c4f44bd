//! The devices. They are not clocked: each catches up when it is polled, and says when it is next due.

pub mod nvic;
mod system;
mod systick;
mod uart;

pub use nvic::Nvic;
pub use system::SystemControl;
pub use systick::SysTick;
pub use uart::Uart;

use super::Board;

impl Board {
    /// Brings the devices up to the present, and ends the burst, since interrupts may have changed.
    pub(super) fn poll_devices(&mut self) {
        self.end_burst();
        let state = &mut self.state;
        if state.systick.advance(state.now) {
            state.nvic.pend(nvic::SYSTICK);
        }
        state.uart.advance(state.now);
        let wiring = self.map.uart;
        for (irq, high) in
            [wiring.receive_irq, wiring.transmit_irq].into_iter().zip(state.uart.lines())
        {
            if high {
                state.nvic.assert_line(irq);
            }
        }
    }

    /// The cycle at which a device next acts by itself.
    pub(super) fn next_event(&self) -> Option<u64> {
        [self.state.systick.next_interrupt(), self.state.uart.next_arrival()]
            .into_iter()
            .flatten()
            .min()
    }
}
