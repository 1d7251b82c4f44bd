//! Declarations may come in any order.

use std::collections::HashMap;

use crate::syntax::{Declaration, Declared};

/// Types, constants and functions, each after those that it mentions. Then the variables in the
/// order given, and then the invariants.
pub fn needed_first(all: Vec<(usize, Declaration)>) -> Vec<(usize, Declaration)> {
    let rank = |declaration: &Declaration| match declaration.declared {
        Declared::Variable(_) => 1,
        Declared::Invariant(_) => 2,
        _ => 0,
    };
    let definitions = all.iter().enumerate().filter(|(_, it)| rank(&it.1) == 0);
    let index: HashMap<_, _> = definitions.map(|(at, it)| (it.1.name.as_str(), at)).collect();
    let find = |name: &str| {
        let spellings = [Some(name), name.strip_prefix("mk_"), name.split('.').next()];
        spellings.into_iter().flatten().find_map(|name| index.get(name).copied())
    };

    let (mut seen, mut finished) = (vec![false; all.len()], vec![0; all.len()]);
    let mut pending: Vec<_> = (0..all.len()).rev().map(|at| (at, false)).collect();
    let mut clock = 0;
    while let Some((at, leaving)) = pending.pop() {
        clock += 1;
        if leaving {
            finished[at] = clock;
        } else if !std::mem::replace(&mut seen[at], true) {
            pending.push((at, true));
            pending.extend(all[at].1.mentions.iter().filter_map(|it| Some((find(it)?, false))));
        }
    }
    let mut timed: Vec<_> = all.into_iter().zip(finished).collect();
    timed.sort_by_key(|(it, finished)| (rank(&it.1), *finished));
    timed.into_iter().map(|(it, _)| it).collect()
}
