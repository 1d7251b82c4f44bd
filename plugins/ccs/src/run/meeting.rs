//! What a process offers, and which of its parts can shake hands.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::process::{Leaf, Process};
use crate::program::{Program, Term};

/// A possible step, or one end of it.
#[derive(Clone, Copy)]
pub struct Meeting<'a> {
    /// Its name where the two ends meet, or else outside.
    pub action: u32,
    /// Its name outside, unless it is restricted.
    pub outside: Option<u32>,
    pub sender: Option<Party<'a>>,
    pub receiver: Option<Party<'a>>,
    /// It needs nothing from outside.
    pub whole: bool,
}

#[derive(Clone, Copy)]
pub struct Party<'a> {
    pub leaf: &'a Leaf,
    /// Stands for its place among the parallel processes.
    pub process: u32,
}

impl<'a> Meeting<'a> {
    pub fn parties(&self) -> impl Iterator<Item = Party<'a>> + use<'a> {
        self.sender.into_iter().chain(self.receiver)
    }

    fn with(self, other: Self) -> Option<Self> {
        let fits = self.action == other.action && self.sender.is_some() != other.sender.is_some();
        let (sender, receiver) = (self.sender.or(other.sender), self.receiver.or(other.receiver));
        (fits && !self.whole && !other.whole).then_some(Self {
            sender,
            receiver,
            whole: true,
            ..self
        })
    }
}

pub fn meetings<'a>(program: &Program, process: &'a Process) -> Vec<Meeting<'a>> {
    let mut meetings = Vec::new();
    gather(program, process, 0, &mut meetings);
    meetings
}

fn gather<'a>(program: &Program, process: &'a Process, place: u32, all: &mut Vec<Meeting<'a>>) {
    let first = all.len();
    match process {
        Process::Stop => {}
        Process::Prefix(leaf) => {
            let (term, party) = (&program.terms[leaf.term], Some(Party { leaf, process: place }));
            let sends = matches!(term, Term::Output { .. });
            all.extend(term.action().map(|action| Meeting {
                action,
                outside: Some(action),
                sender: party.filter(|_| sends),
                receiver: party.filter(|_| !sends),
                whole: program.spontaneous.contains(&action),
            }));
        }
        Process::Choice(branches) => branches.iter().for_each(|it| gather(program, it, place, all)),
        Process::Parallel(parts) => {
            let mut handshakes = Vec::new();
            for (index, part) in parts.iter().enumerate() {
                let own = all.len();
                gather(program, part, within(place, index), all);
                for &later in &all[own..] {
                    handshakes
                        .extend(all[first..own].iter().filter_map(|earlier| earlier.with(later)));
                }
            }
            all.append(&mut handshakes);
        }
        Process::Scoped(scope, inner) => {
            gather(program, inner, place, all);
            for mut meeting in all.split_off(first) {
                meeting.outside = meeting.outside.and_then(|it| program.terms[*scope].outside(it));
                match meeting.outside {
                    _ if meeting.whole => all.push(meeting),
                    Some(action) => all.push(Meeting { action, ..meeting }),
                    None => {}
                }
            }
        }
    }
}

fn within(place: u32, index: usize) -> u32 {
    let mut hasher = DefaultHasher::new();
    place.hash(&mut hasher);
    (hasher.finish() as u32).wrapping_add(index as u32)
}
