//! Finds out which processes have a side of a channel to themselves.
//!
//! A search assumes so until it sees a second user. If it has relied on the assumption by then, it
//! starts again. It cannot miss one: up to the first such use of a run, all was as it assumed. So
//! `xr` and `xs` are not needed, and a wrong one does no harm.

use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Send,
    Receive,
}

const SIDES: usize = 512;
/// Any other entry is a pid plus one.
const NOBODY: u16 = 0;
const SEVERAL: u16 = u16::MAX;

/// Who one machine has seen use each side.
pub struct Users {
    users: [Cell<u16>; SIDES],
    changed: Cell<bool>,
}

/// Who all machines have seen, and what a search has relied on.
pub struct Sides {
    users: [u16; SIDES],
    relied: [bool; SIDES],
    refuted: bool,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Send { Self::Receive } else { Self::Send }
    }

    fn of(self, channel: i32) -> usize {
        2 * usize::from(channel as u8) + self as usize
    }
}

fn join(one: u16, other: u16) -> u16 {
    if one == NOBODY || other == NOBODY || one == other { one.max(other) } else { SEVERAL }
}

impl Default for Users {
    fn default() -> Self {
        Self { users: [const { Cell::new(NOBODY) }; SIDES], changed: Cell::new(false) }
    }
}

impl Users {
    #[inline(always)]
    pub fn note(&self, channel: i32, side: Side, pid: u32) {
        let user = &self.users[side.of(channel)];
        let joined = join(user.get(), pid as u16 + 1);
        if user.replace(joined) != joined {
            self.changed.set(true);
        }
    }
}

impl Sides {
    pub fn unknown() -> Self {
        Self { users: [NOBODY; SIDES], relied: [false; SIDES], refuted: false }
    }

    pub fn shared() -> Self {
        Self { users: [SEVERAL; SIDES], ..Self::unknown() }
    }

    pub fn may_own(&self, channel: i32, side: Side, pid: u32) -> bool {
        join(self.users[side.of(channel)], pid as u16 + 1) != SEVERAL
    }

    /// Takes in what a machine has seen and relied on since the last time.
    pub fn learn(&mut self, seen: &Users, relied: &mut Vec<(i32, Side)>) {
        for side in relied.drain(..).map(|(channel, side)| side.of(channel)) {
            self.relied[side] = true;
            self.refuted |= self.users[side] == SEVERAL;
        }
        if seen.changed.take() {
            for ((user, seen), &relied) in self.users.iter_mut().zip(&seen.users).zip(&self.relied)
            {
                *user = join(*user, seen.get());
                self.refuted |= relied && *user == SEVERAL;
            }
        }
    }

    /// Whether the search has relied on something false.
    pub fn is_refuted(&self) -> bool {
        self.refuted
    }

    /// For the next search, which keeps what this one has learnt.
    pub fn again(&self) -> Self {
        Self { users: self.users, ..Self::unknown() }
    }
}
