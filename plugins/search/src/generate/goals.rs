//! What tests are still needed for, and in which order.

use std::cmp::Reverse;

use mutrig_sdk::Result;

use super::atlas::Route;
use super::criteria::Item;
use super::suite::Suite;
use crate::Model;
use crate::collections::{Numbered, slot};

/// A route, and what it is the known way to.
pub struct Goal {
    pub route: Route,
    pub mutants: Vec<u32>,
    pub items: Vec<Item>,
    pub weight: u32,
    pub sends_mute: bool,
}

/// The open goals, in the order in which they begin tests.
pub fn goals<M: Model>(
    suite: &mut Suite<M>,
    witnesses: impl Iterator<Item = Option<Route>>,
) -> Result<Vec<Goal>> {
    let mut routes = Numbered::default();
    let mut ends: Vec<(Vec<u32>, Vec<Item>)> = Vec::new();
    for (route, mutant) in witnesses.zip(0..) {
        if let Some(route) = route.filter(|_| !suite.killed[mutant as usize]) {
            let weight = suite.ledger.weigh(suite.atlas, &route)?;
            slot(&mut ends, routes.insert_full((route, weight)).0 as u32).0.push(mutant);
        }
    }
    for (item, route, weight) in suite.ledger.goals() {
        slot(&mut ends, routes.insert_full((route.clone(), weight)).0 as u32).1.push(item);
    }

    let (atlas, mut goals) = (&suite.atlas, Vec::new());
    for ((route, weight), (mutants, items)) in routes.into_iter().zip(ends) {
        let way =
            atlas.way_back(route.anchor).map(|it| (atlas.beliefs.action(it.input), !it.certain));
        let steps = way.chain(route.steps.iter().map(|it| (it.input.action, it.choice.is_some())));
        let (mut sends_mute, mut chooses, mut length) = (false, false, 0);
        for (action, choice) in steps {
            sends_mute |= suite.effects.mute.binary_search(&action).is_ok();
            chooses |= choice;
            length += 1;
        }
        // The way to the farthest goal passes many others, but a step budget buys more near ones.
        let distance = if suite.room.is_some() { length } else { -length };
        // Tests that a target's choice can cut short come late, when they carry few other goals.
        let rank = (Reverse(weight), sends_mute, chooses, distance);
        goals.push((rank, Goal { route, mutants, items, weight, sends_mute }));
    }
    goals.sort_by_key(|(rank, _)| *rank);
    Ok(goals.into_iter().map(|(_, goal)| goal).collect())
}
