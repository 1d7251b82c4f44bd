//! What a net does, in the terms of the search crate.
//!
//! - `original` and `variant`: the net and its mutants, as a scenario drives them.
//! - `census`: where each mutant first leaves the net.
//! - `check` lists markings with `packed`, the firing rule on bit fields, or else turns to `pursuit`.
//! - `invariants`: sums of counts that never change.
//! - `fault`, `pursuit` and `ceilings`: how a mutant reaches a fault, or why it cannot.

mod ceilings;
mod census;
mod check;
mod fault;
mod invariants;
mod original;
mod packed;
mod pursuit;
mod variant;

use std::sync::{Arc, OnceLock};

use mutrig_sdk::views::net::Net;
use mutrig_sdk::{Action, Behaviour, Position, Role, Signature};

use crate::firing::Rules;
use invariants::Invariant;
use original::Original;

/// What all scenarios share.
struct Compiled {
    net: Net,
    rules: Rules,
    invariants: OnceLock<Vec<Invariant>>,
    signature: Signature,
    position: Position,
}

pub fn behaviour(net: Net, position: Position) -> Box<dyn Behaviour> {
    let rules = Rules::of(&net);
    let signature = signature(&net, &rules);
    let invariants = OnceLock::new();
    let compiled =
        Arc::new(Compiled { net, rules, invariants, signature: signature.clone(), position });
    mutrig_search::behaviour(signature, move |scenario| Original::new(compiled.clone(), scenario))
}

pub fn signature(net: &Net, rules: &Rules) -> Signature {
    let actions = net.actions.iter().map(|action| Action {
        name: action.name.clone(),
        parameters: Vec::new(),
        role: if action.silent { Role::Silent } else { Role::Input },
        inert: true,
    });
    let mut actions: Vec<Action> = actions.collect();
    for rule in rules.all.iter().filter(|rule| rule.changes().next().is_some()) {
        actions[rule.action as usize].inert = false;
    }
    let observables = net.places.iter().map(|it| it.name.clone()).collect();
    Signature { actions, observables, ..Signature::default() }
}
