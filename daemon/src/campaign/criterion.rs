//! The names of the criteria.

use mutrig_input::{Item, Result};
use mutrig_sdk::Criterion;

const NAMED: [(&str, Criterion); 10] = [
    ("faults", Criterion::Faults),
    ("mutants", Criterion::Mutants),
    ("states", Criterion::States),
    ("transitions", Criterion::Transitions),
    ("switch:N", Criterion::Switch(0)),
    ("conditions", Criterion::Conditions),
    ("mcdc", Criterion::Conditions),
    ("def-use", Criterion::DefUse),
    ("requirements", Criterion::Requirements),
    ("random", Criterion::Random),
];
const MAX_SWITCH: u32 = 16;

pub fn read(item: Item) -> Result<Criterion> {
    let name = item.clone().text()?;
    let Some(n) = name.text.strip_prefix("switch:") else { return item.choice(&NAMED) };
    let n = n.parse().ok().filter(|n| *n <= MAX_SWITCH);
    n.map(Criterion::Switch)
        .ok_or_else(|| name.error(format!("in `switch:N`, N must be from 0 to {MAX_SWITCH}")))
}

pub fn name(criterion: Criterion) -> String {
    match criterion {
        Criterion::Switch(n) => format!("switch:{n}"),
        _ => NAMED.iter().find(|it| it.1 == criterion).expect("each has a name").0.into(),
    }
}
