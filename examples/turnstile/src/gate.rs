//! The rules of the gate. Each of the crate's features switches on one bug.

use crate::drivers;

const MAX_CREDIT: u8 = 3;

#[derive(Clone, Copy, PartialEq)]
#[expect(dead_code, reason = "the example has no interrupt handlers")]
pub enum Event {
    None,
    Coin,
    Push,
    /// The arm has gone round.
    Pass,
    /// The staff's key.
    Close,
    Reopen,
}

#[derive(PartialEq)]
enum Arm {
    Locked,
    Turning,
}

pub struct Gate {
    arm: Arm,
    credit: u8,
    closed: bool,
}

impl Gate {
    pub const NEW: Self = Self { arm: Arm::Locked, credit: 0, closed: false };

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Coin if self.credit < MAX_CREDIT => self.credit += 1,
            Event::Coin => {
                drivers::return_coin();
                if cfg!(feature = "double-refund") {
                    drivers::return_coin();
                }
            }
            Event::Push if self.may_turn() => {
                self.credit -= 1;
                self.arm = Arm::Turning;
                drivers::set_lock(false);
            }
            Event::Pass => {
                self.arm = Arm::Locked;
                drivers::set_lock(true);
            }
            Event::Close if self.arm == Arm::Locked => self.closed = true,
            Event::Reopen => self.closed = false,
            _ => {}
        }
    }

    fn may_turn(&self) -> bool {
        let in_service = !self.closed || cfg!(feature = "service-interlock");
        let paid = self.credit > 0 || cfg!(feature = "credit-underflow");
        self.arm == Arm::Locked && in_service && paid
    }
}
