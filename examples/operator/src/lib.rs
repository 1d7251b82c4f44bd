//! An operator of one's own: a handler that was declared but never written.

use mutrig_sdk::views::net::{ArcKind, Edit, Net, Transition, TransitionId};
use mutrig_sdk::{Mutation, Operator, Plugin, export_plugin};

struct EmptyHandler;

impl Operator for EmptyHandler {
    type View = Net;

    fn name(&self) -> &str {
        "empty-handler"
    }

    fn summary(&self) -> &str {
        "A transition moves no tokens"
    }

    fn mutate(&self, net: &Net) -> Vec<Mutation<Vec<Edit>>> {
        (0..).zip(&net.transitions).map(|(id, transition)| empty(id, transition)).collect()
    }
}

fn empty(id: TransitionId, transition: &Transition) -> Mutation<Vec<Edit>> {
    let moving = transition
        .arcs
        .iter()
        .filter(|arc| !matches!(arc.kind, ArcKind::Read | ArcKind::Inhibitor));
    let removals = moving.map(|arc| Edit::SetArc {
        transition: id,
        place: arc.place,
        kind: arc.kind,
        weight: 0,
    });
    Mutation {
        description: format!("`{}` does nothing", transition.name),
        span: transition.span,
        edits: removals.collect(),
    }
}

export_plugin!(Plugin::default().operator(EmptyHandler));
