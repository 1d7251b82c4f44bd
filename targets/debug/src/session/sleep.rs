//! Ends the sleep of idle firmware, as its architecture allows, so that it comes round to the
//! place where its step ends.

use super::Session;
use crate::plan::{Plan, TriggerId};
use crate::{PortResult, Register};

/// The barrier that often comes before a sleep.
const THUMB_DSB: &[u8] = &[0xbf, 0xf3, 0x4f, 0x8f];
/// A sleep belongs to a location that comes fewer bytes than this before it, in the same function.
const REACH: u64 = 32;

impl Session {
    /// Moves the core past a sleep, if it stands before one. An input that was dealt with before
    /// the sleep began could not end it, and would cost an idle RTOS a tick.
    pub(super) fn skip_sleep(&mut self, plan: &Plan, pc: u64) -> PortResult<bool> {
        let code = plan.firmware.bytes_at(pc);
        let barrier = if code.starts_with(THUMB_DSB) { THUMB_DSB.len() } else { 0 };
        let Some(sleep) = plan.firmware.architecture().sleep_length(&code[barrier..]) else {
            return Ok(false);
        };
        let next = (pc + barrier as u64 + sleep).wrapping_add(self.port.load_bias());
        self.port.set_register(Register::Pc, next).map(|()| true)
    }

    /// Has the sleep that belongs to `end` skipped once. Any other sleep, or a second, may be a hang.
    pub(super) fn wake_once(&mut self, plan: &Plan, end: TriggerId) {
        let sites = plan.triggers[end].sites.iter();
        self.wakes = sites.filter_map(|site| sleep_of(plan, site.address)).collect();
    }

    /// Like `wake_once`, for a core that a wait may have left in that sleep.
    pub(super) fn wake_after_wait(&mut self, plan: &Plan, end: TriggerId) -> PortResult<()> {
        self.wake_once(plan, end);
        if self.wakes.is_empty() {
            return Ok(());
        }
        let bias = self.port.load_bias();
        let pc = self.port.register(Register::Pc)?.wrapping_sub(bias);
        let sleep = sleep_before(plan, pc).unwrap_or(pc);
        if self.wakes.contains(&sleep) {
            // Only a change of its program counter wakes the built-in board.
            self.port.set_register(Register::Pc, sleep.wrapping_add(bias))?;
        }
        self.wake_at(plan, sleep)
    }

    pub(super) fn wake_at(&mut self, plan: &Plan, pc: u64) -> PortResult<()> {
        if self.wakes.contains(&pc) {
            self.wakes.clear();
            self.skip_sleep(plan, pc)?;
        }
        Ok(())
    }
}

/// The sleep that a core is in, if it is halted at this address.
pub fn sleep_before(plan: &Plan, pc: u64) -> Option<u64> {
    [2, 4].map(|length| pc.wrapping_sub(length)).into_iter().find(|&it| after(plan, it) == Some(pc))
}

fn sleep_of(plan: &Plan, place: u64) -> Option<u64> {
    let sleep = (place..place + REACH).step_by(2).find(|&it| after(plan, it).is_some())?;
    let function = |address| plan.firmware.frames_at(address).pop()?.function;
    (function(sleep) == function(place)).then_some(sleep)
}

/// The address of the next instruction, if this one sleeps.
fn after(plan: &Plan, address: u64) -> Option<u64> {
    Some(address + plan.firmware.architecture().sleep_length(plan.firmware.bytes_at(address))?)
}
