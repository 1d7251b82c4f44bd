//! What the notes of one move mean to the criteria.

use std::rc::Rc;

use hashbrown::HashMap;
use mutrig_sdk::Criterion;

use super::Item;
use super::conditions::Evaluation;
use crate::collections::{Numbered, sorted_set};
use crate::steps::{Graph, Hop};
use crate::{Note, Outline, Part, System};

/// A transition, and the set of its statements that ran.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Path {
    pub transition: u32,
    pub statements: Vec<u32>,
}

/// One transition of a move.
pub struct Firing {
    pub transition: u32,
    pub path: u32,
    /// The variables that it reads before it writes them.
    pub reads: Vec<u32>,
    pub writes: Vec<u32>,
}

pub struct Digest {
    pub action: u32,
    pub firings: Vec<Firing>,
    /// Those that do not depend on earlier moves.
    pub items: Vec<Item>,
}

/// Numbers all that the moves have shown so far.
pub struct Marks {
    pub outline: Outline,
    pub criteria: Vec<Criterion>,
    pub requirements: Numbered<String>,
    pub paths: Numbered<Path>,
    pub evaluations: Numbered<Evaluation>,
    /// By action, transition and notes.
    digests: HashMap<[u32; 3], Rc<Digest>>,
}

impl Marks {
    pub fn new(outline: Outline, criteria: &[Criterion]) -> Self {
        let parts = outline.states.iter().chain(&outline.transitions);
        let requirements = parts.flat_map(|part| &part.requirements).cloned().collect();
        let (paths, evaluations, digests) = Default::default();
        Self { outline, criteria: criteria.to_vec(), requirements, paths, evaluations, digests }
    }

    pub fn asks(&self, criterion: Criterion) -> bool {
        self.criteria.contains(&criterion)
    }

    /// Random walks are measured by their transitions.
    pub fn counts_transitions(&self) -> bool {
        self.asks(Criterion::Transitions) || self.asks(Criterion::Random)
    }

    /// Those made so far, in no order.
    pub fn digests(&self) -> impl Iterator<Item = &Digest> {
        self.digests.values().map(|digest| &**digest)
    }

    pub fn digest(&mut self, graph: &Graph<impl System>, hop: Hop) -> Rc<Digest> {
        let action = graph.alphabet.action(hop.label);
        let key = [action, hop.transition, hop.notes];
        if let Some(digest) = self.digests.get(&key) {
            return digest.clone();
        }
        let notes = &graph.notes[hop.notes];
        let (firings, mut items) = (self.firings(hop.transition, notes), Vec::new());
        for &Firing { transition, .. } in &firings {
            items.extend(self.counts_transitions().then_some(Item::Transition(transition)));
            items.extend(self.required(&self.outline.transitions[transition as usize]));
        }
        self.add_noted(notes, &mut items);
        self.digests.entry(key).or_insert(Rc::new(Digest { action, firings, items })).clone()
    }

    fn firings(&mut self, own: u32, notes: &[Note]) -> Vec<Firing> {
        // What comes before the first transition's note belongs to it too.
        let mut parts: Vec<(Option<u32>, Vec<Note>)> = vec![(None, Vec::new())];
        for &note in notes {
            match (note, parts.last_mut()) {
                (Note::Transition(next), Some((first @ None, _))) => *first = Some(next),
                (Note::Transition(next), _) => parts.push((Some(next), Vec::new())),
                (_, last) => last.into_iter().for_each(|(_, notes)| notes.push(note)),
            }
        }
        let listed = self.outline.transitions.len() as u32;
        let parts = parts.into_iter().map(|(transition, notes)| (transition.unwrap_or(own), notes));
        parts.filter(|part| part.0 < listed).map(|part| self.firing(part.0, &part.1)).collect()
    }

    fn firing(&mut self, transition: u32, notes: &[Note]) -> Firing {
        let (mut statements, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
        for &note in notes {
            match note {
                Note::Statement(statement) => statements.push(statement),
                Note::Read(variable) if !writes.contains(&variable) => reads.push(variable),
                Note::Write(variable) => writes.push(variable),
                _ => {}
            }
        }
        let path = self.paths.insert_full(Path { transition, statements: sorted_set(statements) });
        Firing {
            transition,
            path: path.0 as u32,
            reads: sorted_set(reads),
            writes: sorted_set(writes),
        }
    }

    /// Adds the states and evaluations among the notes.
    pub fn add_noted(&mut self, notes: &[Note], items: &mut Vec<Item>) {
        for &note in notes {
            match note {
                Note::State(state) => self.add_state(state, items),
                Note::Decision { decision, known, values, outcome }
                    if self.asks(Criterion::Conditions) =>
                {
                    let evaluation = Evaluation { decision, known, values, outcome };
                    items.push(Item::Evaluation(self.evaluations.insert_full(evaluation).0 as u32));
                }
                _ => {}
            }
        }
    }

    pub fn add_state(&self, state: u32, items: &mut Vec<Item>) {
        if let Some(part) = self.outline.states.get(state as usize) {
            items.extend(self.asks(Criterion::States).then_some(Item::State(state)));
            items.extend(self.required(part));
        }
    }

    fn required(&self, part: &Part) -> impl Iterator<Item = Item> {
        let names = part.requirements.iter().filter(|_| self.asks(Criterion::Requirements));
        names.filter_map(|name| {
            Some(Item::Requirement(self.requirements.get_index_of(name)? as u32))
        })
    }
}
