//! Arm's CMSDK UART. It sends at once, and receives at its baud rate but never overruns.

use std::collections::VecDeque;

const DATA: u32 = 0x0;
const STATE: u32 = 0x4;
const CONTROL: u32 = 0x8;
const INTERRUPTS: u32 = 0xC;
const DIVIDER: u32 = 0x10;

/// The bit of each direction in the state, control and interrupt registers.
const TRANSMIT: u32 = 1;
const RECEIVE: u32 = 2;
/// How far above its enable bit a direction's interrupt enable lies.
const INTERRUPT_ENABLE_SHIFT: u32 = 2;
const CONTROL_BITS: u32 = 0x7F;
const DIVIDER_BITS: u32 = 0xF_FFFF;
const LEAST_DIVIDER: u32 = 16;
const BITS_PER_BYTE: u32 = 10;

#[derive(Clone, Default)]
pub struct Uart {
    control: u32,
    interrupts: u32,
    divider: u32,
    received: u8,
    is_full: bool,
    incoming: VecDeque<u8>,
    /// The cycle at which the next byte can start on the wire.
    ready_since: u64,
}

impl Uart {
    pub fn receive(&mut self, bytes: &[u8], now: u64) {
        if self.incoming.is_empty() {
            self.ready_since = now;
        }
        self.incoming.extend(bytes);
    }

    pub fn next_arrival(&self) -> Option<u64> {
        let listening = self.control & RECEIVE != 0 && !self.is_full;
        let duration = self.divider.max(LEAST_DIVIDER) * BITS_PER_BYTE;
        (listening && !self.incoming.is_empty()).then(|| self.ready_since + u64::from(duration))
    }

    pub fn advance(&mut self, now: u64) {
        if self.next_arrival().is_some_and(|arrival| arrival <= now)
            && let Some(byte) = self.incoming.pop_front()
        {
            (self.received, self.is_full) = (byte, true);
            self.interrupt(RECEIVE);
        }
    }

    fn interrupt(&mut self, direction: u32) {
        self.interrupts |= direction & self.control >> INTERRUPT_ENABLE_SHIFT;
    }

    /// The levels of the receive and transmit interrupt lines.
    pub fn lines(&self) -> [bool; 2] {
        [RECEIVE, TRANSMIT].map(|direction| self.interrupts & direction != 0)
    }

    pub fn read(&mut self, offset: u32, consume: bool, now: u64) -> u32 {
        match offset {
            DATA => {
                if consume && self.is_full {
                    (self.is_full, self.ready_since) = (false, now);
                }
                self.received.into()
            }
            STATE if self.is_full => RECEIVE,
            CONTROL => self.control,
            INTERRUPTS => self.interrupts,
            DIVIDER => self.divider,
            _ => 0,
        }
    }

    /// Gives the byte that the write sends.
    pub fn write(&mut self, offset: u32, value: u32, now: u64) -> Option<u8> {
        match offset {
            DATA if self.control & TRANSMIT != 0 => {
                self.interrupt(TRANSMIT);
                return Some(value as u8);
            }
            CONTROL => {
                if self.control & RECEIVE == 0 {
                    self.ready_since = now;
                }
                self.control = value & CONTROL_BITS;
            }
            INTERRUPTS => self.interrupts &= !value,
            DIVIDER => self.divider = value & DIVIDER_BITS,
            _ => {}
        }
        None
    }
}
