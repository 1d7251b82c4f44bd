//! What the coverage criteria count.

use mutrig_sdk::views::chart::{Chart, Guard, Kind, StateId, TransitionId, Trigger};
use mutrig_search::{Outline, Part};
use mutrig_vdm::{Ledger, Program};

use crate::names::Names;

/// Numbers the items. A bare `[*]` and its plain arrow are none, nor are choice and history points.
pub struct Items {
    states: Vec<StateId>,
    pub transitions: Vec<TransitionId>,
    pub ledger: Ledger,
}

impl Items {
    pub fn new(chart: &Chart, program: &Program) -> Self {
        let is_state = |&id: &StateId| {
            let state = &chart.states[id];
            state.kind.is_proper() || state.kind == Kind::Initial && !state.name.is_empty()
        };
        let is_transition = |&id: &TransitionId| {
            let it = &chart.transitions[id];
            let source = &chart.states[it.source];
            source.kind != Kind::Initial
                || is_state(&it.source)
                || it.trigger != Trigger::Eventless
                || it.guard != Guard::None
        };
        let states = (0..chart.states.len()).filter(is_state).collect();
        Self {
            states,
            transitions: (0..chart.transitions.len()).filter(is_transition).collect(),
            ledger: Ledger::new(program),
        }
    }

    pub fn state(&self, id: StateId) -> Option<u32> {
        self.states.binary_search(&id).ok().map(|it| it as u32)
    }

    pub fn transition(&self, id: TransitionId) -> Option<u32> {
        // Up to the first arrow that is no item, nothing needs a search.
        let direct = (self.transitions.get(id) == Some(&id)).then_some(id);
        direct.or_else(|| self.transitions.binary_search(&id).ok()).map(|it| it as u32)
    }

    pub fn outline(&self, chart: &Chart) -> Outline {
        let names = Names::of(chart);
        let item = |name: &String, requirements: &[String]| Part {
            requirements: requirements.into(),
            ..Part::named(name)
        };
        let state = |&id: &StateId| item(&names.states[id], &chart.states[id].requirements);
        let transition = |&id: &TransitionId| {
            let it = &chart.transitions[id];
            // GraphWalker's weights are probabilities.
            let weight = it.weight.map(|weight| (weight * 100.0).ceil() as u32);
            Part { weight, ..item(&names.transitions[id], &it.requirements) }
        };
        Outline {
            states: self.states.iter().map(state).collect(),
            transitions: self.transitions.iter().map(transition).collect(),
            ..self.ledger.outline.clone()
        }
    }
}
