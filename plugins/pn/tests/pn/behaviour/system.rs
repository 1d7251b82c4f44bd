//! The steps of a net: what it may do between an input and the next time that it has settled.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use mutrig_sdk::views::net::Net;
use mutrig_sdk::{Event, Observation, Role, Scenario, Value};
use mutrig_vdm::{Formula, Scope};

use crate::reference::{self, Marking, Reached, reach};

/// The state before the boot, and its only input.
pub const OFF: Marking = Vec::new();
pub const BOOT: u32 = u32::MAX;

/// Past this many markings inside a step, or nodes in a search, the reference has no answer.
const INSIDE: usize = 40;
pub const NODES: usize = 120;

pub struct System {
    pub net: Net,
    pub scenario: Scenario,
    /// An input that never arrives.
    pub deaf_to: Option<u32>,
    /// `None` stands for deadlock.
    faults: Vec<Option<Formula>>,
    known: RefCell<BTreeMap<(Marking, u32), Option<Answers>>>,
}

#[derive(Clone, Default)]
pub struct Answers {
    pub ends: Vec<End>,
    /// It can give outputs for ever. The outputs of `ends` then mean nothing.
    pub hangs: bool,
}

#[derive(Clone)]
pub struct End {
    pub observation: Observation,
    pub state: Marking,
    /// One bit for each transition on the way.
    pub fired: u32,
}

impl System {
    pub fn new(net: Net, scenario: Scenario) -> Self {
        let scope: Scope = net.places.iter().map(|it| it.name.as_str()).zip(0..).collect();
        let faults = scenario.faults.iter().map(|it| Formula::parse(&it.when, &scope).ok());
        Self { faults: faults.collect(), net, scenario, deaf_to: None, known: RefCell::default() }
    }

    pub fn at_fault(&self, state: &Marking, fault: usize) -> bool {
        *state != OFF
            && match &self.faults[fault] {
                Some(formula) => formula.holds(&|place| state[place as usize].into()),
                None => reference::firings(&self.net, state).is_empty(),
            }
    }

    pub fn values(&self, state: &Marking) -> Vec<Value> {
        self.scenario.observed.iter().map(|&it| Value::Int(state[it as usize].into())).collect()
    }

    /// What may be sent in the state, whether it is enabled or not.
    pub fn alphabet(&self, state: &Marking) -> Vec<u32> {
        let inputs = (0..).zip(&self.scenario.roles).filter(|it| *it.1 == Role::Input);
        if *state == OFF { vec![BOOT] } else { inputs.map(|it| it.0).collect() }
    }

    /// The settled states.
    pub fn states(&self) -> Reached<Marking> {
        reach([OFF], NODES, |state| {
            Some(self.ends(state)?.into_iter().map(|it| it.state).collect())
        })
    }

    /// Where any input can lead.
    pub fn ends(&self, state: &Marking) -> Option<Vec<End>> {
        let ends = self.alphabet(state).into_iter().map(|it| Some(self.react(state, it)?.ends));
        Some(ends.collect::<Option<Vec<_>>>()?.concat())
    }

    pub fn can_hang(&self) -> bool {
        self.states().distances.keys().any(|state| {
            let mut answers = self.alphabet(state).into_iter().flat_map(|it| self.react(state, it));
            answers.any(|it| it.hangs)
        })
    }

    pub fn enables(&self, state: &Marking, input: u32) -> Option<bool> {
        self.react(state, input).map(|it| it.hangs || !it.ends.is_empty())
    }

    /// An input that is not enabled changes nothing.
    pub fn step(&self, state: &Marking, input: u32) -> Option<Answers> {
        if self.enables(state, input)? {
            return self.react(state, input);
        }
        Some(Answers { ends: vec![self.end(state, &[], 0)], hangs: false })
    }

    /// Has no ends if the input is not enabled.
    pub fn react(&self, state: &Marking, input: u32) -> Option<Answers> {
        let mut known = self.known.borrow_mut();
        let fire = || self.settle(self.starts(state, input)?);
        known.entry((state.clone(), input)).or_insert_with(fire).clone()
    }

    /// Where the input leads, at once or after silent actions, with the transitions on the way.
    fn starts(&self, state: &Marking, input: u32) -> Option<Vec<(Marking, u32)>> {
        if input == BOOT {
            return Some(vec![(reference::initial(&self.net), 0)]);
        }
        self.region([state.clone()], &[Role::Silent])?;
        let after = |role| {
            move |(state, fired): &(Marking, u32)| -> Vec<_> {
                let moves = self.moves(state, &[role]).into_iter();
                let sent = |action| role == Role::Silent || action == input;
                moves.filter(|it| sent(it.0)).map(|it| (it.2, fired | it.1)).collect()
            }
        };
        let before = reach([(state.clone(), 0)], usize::MAX, |it| Some(after(Role::Silent)(it)));
        let heard = before.distances.keys().filter(|_| self.deaf_to != Some(input));
        Some(heard.flat_map(after(Role::Input)).collect())
    }

    fn settle(&self, starts: Vec<(Marking, u32)>) -> Option<Answers> {
        const OWN: &[Role] = &[Role::Output, Role::Silent];
        let region = self.region(starts.iter().map(|it| it.0.clone()), OWN)?;
        let hangs = region.iter().any(|state| {
            let outputs = self.moves(state, &[Role::Output]).into_iter().map(|it| it.2);
            self.region(outputs, OWN).unwrap().contains(state)
        });
        let starts = starts.into_iter().map(|(state, fired)| (state, Vec::new(), fired));
        let runs = reach(starts, 50 * INSIDE, |(state, outputs, fired)| {
            let run = |(action, bit, next)| {
                let shown = self.scenario.roles[action as usize] == Role::Output && !hangs;
                (
                    next,
                    outputs.iter().copied().chain(shown.then_some(action)).collect(),
                    fired | bit,
                )
            };
            Some(self.moves(state, OWN).into_iter().map(run).collect())
        });
        let settled: BTreeSet<_> = region.iter().filter(|it| self.is_settled(it)).collect();
        let mut ends = BTreeMap::<_, u32>::new();
        for (state, outputs, fired) in runs.distances.keys().filter(|it| settled.contains(&it.0)) {
            *ends.entry((state, outputs)).or_default() |= fired;
        }
        let ends = ends.iter().map(|((state, outputs), &fired)| self.end(state, outputs, fired));
        runs.complete.then(|| Answers { ends: ends.collect(), hangs })
    }

    fn is_settled(&self, state: &Marking) -> bool {
        let inputs = |state| -> BTreeSet<u32> {
            self.moves(state, &[Role::Input]).iter().map(|it| it.0).collect()
        };
        let silent = self.moves(state, &[Role::Silent]);
        self.moves(state, &[Role::Output]).is_empty()
            && silent.iter().all(|(.., next)| {
                !inputs(state).is_subset(&inputs(next))
                    || self.region([next.clone()], &[Role::Silent]).unwrap().contains(state)
            })
    }

    fn region(
        &self,
        starts: impl IntoIterator<Item = Marking>,
        roles: &[Role],
    ) -> Option<BTreeSet<Marking>> {
        let next = |it: &Marking| Some(self.moves(it, roles).into_iter().map(|it| it.2).collect());
        let found = reach(starts, INSIDE, next);
        found.complete.then(|| found.distances.into_keys().collect())
    }

    /// Each with its action, the bit of its transition, and the marking after it.
    fn moves(&self, state: &Marking, roles: &[Role]) -> Vec<(u32, u32, Marking)> {
        let firings = reference::firings(&self.net, state).into_iter();
        let moves = firings.map(|(it, next)| (self.net.transitions[it].action, 1 << it, next));
        moves.filter(|it| roles.contains(&self.scenario.roles[it.0 as usize])).collect()
    }

    fn end(&self, state: &Marking, outputs: &[u32], fired: u32) -> End {
        let outputs = outputs.iter().copied().map(Event::plain).collect();
        let observation = Observation { outputs, values: self.values(state) };
        End { observation, state: state.clone(), fired }
    }
}
