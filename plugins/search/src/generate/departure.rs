//! Finds where a mutant of a model with data really leaves the original.
//!
//! Such a mutant says that it may differ wherever its transition is in reach, but a changed guard
//! matters only at its boundary, which may lie far away. Comparing moves along the atlas gets there
//! at a fraction of the cost of a search.

use hashbrown::HashSet;
use mutrig_sdk::Event;

use super::atlas::Atlas;
use crate::collections::sorted_set;
use crate::system::parameterised;
use crate::{Budget, Model, Moves, Mutant, Usage};

/// Moves the departure on, which [`Atlas::departures`] gave, while the mutant has the original's
/// moves there. False if the budget ran out first.
pub fn postpone<M: Model>(
    atlas: &Atlas<M>,
    mutant: &impl Mutant,
    departure: &mut Option<usize>,
    budget: &Budget,
) -> bool {
    let model = atlas.model();
    if !atlas.effort.has_data || mutant.initial() != model.initial() {
        return true;
    }
    let altered = mutant.altered_actions();
    let mut actions: Vec<u32> = parameterised(model.signature()).collect();
    actions.retain(|action| altered.as_ref().is_none_or(|altered| altered.contains(action)));
    let mut comparison = Comparison { actions, whole: atlas.is_whole(), ..Comparison::default() };
    let mut compared = HashSet::new();
    while let Some(index) = *departure {
        comparison.work += 1;
        if !budget.allows(Usage { work: comparison.work, ..Usage::default() }) {
            return false;
        }
        let states = atlas.beliefs.footprint(atlas.order[index]).filter(|&it| compared.insert(it));
        let mut states = states.map(|state| &atlas.beliefs.graph.states[state]);
        if states.any(|state| mutant.differs(state) && !comparison.agree(model, mutant, state)) {
            break;
        }
        *departure = Some(index + 1).filter(|&next| next < atlas.order.len());
    }
    true
}

#[derive(Default)]
struct Comparison {
    /// Those whose arguments are open, and whose moves may differ.
    actions: Vec<u32>,
    /// Agreement everywhere will count as a proof, so a sample does not do.
    whole: bool,
    moves: [Moves; 2],
    work: u64,
}

impl Comparison {
    /// Whether both have the same moves, with the arguments that either offers.
    fn agree(&mut self, model: &impl Model, mutant: &impl Mutant, state: &[u8]) -> bool {
        let [own, other] = &mut self.moves;
        own.load(model, state);
        other.load(mutant, state);
        for &action in &self.actions {
            let offers = [model.arguments(state, action), mutant.arguments(state, action)];
            self.work += offers[0].work + offers[1].work;
            if self.whole && offers[1].sampled {
                return false;
            }
            for args in sorted_set(offers.into_iter().flat_map(|offered| offered.tuples)) {
                let event = Event { action, args };
                own.add_event(model, state, &event);
                other.add_event(mutant, state, &event);
            }
        }
        self.work += own.work(state) + other.work(state);
        own.are_like(other)
    }
}
