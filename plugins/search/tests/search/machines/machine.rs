//! A state machine with two variables, an input with an argument, and outputs.

use mutrig_sdk::{Event, Value};
use mutrig_search::Note;
use serde::{Deserialize, Serialize};

pub const PLAIN_INPUTS: [u32; 2] = [0, 1];
/// The input with a parameter, and its domain.
pub const SET: u32 = 2;
pub const DOMAIN: std::ops::Range<i64> = 0..7;
/// The output, which has an argument.
pub const SHOW: u32 = 3;
pub const TAU: u32 = 4;
pub const PLACES: u32 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    pub start: u32,
    pub transitions: Vec<Transition>,
    /// Variables wrap around here. Below zero they fail.
    pub modulus: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    pub from: u32,
    pub action: u32,
    /// All must hold.
    pub guard: Vec<Less>,
    pub body: Vec<Assignment>,
    pub shows: Vec<Term>,
    pub to: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Term {
    Number(i64),
    Variable(u32),
    Argument,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Less(pub Term, pub Term);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub only_if: Option<Less>,
    pub variable: u32,
    pub value: Term,
    pub plus: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    pub place: u32,
    pub values: [i64; 2],
}

/// An attempt to fire one transition.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub transition: u32,
    pub notes: Vec<Note>,
    pub outputs: Vec<Event>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Refused,
    Failed,
    Reached(State),
}

impl Term {
    pub fn of(self, state: State, argument: i64, notes: &mut Vec<Note>) -> i64 {
        match self {
            Self::Number(number) => number,
            Self::Argument => argument,
            Self::Variable(variable) => {
                notes.push(Note::Read(variable));
                state.values[variable as usize]
            }
        }
    }
}

impl Less {
    fn holds(self, state: State, argument: i64, notes: &mut Vec<Note>) -> bool {
        self.0.of(state, argument, notes) < self.1.of(state, argument, notes)
    }
}

impl Machine {
    pub fn first(&self) -> State {
        State { place: self.start, values: [0; 2] }
    }

    /// Those of the transitions that leave the state on the event.
    pub fn attempts(&self, state: State, event: &Event) -> Vec<Attempt> {
        let argument = if let [Value::Int(argument)] = event.args[..] { argument } else { 0 };
        let leaves = |it: &Transition| (it.from, it.action) == (state.place, event.action);
        let leaving = (0..self.transitions.len()).filter(|&it| leaves(&self.transitions[it]));
        leaving.map(|index| self.attempt(index as u32, state, argument)).collect()
    }

    fn attempt(&self, transition: u32, mut state: State, argument: i64) -> Attempt {
        let Transition { guard, body, shows, to, .. } = &self.transitions[transition as usize];
        let mut it =
            Attempt { transition, notes: vec![], outputs: vec![], outcome: Outcome::Refused };
        let held =
            guard.iter().take_while(|less| less.holds(state, argument, &mut it.notes)).count();
        let (outcome, values) = (held == guard.len(), (1 << held) - 1);
        let known = if outcome { values } else { 2 * values + 1 };
        it.notes.push(Note::Decision { decision: transition, known, values, outcome });
        if !outcome {
            return it;
        }
        for (assignment, index) in body.iter().zip(2 * transition..) {
            if assignment.only_if.is_none_or(|less| less.holds(state, argument, &mut it.notes)) {
                let value = assignment.value.of(state, argument, &mut it.notes) + assignment.plus;
                if value < 0 {
                    return Attempt { outcome: Outcome::Failed, ..it };
                }
                state.values[assignment.variable as usize] = value % self.modulus;
                it.notes.extend([Note::Statement(index), Note::Write(assignment.variable)]);
            }
        }
        for term in shows {
            let args = vec![Value::Int(term.of(state, argument, &mut it.notes))];
            it.outputs.push(Event { action: SHOW, args });
        }
        Attempt { outcome: Outcome::Reached(State { place: *to, ..state }), ..it }
    }
}

pub fn set(argument: i64) -> Event {
    Event { action: SET, args: vec![Value::Int(argument)] }
}
