//! A* on a slice. A marking is made only once the search gets to it.

use std::collections::BTreeMap;

use mutrig_search::{Budget, Finding, Interner, Usage};

use super::compass::Compass;
use super::potential::NEVER;
use super::situation::Situation;
use super::slice::Slice;
use super::stubborn::Stubborn;
use crate::firing::Marking;

/// A rule that fires in a visited marking, at the end of a way of `depth` transitions.
#[derive(Clone, Copy)]
struct Firing {
    from: u32,
    rule: u32,
    depth: u32,
}

/// A way consists of the net's transitions. What the search does is added to `work`.
pub fn shortest(slice: &Slice, mut compass: Compass, budget: &Budget, work: &mut u64) -> Finding {
    let (mut states, mut stubborn) = (Interner::default(), Stubborn::new(slice));
    states.insert(&Marking::bytes(&slice.initial()));
    // For each marking, the last firing of the best way on which it was visited.
    let mut arrivals = vec![Firing { from: 0, rule: 0, depth: NEVER }];
    // By the least length of a way that goes on from them. Among equals the newest is the first.
    let mut queue = BTreeMap::from([(0, vec![Firing { from: 0, rule: 0, depth: 0 }])]);
    let (mut state, mut marked, mut enabled) = (Vec::new(), Vec::new(), Vec::new());
    let (mut queued, mut spent) = (1, 0);
    compass.hurry(budget.work());

    let finding = 'search: loop {
        let Some((length, mut firings)) = queue.pop_first() else { break Finding::NoWay };
        while let Some(firing @ Firing { from, rule, depth }) = firings.pop() {
            queued -= 1;
            let mut node = 0;
            if depth > 0 {
                state.clear();
                slice.marking(&states[from]).fire(slice.rules[rule].iter(), &mut state);
                node = states.insert(&state).0;
                arrivals.resize(states.count() as usize, Firing { depth: NEVER, ..firing });
                spent += 3 + state.len() as u64 / 64;
            }
            if arrivals[node as usize].depth <= depth {
                continue;
            }
            let bytes =
                states.bytes() + 2 * size_of::<Firing>() as u64 * (queued + arrivals.len() as u64);
            if !budget.allows(Usage { states: states.count().into(), work: *work + spent, bytes }) {
                break 'search Finding::Unknown;
            }

            let situation = Situation { slice, marking: slice.marking(&states[node]), omega: None };
            situation.survey(&mut marked, &mut enabled);
            let distance = compass.look(slice, &marked, length - depth, &mut spent);
            if distance > length - depth {
                if distance != NEVER {
                    queue.entry(depth + distance).or_default().push(firing);
                    queued += 1;
                }
                continue;
            }
            arrivals[node as usize] = firing;
            if distance == 0 && situation.may_be_goal(&enabled) {
                break 'search Finding::Way(way(slice, &arrivals, node));
            }

            spent += 4 + (marked.len() + enabled.len()) as u64 / 2;
            stubborn.reduce(situation, &mut enabled, &mut spent);
            compass.prefer(&mut enabled);
            for &rule in enabled.iter().rev() {
                let next = Firing {
                    from: node,
                    rule,
                    depth: depth + slice.transitions[rule].len() as u32,
                };
                match compass.after(rule) {
                    NEVER => continue,
                    distance if next.depth + distance <= length => firings.push(next),
                    distance => queue.entry(next.depth + distance).or_default().push(next),
                }
                queued += 1;
            }
        }
    };
    *work += spent;
    budget.allows(Usage { work: *work, ..Usage::default() });
    finding
}

fn way(slice: &Slice, arrivals: &[Firing], end: u32) -> Vec<u32> {
    let back =
        std::iter::successors(Some(arrivals[end as usize]), |it| Some(arrivals[it.from as usize]));
    let firings = back.take_while(|firing| firing.depth > 0);
    let mut way =
        Vec::from_iter(firings.flat_map(|it| slice.transitions[it.rule].iter().rev().copied()));
    way.reverse();
    way
}
