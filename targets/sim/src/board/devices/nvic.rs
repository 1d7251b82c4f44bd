//! Which exceptions are enabled, pending and active, and which comes first.

/// An exception's number, which is its place in the vector table.
pub type Exception = u8;

pub const NMI: Exception = 2;
pub const HARD_FAULT: Exception = 3;
pub const SVCALL: Exception = 11;
pub const PENDSV: Exception = 14;
pub const SYSTICK: Exception = 15;
pub const FIRST_IRQ: Exception = 16;

/// The set of all exceptions.
pub const ANY: u64 = u64::MAX;

/// How many external interrupts the core has.
pub const IRQ_COUNT: u8 = 32;

/// Below every priority that can be set. A lower number is more urgent.
const THREAD_PRIORITY: i16 = 256;
const PRIORITY_BITS: u8 = 0xC0;

/// Each set has a bit for each exception.
#[derive(Clone)]
pub struct Nvic {
    pub enabled: u64,
    pub pending: u64,
    pub active: u64,
    /// Whether something became pending since this was last cleared.
    pub newly_pending: bool,
    priorities: [u8; 64],
}

impl Default for Nvic {
    fn default() -> Self {
        let enabled = bit(FIRST_IRQ) - 1;
        Self { enabled, pending: 0, active: 0, newly_pending: false, priorities: [0; 64] }
    }
}

pub const fn bit(exception: Exception) -> u64 {
    1 << exception
}

pub fn members(mut set: u64) -> impl Iterator<Item = Exception> {
    std::iter::from_fn(move || {
        let first = set.trailing_zeros() as Exception;
        set &= set.checked_sub(1)?;
        Some(first)
    })
}

impl Nvic {
    pub fn pend(&mut self, exception: Exception) {
        self.newly_pending |= self.pending & bit(exception) == 0;
        self.pending |= bit(exception);
    }

    /// A line that is high makes its interrupt pending, except while the handler runs.
    pub fn assert_line(&mut self, irq: u8) {
        if irq < IRQ_COUNT && self.active & bit(FIRST_IRQ + irq) == 0 {
            self.pend(FIRST_IRQ + irq);
        }
    }

    pub fn priority(&self, exception: Exception) -> i16 {
        match exception {
            NMI => -2,
            HARD_FAULT => -1,
            _ => self.priorities[usize::from(exception)].into(),
        }
    }

    pub fn set_priority(&mut self, exception: Exception, priority: u8) {
        if exception == SVCALL || exception >= PENDSV {
            self.priorities[usize::from(exception)] = priority & PRIORITY_BITS;
        }
    }

    pub fn can_preempt(&self, exception: Exception, primask: bool) -> bool {
        let base = if primask { 0 } else { THREAD_PRIORITY };
        let running = members(self.active).map(|active| self.priority(active)).fold(base, i16::min);
        self.priority(exception) < running
    }

    /// The most urgent enabled exception that is pending. Among equals it is the lowest number.
    pub fn most_urgent(&self, among: u64) -> Option<Exception> {
        members(self.pending & self.enabled & among)
            .min_by_key(|&exception| self.priority(exception))
    }

    /// The exception to take now.
    pub fn due(&self, among: u64, primask: bool) -> Option<Exception> {
        self.most_urgent(among).filter(|&exception| self.can_preempt(exception, primask))
    }
}
