//! What a system can do in one state.

use mutrig_sdk::{Event, Position, Value};

use crate::System;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub action: u32,
    /// Its index in the [`crate::Outline`]. A move of no listed transition has any larger number.
    pub transition: u32,
}

/// Something that happens in a move, as the criteria count it. Numbers are indices in the
/// [`crate::Outline`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Note {
    /// A transition fires, and the notes up to the next one are its own. A move that fires only
    /// [`Move::transition`] need not say so. One that fires several names them all, in order.
    Transition(u32),
    /// The move passes through a state of the diagram, which need not stay active.
    State(u32),
    Statement(u32),
    /// A guard or the condition of a branch has the value `outcome`. Bit i of `known` says that
    /// its condition i was evaluated, and bit i of `values` that it held.
    Decision {
        decision: u32,
        known: u64,
        values: u64,
        outcome: bool,
    },
    Read(u32),
    Write(u32),
}

/// Why a move leads to no state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It would go on for ever, like a hung target.
    Endless,
    /// A run-time error. That is a violation in the model, and a crash in a mutant.
    Error {
        /// The kind of violation, such as `error` or `assertion`.
        kind: &'static str,
        message: String,
        at: Option<Position>,
    },
}

/// What a move has besides its action and its state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    pub args: Vec<Value>,
    pub outputs: Vec<Event>,
    pub notes: Vec<Note>,
    /// If there is one, the move's state is empty.
    pub failure: Option<Failure>,
}

static NO_DETAIL: Detail =
    Detail { args: Vec::new(), outputs: Vec::new(), notes: Vec::new(), failure: None };

/// Collects the moves of one state.
///
/// For each move, first [`carry`](Self::carry), [`emit`](Self::emit) and [`note`](Self::note)
/// whatever it has, and then end it with [`push`](Self::push), [`fail`](Self::fail) or
/// [`refuse`](Self::refuse).
#[derive(Default)]
pub struct Moves {
    /// Any work that it took to choose them, beyond one look at the state. A unit is some 20 ns.
    pub extra_work: u64,
    /// Each with the end of its state in `bytes`.
    moves: Vec<(Move, usize)>,
    bytes: Vec<u8>,
    /// One for each move up to the last that has any, which may be the move in the making.
    details: Vec<Detail>,
    /// The notes of the guards that were false, each with its action.
    refusals: Vec<(u32, Vec<Note>)>,
    traced: bool,
    incomplete: bool,
}

impl Moves {
    /// Adds a move, whose state `write` appends to the bytes.
    #[inline]
    pub fn push(&mut self, made: Move, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        self.moves.push((made, self.bytes.len()));
    }

    /// Adds a move that leads to no state.
    pub fn fail(&mut self, made: Move, failure: Failure) {
        self.next().failure = Some(failure);
        self.push(made, |_| {});
    }

    /// Says that there is no move after all, since a guard of the action is false. Only a system
    /// that has emitted or noted something for the move needs to.
    pub fn refuse(&mut self, action: u32) {
        if self.details.len() > self.moves.len() {
            let notes = self.details.pop().into_iter().map(|detail| (action, detail.notes));
            self.refusals.extend(notes.filter(|(_, notes)| !notes.is_empty()));
        }
    }

    /// Gives the next move's action its arguments. [`System::moves_on`] need not.
    pub fn carry(&mut self, args: Vec<Value>) {
        self.next().args = args;
    }

    /// Adds an output to the next move, after its action and any earlier outputs. It is seen only
    /// if the scenario gives it the role of an output.
    pub fn emit(&mut self, output: Event) {
        self.next().outputs.push(output);
    }

    /// Whether notes are wanted. Most searches want none.
    #[inline]
    pub fn is_traced(&self) -> bool {
        self.traced
    }

    #[inline]
    pub fn note(&mut self, note: Note) {
        if self.traced {
            self.next().notes.push(note);
        }
    }

    /// Says that an abstraction cannot follow the real system here, so that it proves nothing.
    pub fn give_up(&mut self) {
        self.incomplete = true;
    }

    fn next(&mut self) -> &mut Detail {
        self.details.resize_with(self.moves.len() + 1, Detail::default);
        &mut self.details[self.moves.len()]
    }
}

/// The searches' side.
impl Moves {
    pub fn traced() -> Self {
        Self { traced: true, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.moves.clear();
        self.bytes.clear();
        self.details.clear();
        self.refusals.clear();
        (self.incomplete, self.extra_work) = (false, 0);
    }

    /// Replaces the moves with those of [`System::moves`]. False if the system gave up.
    pub fn load(&mut self, system: &impl System, state: &[u8]) -> bool {
        self.clear();
        system.moves(state, self);
        self.details.truncate(self.moves.len());
        !self.incomplete
    }

    /// Adds the moves of [`System::moves_on`]. False if the system gave up.
    pub fn add_event(&mut self, system: &impl System, state: &[u8], event: &Event) -> bool {
        let first = self.moves.len();
        system.moves_on(state, event, self);
        self.details.resize_with(self.moves.len(), Detail::default);
        self.details[first..].iter_mut().for_each(|detail| detail.args.clone_from(&event.args));
        !self.incomplete
    }

    /// Adds the moves of the action with all arguments that the state offers. False if there may
    /// be further moves of it.
    pub fn add_offers(&mut self, system: &impl System, state: &[u8], action: u32) -> bool {
        let offered = system.arguments(state, action);
        self.extra_work += offered.work;
        for args in offered.tuples {
            self.add_event(system, state, &Event { action, args });
        }
        !self.incomplete && !offered.sampled
    }

    /// Each move with its state, in the order of [`Self::detail`].
    pub fn iter(&self) -> impl Iterator<Item = (Move, &[u8])> {
        let mut start = 0;
        self.moves
            .iter()
            .map(move |&(made, end)| (made, &self.bytes[std::mem::replace(&mut start, end)..end]))
    }

    /// Whether the others do the same in the same order, by whatever transitions.
    pub(crate) fn are_like(&self, other: &Self) -> bool {
        let same = |index: usize| {
            let [own, theirs] =
                [self, other].map(|it| (it.moves[index].0.action, it.moves[index].1));
            own == theirs && self.detail(index) == other.detail(index)
        };
        self.moves.len() == other.moves.len()
            && self.bytes == other.bytes
            && (0..self.moves.len()).all(same)
    }

    /// Whether no move has any detail.
    pub fn are_plain(&self) -> bool {
        self.details.is_empty()
    }

    pub fn detail(&self, index: usize) -> &Detail {
        self.details.get(index).unwrap_or(&NO_DETAIL)
    }

    pub fn refusals(&self) -> &[(u32, Vec<Note>)] {
        &self.refusals
    }

    /// What it cost to find the moves and to store their states, as [`crate::Usage::work`].
    pub(crate) fn work(&self, state: &[u8]) -> u64 {
        let moves = 2 * self.moves.len() + 6 * self.details.len();
        self.extra_work + (4 + state.len() / 32 + moves + self.bytes.len() / 64) as u64
    }
}
