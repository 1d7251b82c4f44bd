//! The least that a formalism can be: a list of arrows between numbered states.

use mutrig_sdk::{
    Action, Fault, Message, Position, Result, Role, Scenario, Signature, Snippet, Unspecified,
    Value,
};
use mutrig_search::{Model, Move, Moves, Mutant, Outline, Part, Question, System};

/// From a state, by an action, to a state.
pub type Arrow = (u8, u32, u8);
/// The one state at fault.
pub const BAD: u8 = 99;

/// It starts in state 0. A mutant is its whole list of arrows.
pub struct Automaton {
    pub arrows: Vec<Arrow>,
    pub scenario: Scenario,
    signature: Signature,
    position: Position,
}

impl Automaton {
    /// Its state is observed.
    pub fn new(arrows: &[Arrow], roles: &[Role]) -> Self {
        let action = |(index, &role): (usize, _)| Action {
            name: index.to_string(),
            parameters: Vec::new(),
            role,
            inert: false,
        };
        let actions = roles.iter().enumerate().map(action).collect();
        let scenario = Scenario {
            roles: roles.to_vec(),
            observed: vec![0],
            unspecified: Unspecified::Ignored,
            setup: Vec::new(),
            faults: vec![Fault {
                name: "bad".into(),
                when: Snippet::new("test", "bad"),
                watched: false,
            }],
        };
        let signature =
            Signature { actions, observables: vec!["state".into()], ..Signature::default() };
        Self { arrows: arrows.to_vec(), scenario, signature, position: Position::whole("test") }
    }
}

impl System for Automaton {
    fn initial(&self) -> Vec<u8> {
        vec![0]
    }

    fn moves(&self, state: &[u8], moves: &mut Moves) {
        for (transition, &(from, action, to)) in (0..).zip(&self.arrows) {
            if state == [from] {
                moves.push(Move { action, transition }, |bytes| bytes.push(to));
            }
        }
    }

    fn answers(&self, state: &[u8], question: Question) -> bool {
        match question {
            Question::Deadlock => self.arrows.iter().all(|arrow| state != [arrow.0]),
            Question::Fault(_) => state == [BAD],
        }
    }
}

impl Mutant for Automaton {}

impl Model for Automaton {
    type Mutant<'a> = Self;

    fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn position(&self) -> &Position {
        &self.position
    }

    fn outline(&self) -> Outline {
        let transitions = self.arrows.iter().map(|arrow| Part::named(format!("{arrow:?}")));
        Outline { transitions: transitions.collect(), ..Outline::default() }
    }

    fn value(&self, state: &[u8], _: u32) -> Value {
        Value::Int(state[0].into())
    }

    fn describe(&self, state: &[u8]) -> String {
        state[0].to_string()
    }

    fn mutant(&self, edits: &Message) -> Result<Option<Self>> {
        Ok(Some(Self::new(&edits.decode::<Vec<Arrow>>()?, &self.scenario.roles)))
    }
}
