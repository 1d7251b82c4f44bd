//! Seeded machines and their mutants.

use fastrand::Rng;

use super::machine::{Assignment, Less, Machine, PLACES, SET, TAU, Term, Transition};
use super::subject::Subject;

/// Only silent transitions leave it, and they lead elsewhere.
const TRANSIENT: u32 = PLACES - 1;

/// One in three has no data, and one answer at most to each input.
pub fn subject(rng: &mut Rng, samples: bool) -> Subject {
    let machine = if rng.u8(..3) == 0 { mealy(rng) } else { extended(rng) };
    let hidden = rng.bool();
    Subject::new(machine, samples, (0..3).filter(|_| !hidden && rng.bool()).collect())
}

fn mealy(rng: &mut Rng) -> Machine {
    let mut transitions = Vec::new();
    for (from, action) in (0..PLACES).flat_map(|place| [(place, 0), (place, 1)]) {
        let (shows, to) =
            (Vec::from_iter((rng.u8(..3) == 0).then_some(Term::Number(0))), rng.u32(..PLACES));
        let transition = Transition { from, action, shows, to, ..Transition::default() };
        transitions.extend((rng.u8(..8) > 0).then_some(transition));
    }
    Machine { start: 0, transitions, modulus: 1 }
}

fn extended(rng: &mut Rng) -> Machine {
    let transition = |_| {
        let from = rng.u32(..PLACES).min(rng.u32(..=PLACES));
        let action = if from == TRANSIENT { TAU } else { rng.u32(..=SET + 1).min(SET) };
        let assignment = |rng: &mut Rng| Assignment {
            only_if: (rng.u8(..3) == 0).then(|| less(rng, action)),
            variable: rng.u32(..2),
            value: term(rng, action),
            plus: if rng.u8(..16) == 0 { -1 } else { rng.i64(0..2) },
        };
        Transition {
            from,
            action,
            guard: (0..rng.u8(..3)).map(|_| less(rng, action)).collect(),
            body: (0..rng.u8(..3)).map(|_| assignment(rng)).collect(),
            shows: (0..rng.u8(..3)).map(|_| term(rng, action)).collect(),
            to: target(rng, action),
        }
    };
    Machine { start: 0, transitions: (0..8).map(transition).collect(), modulus: 3 }
}

fn target(rng: &mut Rng, action: u32) -> u32 {
    rng.u32(..if action == TAU { TRANSIENT } else { PLACES })
}

fn term(rng: &mut Rng, action: u32) -> Term {
    match rng.u8(..3) {
        0 if action == SET => Term::Argument,
        1 => Term::Number(rng.i64(0..5)),
        _ => Term::Variable(rng.u32(..2)),
    }
}

fn less(rng: &mut Rng, action: u32) -> Less {
    let (one, other) = (term(rng, action), Term::Number(rng.i64(1..6)));
    if rng.u8(..4) == 0 { Less(term(rng, action), one) } else { Less(one, other) }
}

pub fn mutant(rng: &mut Rng, original: &Machine) -> Machine {
    let mut machine = original.clone();
    let it = &mut machine.transitions[rng.usize(..original.transitions.len())];
    match rng.u8(..9) {
        0 => machine.start = rng.u32(..PLACES),
        1 => drop(it.shows.pop()),
        2 => drop(it.guard.pop()),
        3 if original.modulus > 1 => it.guard.push(less(rng, it.action)),
        4 => it.body.iter_mut().for_each(|assignment| assignment.plus -= 1),
        5 if it.action != TAU => it.from = rng.u32(..TRANSIENT),
        _ => it.to = target(rng, it.action),
    }
    machine
}
