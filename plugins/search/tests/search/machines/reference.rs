//! What a machine does and what the criteria count, by trying every input in every state.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use mutrig_sdk::{Criterion, Event, Observation, Value};
use mutrig_search::Note;

use super::machine::{Attempt, Machine, Outcome, State, TAU};
use super::subject::Subject;

/// One way to take a step.
#[derive(Clone, Default)]
pub struct Run {
    /// The refused ones too.
    pub attempts: Vec<Attempt>,
    /// `None` after a crash.
    pub end: Option<State>,
}

impl Run {
    pub fn fired(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(|it| it.outcome != Outcome::Refused)
    }

    pub fn observation(&self, subject: &Subject) -> Option<Observation> {
        let State { place, values } = self.end?;
        let value = |&index: &u32| Value::Int([place.into(), values[0], values[1]][index as usize]);
        let outputs = self.fired().flat_map(|it| it.outputs.clone()).collect();
        Some(Observation { outputs, values: subject.scenario.observed.iter().map(value).collect() })
    }
}

/// The runs on an input, or on the boot if there is none. One that is ignored has a run too.
pub fn runs(machine: &Machine, state: State, input: Option<&Event>) -> Vec<Run> {
    let (refused, fired): (Vec<Attempt>, Vec<Attempt>) = machine
        .attempts(state, input.unwrap_or(&Event::plain(TAU)))
        .into_iter()
        .partition(|it| it.outcome == Outcome::Refused);
    if fired.is_empty() {
        return vec![Run { attempts: refused, end: Some(state) }];
    }
    let go_on = |attempt: Attempt| {
        let Outcome::Reached(next) = attempt.outcome else { return vec![Run::default()] };
        let before = [refused.clone(), vec![attempt]].concat();
        let join = |run: Run| Run { attempts: [before.clone(), run.attempts].concat(), ..run };
        runs(machine, next, None).into_iter().map(join).collect()
    };
    fired.into_iter().flat_map(go_on).collect()
}

/// Each node with its distance.
pub fn reach<T: Ord + Clone>(
    roots: Vec<T>,
    mut next: impl FnMut(&T) -> Vec<T>,
) -> BTreeMap<T, usize> {
    let (mut queue, mut found) =
        (VecDeque::from_iter(roots.into_iter().map(|it| (it, 0))), BTreeMap::new());
    while let Some((node, distance)) = queue.pop_front() {
        found.entry(node).or_insert_with_key(|node| {
            queue.extend(next(node).into_iter().map(|it| (it, distance + 1)));
            distance
        });
    }
    found
}

/// The settled states, with `None` for a crash.
pub fn states(subject: &Subject) -> BTreeMap<Option<State>, usize> {
    let (machine, inputs) = (&subject.machine, subject.inputs());
    reach(vec![Some(machine.first())], |state| {
        let all = state
            .iter()
            .flat_map(|&state| inputs.iter().flat_map(move |it| runs(machine, state, Some(it))));
        all.map(|run| run.end).collect()
    })
}

/// A target's state and those of a correct one that looks the same, or `None` once there are none.
type Pair = Option<(State, BTreeSet<State>)>;

fn send(subject: &Subject, target: &Machine, pair: &Pair, input: Option<&Event>) -> Vec<Pair> {
    let Some((state, belief)) = pair else { return vec![None] };
    let allowed: Vec<Run> =
        belief.iter().flat_map(|&it| runs(&subject.machine, it, input)).collect();
    let after = |run: Run| {
        let alike = allowed.iter().filter(|it| it.observation(subject) == run.observation(subject));
        Some((run.end?, alike.filter_map(|it| it.end).collect::<BTreeSet<_>>()))
            .filter(|it| !it.1.is_empty())
    };
    runs(target, *state, input).into_iter().map(after).collect()
}

fn boot(subject: &Subject, target: &Machine) -> Vec<Pair> {
    send(subject, target, &Some((target.first(), [subject.machine.first()].into())), None)
}

pub fn can_kill(subject: &Subject, target: &Machine) -> bool {
    let inputs = subject.inputs();
    let next =
        |pair: &Pair| inputs.iter().flat_map(|it| send(subject, target, pair, Some(it))).collect();
    reach(boot(subject, target), next).contains_key(&None)
}

pub fn kills(subject: &Subject, target: &Machine, inputs: &[Event]) -> bool {
    let step = |pairs: BTreeSet<Pair>, input| {
        pairs.iter().flat_map(|it| send(subject, target, it, Some(input))).collect()
    };
    inputs.iter().fold(boot(subject, target).into_iter().collect(), step).contains(&None)
}

/// What a run has done that matters to later items.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct History {
    paths: Vec<(u32, Vec<Note>)>,
    writers: [Option<u32>; 2],
}

/// The items that runs have passed, as text.
#[derive(Default)]
pub struct Items {
    named: BTreeSet<String>,
    decisions: BTreeSet<(u32, u64, u64, bool)>,
}

impl Items {
    pub fn feasible(subject: &Subject, criterion: Criterion) -> Self {
        let (machine, inputs, mut items) = (&subject.machine, subject.inputs(), Self::default());
        reach(vec![(machine.first(), History::default())], |(state, history)| {
            let all = inputs.iter().flat_map(|input| runs(machine, *state, Some(input)));
            all.map(|run| (run.end.unwrap(), items.pass(machine, criterion, history.clone(), &run)))
                .collect()
        });
        items
    }

    /// The machine must have one run on each input.
    pub fn passed(machine: &Machine, criterion: Criterion, tests: &[Vec<Event>]) -> Self {
        let mut items = Self::default();
        for inputs in tests {
            let (mut state, mut history) = (machine.first(), History::default());
            for input in [None].into_iter().chain(inputs.iter().map(Some)) {
                let run = &runs(machine, state, input)[0];
                (state, history) = (run.end.unwrap(), items.pass(machine, criterion, history, run));
            }
        }
        items
    }

    fn pass(
        &mut self,
        machine: &Machine,
        criterion: Criterion,
        mut history: History,
        run: &Run,
    ) -> History {
        for note in run.attempts.iter().flat_map(|it| &it.notes) {
            if let (Criterion::Conditions, &Note::Decision { decision, known, values, outcome }) =
                (criterion, note)
            {
                self.decisions.insert((decision, known, values, outcome));
            }
        }
        self.named.extend((criterion == Criterion::States).then(|| machine.start.to_string()));
        for Attempt { transition, notes, .. } in run.fired() {
            let fired = &machine.transitions[*transition as usize];
            match criterion {
                Criterion::States => self.named.extend([fired.to.to_string()]),
                Criterion::Transitions => self.named.extend([transition.to_string()]),
                Criterion::Requirements => self.named.extend([fired.from.to_string()]),
                Criterion::Switch(switches) => {
                    let statements = notes.iter().filter(|it| matches!(it, Note::Statement(_)));
                    history.paths.push((*transition, statements.copied().collect()));
                    if history.paths.len() > switches as usize {
                        self.named.insert(format!("{:?}", history.paths));
                        history.paths.remove(0);
                    }
                }
                Criterion::DefUse => self.flow(&mut history, *transition, notes),
                _ => {}
            }
        }
        history
    }

    fn flow(&mut self, history: &mut History, transition: u32, notes: &[Note]) {
        for (index, note) in notes.iter().enumerate() {
            match *note {
                Note::Read(variable) if !notes[..index].contains(&Note::Write(variable)) => {
                    let writer = history.writers[variable as usize];
                    self.named.insert(format!("{variable} {writer:?} {transition}"));
                }
                Note::Write(variable) => history.writers[variable as usize] = Some(transition),
                _ => {}
            }
        }
    }

    /// A condition of a conjunction decides if the guard both held, and failed at that condition.
    pub fn count(&self) -> u64 {
        let held = |decision| self.decisions.iter().any(|it| it.0 == decision && it.3);
        (self.named.len() + self.decisions.iter().filter(|it| !it.3 && held(it.0)).count()) as u64
    }
}
