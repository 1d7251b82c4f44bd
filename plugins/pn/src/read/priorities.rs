//! From the priorities that a file states to the transitions that each one yields to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mutrig_sdk::Span;
use mutrig_sdk::views::net::{Transition, TransitionId};

const MAX_PAIRS: usize = 10_000_000;

type Problem = (Span, String);

#[derive(Default)]
pub struct Priorities {
    /// Those of a higher level have priority over all of a lower one.
    pub levels: BTreeMap<i64, Vec<TransitionId>>,
    pub rules: Vec<Rule>,
}

/// Each of `higher` has priority over each of `lower`.
pub struct Rule {
    pub higher: Vec<TransitionId>,
    pub lower: Vec<TransitionId>,
}

impl Priorities {
    pub fn apply(self, transitions: &mut [Transition]) -> Result<(), Problem> {
        let mut pairs = 0;
        let mut add = |higher: &[TransitionId], lower: &[TransitionId]| {
            lower.iter().try_for_each(|&lower| {
                let lower = &mut transitions[lower as usize];
                lower.yields_to.extend(higher);
                count(&mut pairs, higher.len(), lower)
            })
        };
        let mut above = Vec::new();
        for level in self.levels.values().rev() {
            add(&above, level)?;
            above.extend(level);
        }
        self.rules.iter().try_for_each(|rule| add(&rule.higher, &rule.lower))?;
        if !self.rules.is_empty() {
            close(transitions)?;
        }
        transitions.iter_mut().for_each(|transition| transition.yields_to.sort_unstable());
        Ok(())
    }
}

/// Makes the relation transitive, from the highest transitions down.
fn close(transitions: &mut [Transition]) -> Result<(), Problem> {
    let mut below = vec![Vec::new(); transitions.len()];
    for (lower, transition) in transitions.iter().enumerate() {
        transition.yields_to.iter().for_each(|&higher| below[higher as usize].push(lower));
    }
    let mut waiting: Vec<usize> = transitions.iter().map(|it| it.yields_to.len()).collect();
    let mut ready: Vec<usize> = (0..waiting.len()).filter(|&it| waiting[it] == 0).collect();
    let mut seen_by = vec![usize::MAX; transitions.len()];
    let mut pairs = 0;
    while let Some(next) = ready.pop() {
        let mut direct = std::mem::take(&mut transitions[next].yields_to);
        // The nearest come first, since they bring most of the others with them.
        direct.sort_by_key(|&higher| Reverse(transitions[higher as usize].yields_to.len()));
        let mut all = Vec::new();
        for higher in direct {
            if seen_by[higher as usize] != next {
                let found = transitions[higher as usize].yields_to.iter().copied().chain([higher]);
                all.extend(
                    found.filter(|&it| std::mem::replace(&mut seen_by[it as usize], next) != next),
                );
            }
        }
        count(&mut pairs, all.len(), &transitions[next])?;
        transitions[next].yields_to = all;
        for &lower in &below[next] {
            waiting[lower] -= 1;
            if waiting[lower] == 0 {
                ready.push(lower);
            }
        }
    }
    transitions.iter().zip(waiting).find(|(_, waiting)| *waiting > 0).map_or(Ok(()), |(it, _)| {
        Err((it.span, format!("the priorities above `{}` form a cycle", it.id)))
    })
}

fn count(pairs: &mut usize, more: usize, at: &Transition) -> Result<(), Problem> {
    *pairs += more;
    if *pairs > MAX_PAIRS {
        return Err((
            at.span,
            format!("priorities order more than {MAX_PAIRS} pairs of transitions"),
        ));
    }
    Ok(())
}
