//! Temporal logic, against its definition on runs that end in a loop.

mod runs;
mod syntax;

use fastrand::Rng;
use mutrig_search::ltl::Connective::*;
use mutrig_search::ltl::Formula;

const ATOMS: u32 = 3;

fn random_formula(rng: &mut Rng, depth: u32, next: bool) -> Formula {
    if depth == 0 || rng.u8(..8) == 0 {
        return if rng.u8(..12) == 0 {
            Formula::Constant(rng.bool())
        } else {
            Formula::Atom(rng.u32(..ATOMS))
        };
    }
    let kind = rng.usize(..13);
    let mut operand = || Box::new(random_formula(rng, depth - 1, next));
    match kind {
        7 | 8 => Formula::Always(operand()),
        9 | 10 => Formula::Eventually(operand()),
        11 if next => Formula::Next(operand()),
        11 | 12 => Formula::Not(operand()),
        _ => {
            let connectives = [And, Or, Implies, Equivalent, Until, WeakUntil, Release];
            Formula::Binary(connectives[kind], operand(), operand())
        }
    }
}

/// The formula's truth at each place of a word whose last letter leads back to `again`.
fn truth(formula: &Formula, word: &[u8], again: usize) -> Vec<bool> {
    let of = |formula| truth(formula, word, again);
    let future = |from: usize| (from..word.len()).chain(again..word.len());
    let place = |holds: &dyn Fn(usize) -> bool| (0..word.len()).map(holds).collect();
    match formula {
        Formula::Constant(value) => place(&|_| *value),
        Formula::Atom(atom) => place(&|at| word[at] >> atom & 1 == 1),
        Formula::Not(inner)
        | Formula::Next(inner)
        | Formula::Always(inner)
        | Formula::Eventually(inner) => {
            let inner = of(inner);
            place(&|at| match formula {
                Formula::Not(_) => !inner[at],
                Formula::Next(_) => inner[future(at).nth(1).unwrap()],
                Formula::Always(_) => future(at).all(|at| inner[at]),
                _ => future(at).any(|at| inner[at]),
            })
        }
        Formula::Binary(connective, left, right) => {
            let (left, right) = (of(left), of(right));
            let first = |at, stops: &dyn Fn(usize) -> bool| future(at).find(|&at| stops(at));
            place(&|at| match connective {
                And => left[at] && right[at],
                Or => left[at] || right[at],
                Implies => !left[at] || right[at],
                Equivalent => left[at] == right[at],
                Until => first(at, &|at| right[at] || !left[at]).is_some_and(|at| right[at]),
                WeakUntil => first(at, &|at| right[at] || !left[at]).is_none_or(|at| right[at]),
                Release => first(at, &|at| left[at] || !right[at]).is_none_or(|at| right[at]),
            })
        }
    }
}
