//! What an automaton does. From this the search crate makes checks, suites and the oracle.

use mutrig_sdk::{
    Action, Behaviour, Error, Message, Position, Result, Role, Scenario, Signature, Value,
};
use mutrig_search::{Model, Move, Moves, Mutant, Outline, Part, Question, System};

use crate::automaton::Automaton;

pub fn behaviour(automaton: Automaton, file: Position) -> Box<dyn Behaviour> {
    mutrig_search::behaviour(signature(&automaton), move |scenario| {
        let mut faults = scenario.faults.iter().zip(Question::of_faults(scenario));
        if let Some((fault, _)) = faults.find(|(_, question)| *question != Question::Deadlock) {
            return Err(fault.when.error("an automaton's only fault is `deadlock`").into());
        }
        Ok(Driven {
            automaton: automaton.clone(),
            signature: signature(&automaton),
            scenario: scenario.clone(),
            file: file.clone(),
        })
    })
}

/// The names that a campaign can bind.
fn signature(automaton: &Automaton) -> Signature {
    let action = |(input, name): (usize, &String)| Action {
        name: name.clone(),
        parameters: Vec::new(),
        role: Role::Input,
        inert: automaton.transitions.iter().all(|it| it.input != input || it.source == it.target),
    };
    Signature {
        actions: automaton.inputs.iter().enumerate().map(action).collect(),
        observables: vec!["state".into()],
        words: automaton.states.clone(),
        ..Signature::default()
    }
}

/// The searches keep a state as bytes.
fn index(state: &[u8]) -> usize {
    usize::from_le_bytes(state.try_into().expect("`moves` or `initial` wrote the state"))
}

impl System for Automaton {
    fn initial(&self) -> Vec<u8> {
        0usize.to_le_bytes().into()
    }

    fn moves(&self, state: &[u8], moves: &mut Moves) {
        for (transition, it) in (0..).zip(&self.transitions) {
            if it.source == index(state) {
                let made = Move { action: it.input as u32, transition };
                moves.push(made, |next| next.extend(it.target.to_le_bytes()));
            }
        }
    }

    /// Only deadlock is ever asked.
    fn answers(&self, state: &[u8], _: Question) -> bool {
        self.transitions.iter().all(|it| it.source != index(state))
    }
}

impl Mutant for Automaton {}

/// The original, as one campaign drives and watches it.
struct Driven {
    automaton: Automaton,
    signature: Signature,
    scenario: Scenario,
    file: Position,
}

impl System for Driven {
    fn initial(&self) -> Vec<u8> {
        self.automaton.initial()
    }

    fn moves(&self, state: &[u8], moves: &mut Moves) {
        self.automaton.moves(state, moves);
    }

    fn answers(&self, state: &[u8], question: Question) -> bool {
        self.automaton.answers(state, question)
    }
}

impl Model for Driven {
    type Mutant<'a> = Automaton;

    fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn position(&self) -> &Position {
        &self.file
    }

    fn outline(&self) -> Outline {
        let lines = self.automaton.transitions.iter().map(|it| self.automaton.line(it));
        Outline { transitions: lines.map(Part::named).collect(), ..Outline::default() }
    }

    fn value(&self, state: &[u8], _observable: u32) -> Value {
        Value::Text(self.describe(state))
    }

    fn describe(&self, state: &[u8]) -> String {
        self.automaton.states[index(state)].clone()
    }

    fn mutant(&self, edits: &Message) -> Result<Option<Automaton>> {
        match self.automaton.edited(edits) {
            Err(Error::InvalidMutant(_)) => Ok(None),
            mutant => mutant.map(Some),
        }
    }
}
