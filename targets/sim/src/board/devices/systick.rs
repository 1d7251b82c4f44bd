//! The system timer. It has no reference clock, so it always counts the core's cycles.

const ENABLE: u32 = 1;
const TICKINT: u32 = 1 << 1;
const CLKSOURCE: u32 = 1 << 2;
const COUNTFLAG: u32 = 1 << 16;
const NOREF: u32 = 1 << 31;
const COUNTER_BITS: u32 = 0xFF_FFFF;

const CONTROL: u32 = 0x0;
const RELOAD: u32 = 0x4;
const CURRENT: u32 = 0x8;

#[derive(Clone, Default)]
pub struct SysTick {
    control: u32,
    reload: u32,
    current: u32,
    /// The cycle at which `current` held.
    since: u64,
}

impl SysTick {
    /// The cycle at which the counter next goes from one to zero.
    fn next_zero(&self) -> Option<u64> {
        match (self.control & ENABLE, self.current, self.reload) {
            (0, _, _) | (_, 0, 0) => None,
            (_, 0, reload) => Some(self.since + u64::from(reload) + 1),
            (_, current, _) => Some(self.since + u64::from(current)),
        }
    }

    pub fn next_interrupt(&self) -> Option<u64> {
        self.next_zero().filter(|_| self.control & TICKINT != 0)
    }

    /// Tells whether it asked for its interrupt on the way.
    pub fn advance(&mut self, now: u64) -> bool {
        let zero = self.next_zero();
        let elapsed = now - std::mem::replace(&mut self.since, now);
        let Some(zero) = zero.filter(|_| elapsed > 0) else { return false };
        let Some(past) = now.checked_sub(zero) else {
            self.current = (zero - now) as u32;
            return false;
        };
        let period = u64::from(self.reload) + 1;
        self.current = ((period - past % period) % period) as u32;
        self.control |= COUNTFLAG;
        self.control & TICKINT != 0
    }

    pub fn read(&mut self, offset: u32, consume: bool) -> u32 {
        match offset {
            CONTROL => {
                let control = self.control | CLKSOURCE;
                if consume {
                    self.control &= !COUNTFLAG;
                }
                control
            }
            RELOAD => self.reload,
            CURRENT => self.current,
            _ => NOREF,
        }
    }

    pub fn write(&mut self, offset: u32, value: u32) {
        match offset {
            CONTROL => self.control = self.control & COUNTFLAG | value & (ENABLE | TICKINT),
            RELOAD => self.reload = value & COUNTER_BITS,
            CURRENT => {
                self.current = 0;
                self.control &= !COUNTFLAG;
            }
            _ => {}
        }
    }
}
