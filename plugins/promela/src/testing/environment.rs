//! Tells the processes that stand for the tester from those that describe the target.

use mutrig_sdk::{Role, Scenario};

use super::actions::Bound;
use crate::spec::{Expr, Proctype, Spec};

pub struct Environment {
    /// For each proctype.
    proctypes: Vec<bool>,
    /// For each global cell, whether the target's processes read it.
    noticed: Vec<bool>,
}

impl Environment {
    /// A proctype is environment if it gives inputs, and neither gives an output nor sets one of
    /// the `observed` cells.
    pub fn new(spec: &Spec, bound: &Bound, scenario: &Scenario, observed: &[u32]) -> Self {
        let is_environment = |proctype: &Proctype| {
            let performs =
                || proctype.locations.clone().flat_map(|at| &bound.performs[at as usize]);
            let role = |action: u32| scenario.roles[action as usize];
            let mut stores =
                proctype.locations.clone().flat_map(|at| spec.statement(at).action.stores());
            performs().any(|&(action, _)| role(action) == Role::Input)
                && !performs().any(|&(action, surely)| surely && role(action) == Role::Output)
                && !stores.any(|place| {
                    !place.local && observed.iter().any(|it| place.reach().contains(it))
                })
        };
        let proctypes = Vec::from_iter(spec.proctypes.iter().map(is_environment));
        let mut noticed = vec![false; spec.globals.size as usize];
        let own = spec.runnable().flat_map(|proctype| proctype.locations.clone());
        for at in own.filter(|&at| !proctypes[spec.location(at).proctype as usize]) {
            for operand in spec.statement(at).action.operands() {
                operand.walk(&mut |part| match part {
                    &Expr::Global(cell) => noticed[cell as usize] = true,
                    Expr::Element(place) if !place.local => {
                        place.reach().for_each(|cell| noticed[cell as usize] = true)
                    }
                    _ => {}
                });
            }
        }
        Self { proctypes, noticed }
    }

    pub fn holds(&self, spec: &Spec, statement: u32) -> bool {
        self.proctypes[spec.location(statement).proctype as usize]
    }

    /// Whether the target could tell the two states apart.
    pub fn is_noticed(&self, one: &[i32], other: &[i32]) -> bool {
        self.noticed
            .iter()
            .zip(one.iter().zip(other))
            .any(|(&noticed, (one, other))| noticed && one != other)
    }
}
