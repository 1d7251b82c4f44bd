//! Watches the machine make some steps, to see what they read and what they do to a key.

use crate::check::codec::Codec;
use crate::check::worker::Worker;
use crate::machine::{Alarm, Machine, Move, Outcome};

#[derive(Default)]
pub struct Lesson {
    /// The bits of the key that the steps depend on.
    pub read: Vec<u64>,
    /// For each successor, the bits of the key that it keeps and then those that it sets.
    pub changes: Vec<u64>,
}

/// How many successors a lesson has, and how much work they were. It fits a leaf's note.
#[derive(Clone, Copy)]
pub struct Size(pub u32);

impl Size {
    const COUNT_BITS: u32 = 10;

    fn new(count: usize, work: u64) -> Option<Self> {
        let fits = count < 1 << Self::COUNT_BITS && work < (u32::MAX >> Self::COUNT_BITS).into();
        fits.then_some(Self((work as u32) << Self::COUNT_BITS | count as u32))
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0 as usize % (1 << Self::COUNT_BITS)
    }

    #[inline(always)]
    pub fn work(self) -> u64 {
        (self.0 >> Self::COUNT_BITS).into()
    }
}

impl Lesson {
    /// Expands as [`Worker::expand_by`] does. `None` if that is not to be remembered: it raised an
    /// alarm, changed a bit that has no place yet, or is too large.
    pub fn take<'a>(
        &mut self,
        worker: &mut Worker<'a>,
        codec: &Codec,
        list: impl FnOnce(&Machine<'a>, &mut Vec<Move>),
        alarm: &mut dyn FnMut(Alarm),
    ) -> Option<Size> {
        let (Self { read, changes }, Worker { machine, stepper, keys, cursor, moves, .. }) =
            (self, worker);
        let (width, work, mut regular) = (codec.width(), stepper.work, true);
        changes.clear();
        moves.clear();
        machine.note_reads();
        list(machine, moves);
        for made in moves.iter() {
            stepper.follow(machine, made, &mut |machine, _, outcome| {
                if let Outcome::Alarm(raised) = outcome {
                    regular = false;
                    return alarm(raised);
                }
                regular &= codec.pack(cursor, machine, keys);
                let start = changes.len();
                changes.resize(start + 2 * width, 0);
                let (written, set) = changes[start..].split_at_mut(width);
                machine.changes.iter().for_each(|&(cell, _)| codec.mark(cell, written));
                for ((bits, set), word) in written.iter_mut().zip(set).zip(keys.last(width)) {
                    (*bits, *set) = (!*bits, *bits & word);
                }
            });
        }
        read.clear();
        read.resize(width, 0);
        machine.take_reads(|cell| codec.mark(cell, read));
        Size::new(changes.len() / (2 * width), stepper.work - work).filter(|_| regular)
    }
}
