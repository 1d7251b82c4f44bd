//! A machine as the searches see it.

use std::collections::BTreeSet;

use mutrig_sdk::{Action, Event, Message, Position, Result, Role, Scenario, Signature, Value};
use mutrig_search::{
    Arguments, Decision, Failure, Model, Move, Moves, Mutant, Outline, Part, Question, System,
};

use super::machine::{
    DOMAIN, Less, Machine, Outcome, PLACES, PLAIN_INPUTS, SET, State, TAU, Term, set,
};

#[derive(Clone, Debug)]
pub struct Subject {
    pub machine: Machine,
    /// It offers only the arguments beside those that its guards compare with.
    pub samples: bool,
    pub scenario: Scenario,
    signature: Signature,
    position: Position,
}

impl Subject {
    /// The observables are the place and the variables.
    pub fn new(machine: Machine, samples: bool, observed: Vec<u32>) -> Self {
        let roles = vec![Role::Input, Role::Input, Role::Input, Role::Output, Role::Silent];
        let sets = machine.transitions.iter().any(|it| it.action == SET);
        let action = |(name, &role): (&str, _)| {
            let parameters =
                Vec::from_iter((name == "set" && sets || name == "show").then(|| "p".into()));
            Action { name: name.into(), parameters, role, inert: false }
        };
        let actions =
            ["a", "b", "set", "show", "tau"].into_iter().zip(&roles).map(action).collect();
        let observables = ["place", "x", "y"].map(String::from).into();
        let signature = Signature { actions, observables, ..Signature::default() };
        let scenario = Scenario { roles, observed, ..Scenario::default() };
        Self { machine, samples, scenario, signature, position: Position::whole("test") }
    }

    /// Every input that a test may send.
    pub fn inputs(&self) -> Vec<Event> {
        let sets = !self.signature.actions[SET as usize].parameters.is_empty();
        PLAIN_INPUTS.map(Event::plain).into_iter().chain(DOMAIN.filter(|_| sets).map(set)).collect()
    }
}

fn bytes(state: State) -> Vec<u8> {
    [state.place.into(), state.values[0], state.values[1]].map(i64::to_le_bytes).concat()
}

fn read(bytes: &[u8]) -> State {
    let number = |index: usize| i64::from_le_bytes(bytes.as_chunks().0[index]);
    State { place: number(0) as u32, values: [number(1), number(2)] }
}

impl System for Subject {
    fn initial(&self) -> Vec<u8> {
        bytes(self.machine.first())
    }

    fn moves(&self, state: &[u8], moves: &mut Moves) {
        for action in PLAIN_INPUTS.into_iter().chain([TAU]) {
            self.moves_on(state, &Event::plain(action), moves);
        }
    }

    fn arguments(&self, state: &[u8], action: u32) -> Arguments {
        let state = read(state);
        let leaving = self
            .machine
            .transitions
            .iter()
            .filter(|it| (it.from, it.action) == (state.place, action));
        let guards =
            || leaving.clone().flat_map(|it| &it.guard).flat_map(|&Less(one, other)| [one, other]);
        let borders =
            |value: i64| guards().any(|it: Term| it.of(state, 0, &mut vec![]).abs_diff(value) <= 1);
        let any = action == SET && leaving.clone().next().is_some();
        let values = DOMAIN.filter(|&value| any && (!self.samples || value == 0 || borders(value)));
        Arguments {
            tuples: values.map(|it| set(it).args).collect(),
            sampled: any && self.samples,
            work: 0,
        }
    }

    fn moves_on(&self, state: &[u8], event: &Event, moves: &mut Moves) {
        for attempt in self.machine.attempts(read(state), event) {
            attempt.notes.into_iter().for_each(|note| moves.note(note));
            attempt.outputs.into_iter().for_each(|output| moves.emit(output));
            let made = Move { action: event.action, transition: attempt.transition };
            match attempt.outcome {
                Outcome::Refused => moves.refuse(event.action),
                Outcome::Reached(next) => moves.push(made, |written| written.extend(bytes(next))),
                Outcome::Failed => {
                    moves.fail(
                        made,
                        Failure::Error { kind: "error", message: "below zero".into(), at: None },
                    );
                }
            }
        }
    }

    fn answers(&self, _: &[u8], _: Question) -> bool {
        false
    }
}

impl Model for Subject {
    type Mutant<'a> = Variant<'a>;

    fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn position(&self) -> &Position {
        &self.position
    }

    /// Each transition has the requirement of the place that it leaves.
    fn outline(&self) -> Outline {
        let transitions = || self.machine.transitions.iter().enumerate();
        let part = |name, place: u32| Part {
            requirements: vec![format!("R{place}")],
            ..Part::named(name)
        };
        let decision = |conditions| Decision {
            name: "guard".into(),
            conditions: vec!["less".into(); conditions],
        };
        let writes = transitions().any(|(_, it)| !it.body.is_empty());
        Outline {
            lines: Vec::new(),
            states: (0..PLACES).map(|place| Part::named(format!("s{place}"))).collect(),
            transitions: transitions()
                .map(|(index, it)| part(format!("t{index}"), it.from))
                .collect(),
            statements: vec!["assignment".into(); 2 * transitions().count()],
            decisions: transitions().map(|(_, it)| decision(it.guard.len())).collect(),
            variables: ["x", "y"].into_iter().filter(|_| writes).map(String::from).collect(),
        }
    }

    fn value(&self, state: &[u8], observable: u32) -> Value {
        Value::Int(i64::from_le_bytes(state.as_chunks().0[observable as usize]))
    }

    fn describe(&self, state: &[u8]) -> String {
        format!("{:?}", read(state))
    }

    fn mutant(&self, edits: &Message) -> Result<Option<Variant<'_>>> {
        Ok(Some(Variant {
            original: &self.machine,
            own: Self { machine: edits.decode()?, ..self.clone() },
        }))
    }

    fn misfit(&self, event: &Event) -> Option<String> {
        (!self.inputs().contains(event)).then(|| "out of range".into())
    }

    fn active(&self, state: &[u8]) -> Vec<u32> {
        vec![read(state).place]
    }
}

pub struct Variant<'a> {
    original: &'a Machine,
    own: Subject,
}

impl Variant<'_> {
    /// The place and action of each transition that is changed, before and after.
    fn changes(&self) -> impl Iterator<Item = (u32, u32)> {
        let pairs = self.original.transitions.iter().zip(&self.own.machine.transitions);
        pairs
            .filter(|(old, new)| old != new)
            .flat_map(|(old, new)| [old, new])
            .map(|it| (it.from, it.action))
    }
}

impl System for Variant<'_> {
    fn initial(&self) -> Vec<u8> {
        self.own.initial()
    }

    fn moves(&self, state: &[u8], moves: &mut Moves) {
        self.own.moves(state, moves);
    }

    fn arguments(&self, state: &[u8], action: u32) -> Arguments {
        self.own.arguments(state, action)
    }

    fn moves_on(&self, state: &[u8], event: &Event, moves: &mut Moves) {
        self.own.moves_on(state, event, moves);
    }

    fn answers(&self, _: &[u8], _: Question) -> bool {
        false
    }
}

impl Mutant for Variant<'_> {
    fn differs(&self, state: &[u8]) -> bool {
        self.changes().any(|(place, _)| place == read(state).place)
    }

    fn altered_actions(&self) -> Option<Vec<u32>> {
        Some(BTreeSet::from_iter(self.changes().map(|(_, action)| action)).into_iter().collect())
    }
}
