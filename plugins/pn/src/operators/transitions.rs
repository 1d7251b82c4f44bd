//! Operators on whole transitions.

use mutrig_sdk::views::net::{ActionId, ArcKind, Edit, Net, PlaceId, TransitionId};
use mutrig_vdm::quote;

use super::Mutation;
use super::samples::pairs_of_actions;

pub fn remove(net: &Net) -> Vec<Mutation> {
    let mutants = (0..).zip(&net.transitions).map(|(index, transition)| Mutation {
        description: format!("{} never fires", quote(&transition.name)),
        span: transition.span,
        edits: vec![Edit::RemoveTransition { transition: index }],
    });
    mutants.collect()
}

/// Swaps two visible actions on all their transitions, as two mixed-up event codes would.
pub fn swap_actions(net: &Net) -> Vec<Mutation> {
    let (actions, sample) = (visible_actions(net), pairs_of_actions(net));
    let prioritised = net.transitions.iter().any(|it| !it.yields_to.is_empty());
    let mut mutants = Vec::new();
    for (position, a) in actions.iter().enumerate() {
        let later =
            sample.at(position).filter(|&it| it > position).filter_map(|it| actions.get(it));
        for b in later.filter(|b| prioritised || a.work != b.work) {
            mutants.push(Mutation {
                description: format!("{} and {} are swapped", a.name, b.name),
                span: net.transitions[a.transitions[0] as usize].span,
                edits: a.relabel(b.index).chain(b.relabel(a.index)).collect(),
            });
        }
    }
    sample.mark(mutants)
}

struct Action {
    index: ActionId,
    name: String,
    transitions: Vec<TransitionId>,
    /// The arcs of each transition, all sorted, so that actions which do the same are equal in it.
    work: Vec<Vec<(PlaceId, ArcKind, u32)>>,
}

/// In the order of their names, which the order of the file does not change.
fn visible_actions(net: &Net) -> Vec<Action> {
    let mut actions: Vec<Action> = (0..)
        .zip(&net.actions)
        .map(|(index, it)| Action {
            index,
            name: quote(&it.name),
            transitions: vec![],
            work: vec![],
        })
        .collect();
    for (index, transition) in (0..).zip(&net.transitions) {
        let mut arcs: Vec<_> =
            transition.arcs.iter().map(|it| (it.place, it.kind, it.weight)).collect();
        arcs.sort_unstable();
        let action = &mut actions[transition.action as usize];
        action.transitions.push(index);
        action.work.push(arcs);
    }
    actions.retain(|it| !it.transitions.is_empty() && !net.actions[it.index as usize].silent);
    actions.iter_mut().for_each(|action| action.work.sort_unstable());
    actions.sort_by(|a, b| a.name.cmp(&b.name));
    actions
}

impl Action {
    fn relabel(&self, action: ActionId) -> impl Iterator<Item = Edit> {
        self.transitions.iter().map(move |&transition| Edit::SetAction { transition, action })
    }
}
