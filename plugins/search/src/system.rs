//! What a formalism tells the searches.

use mutrig_sdk::{Event, Message, Position, Result, Scenario, Signature, Value, Violation};

/// States and the moves between them. A state is any string of bytes, and equal states have equal
/// bytes.
pub trait System: Sync {
    fn initial(&self) -> Vec<u8>;
    /// Adds every move that the state enables, always in the same order.
    fn moves(&self, state: &[u8], moves: &mut Moves);
    fn answers(&self, state: &[u8], question: Question) -> bool;
    /// The transitions led from `earlier` to `later`. If they can certainly be repeated for ever,
    /// never returning to a state, these are the observables that grow. Otherwise there are none.
    fn pumped(&self, _earlier: &[u8], _later: &[u8], _transitions: &[u32]) -> Vec<u32> {
        Vec::new()
    }
}

/// The original system, as one scenario drives and watches it.
pub trait Model: System {
    type Mutant<'a>: Mutant
    where
        Self: 'a;

    fn scenario(&self) -> &Scenario;
    fn signature(&self) -> &Signature;
    /// The model's file.
    fn position(&self) -> &Position;
    /// The number of transitions.
    fn transitions(&self) -> usize;
    fn value(&self, state: &[u8], observable: u32) -> Value;
    /// Whether the scenario observes the same values in both states.
    fn alike(&self, one: &[u8], other: &[u8]) -> bool;
    /// The state, for people.
    fn describe(&self, state: &[u8]) -> String;
    /// Whether these observed values put a target in a state that answers the question, if they
    /// tell.
    fn shown(&self, values: &[Value], question: Question) -> Option<bool>;
    /// The observables that the expression of one of the scenario's faults names.
    fn reads(&self, fault: u32) -> Vec<u32>;
    /// A function that finds the first of the states in which a mutant [`Mutant::differs`].
    fn first_difference<'a>(
        &'a self,
        states: &[&[u8]],
    ) -> impl Fn(&Self::Mutant<'a>) -> Option<usize> + Sync {
        |mutant| states.iter().position(|state| mutant.differs(state))
    }
    /// `None` if the edits make no valid model. All mutants are kept at once, so it must be small.
    fn mutant(&self, edits: &Message) -> Result<Option<Self::Mutant<'_>>>;
}

/// A variant of a [`Model`], whose states are written in the same way. The optional methods make
/// searches shorter, and prove more.
pub trait Mutant: System + Send + Sized {
    /// False only if the mutant has the same moves as the original in this state.
    fn differs(&self, state: &[u8]) -> bool;
    /// The actions whose moves may differ from the original's.
    fn altered_actions(&self) -> Vec<u32>;
    /// True only if the mutant is proved, with no search, never to answer the question.
    fn avoids(&self, _: Question) -> bool {
        false
    }
    /// What directs a search for the question.
    fn guide(&self, _: Question) -> impl Guide {
        Unguided
    }
    /// A smaller system whose shortest way to the question's answer is no longer than the mutant's.
    /// It is run as if every action were an input.
    fn focused(&self, _: Question) -> Option<Self> {
        None
    }
    /// The search of a focused system found this way, or else did not end. This is a more faithful
    /// system to search next. `None` if the way is also the mutant's, or there is no such system.
    fn refined(&self, _way: Option<&[u32]>) -> Option<Self> {
        None
    }
    /// A finite system that can take every step that the mutant can, and is at fault wherever the
    /// mutant may be. With `faithful` it also shows the same values. `None` past the finest level.
    fn abstraction(&self, _level: usize, _faithful: bool) -> Option<Self> {
        None
    }
}

/// Knows something about the way from a mutant's states to an answer.
pub trait Guide {
    /// No way from the state has fewer inputs than this, and with `None` there is no way. A number
    /// up to `expected` tells the search nothing new. What it cost is added to `work`.
    fn distance(&mut self, state: &[u8], expected: u32, work: &mut u64) -> Option<u32>;
}

struct Unguided;

impl Guide for Unguided {
    fn distance(&mut self, _: &[u8], _: u32, _: &mut u64) -> Option<u32> {
        Some(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub action: u32,
    pub transition: u32,
}

/// The moves of one state, each with the state that it leads to.
#[derive(Default)]
pub struct Moves {
    /// Any work that it took to choose them, beyond one look at the state.
    pub extra_work: u64,
    /// Each with the end of its state in `bytes`.
    moves: Vec<(Move, usize)>,
    bytes: Vec<u8>,
    incomplete: bool,
}

impl Moves {
    /// Adds a move, whose state `write` appends to the bytes.
    #[inline]
    pub fn push(&mut self, made: Move, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        self.moves.push((made, self.bytes.len()));
    }

    /// Says that an abstraction cannot follow the real system here, so that it proves nothing.
    pub fn give_up(&mut self) {
        self.incomplete = true;
    }

    /// Replaces the moves with those of the state. False if the system gave up.
    pub(crate) fn load(&mut self, system: &impl System, state: &[u8]) -> bool {
        self.moves.clear();
        self.bytes.clear();
        (self.incomplete, self.extra_work) = (false, 0);
        system.moves(state, self);
        !self.incomplete
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Move, &[u8])> {
        let mut start = 0;
        self.moves
            .iter()
            .map(move |&(made, end)| (made, &self.bytes[std::mem::replace(&mut start, end)..end]))
    }

    /// What it cost to find the moves and to store their states, as [`crate::Usage::work`].
    pub(crate) fn work(&self, state: &[u8]) -> u64 {
        self.extra_work
            + (4 + state.len() / 32 + 2 * self.moves.len() + self.bytes.len() / 64) as u64
    }
}

/// Which states a search looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Those without moves.
    Deadlock,
    /// Those where the expression of this fault of the scenario holds.
    Fault(u32),
}

impl Question {
    /// One for each of the scenario's faults.
    pub fn of_faults(scenario: &Scenario) -> Vec<Self> {
        let ask = |(fault, index): (&mutrig_sdk::Fault, u32)| match fault.when.text.trim() {
            "deadlock" => Self::Deadlock,
            _ => Self::Fault(index),
        };
        scenario.faults.iter().zip(0..).map(ask).collect()
    }

    /// What `check` asks: the faults, or else deadlock.
    pub fn of_check(scenario: &Scenario) -> Vec<Self> {
        if scenario.faults.is_empty() { vec![Self::Deadlock] } else { Self::of_faults(scenario) }
    }

    /// Reports a way to a state that answers the question at `index` of [`Self::of_check`].
    pub fn violation(model: &impl Model, index: usize, actions: &[u32], end: &[u8]) -> Violation {
        let kind = match Self::of_check(model.scenario())[index] {
            Self::Deadlock => "deadlock",
            Self::Fault(_) => "fault",
        };
        Violation {
            kind: kind.into(),
            fault: (index < model.scenario().faults.len()).then_some(index as u32),
            steps: events(actions),
            state: model.describe(end),
            shortest: true,
            ..Violation::default()
        }
    }
}

pub(crate) fn events(actions: &[u32]) -> Vec<Event> {
    actions.iter().copied().map(Event::plain).collect()
}
