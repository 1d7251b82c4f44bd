//! Tells a binding that does nothing from firmware that is wrong in one place.

use std::collections::BTreeSet;

use mutrig_sdk::Event;

use super::runner::Step;
use super::seen::Seen;
use crate::campaign::Interface;

/// For each action, whether the run ever saw it do anything, right or wrong.
pub struct Activity(Vec<bool>);

impl Activity {
    pub fn new(interface: &Interface) -> Self {
        Self(vec![false; interface.signature.actions.len()])
    }

    pub fn record(&mut self, before: Option<&Seen>, input: Option<&Event>, seen: &Seen) {
        for output in &seen.outputs {
            self.0[output.action as usize] = true;
        }
        if let (Some(before), Some(input)) = (before, input) {
            let active = &mut self.0[input.action as usize];
            *active = *active || !seen.outputs.is_empty() || seen.values() != before.values();
        }
    }

    /// Names the bindings that a wrong step relies on, and that never did anything.
    pub fn hints(&self, step: &Step, interface: &Interface) -> Vec<String> {
        let bound_at = &interface.wiring.bound_at;
        let is_idle = |action: &u32| {
            let mut same_binding = bound_at.iter().filter(|(_, at)| **at == bound_at[action]);
            same_binding.all(|(&action, _)| !self.0[action as usize])
        };
        let hint = |action, what| {
            let (name, at) = (interface.action_name(action), &bound_at[&action]);
            format!("`{name}` {what} in the whole run; check its binding at {at}")
        };
        if step.seen.values().is_none() || step.seen.lapse.is_some() {
            return Vec::new();
        }
        if let Some(action) = step.input.as_ref().map(|input| input.action).filter(is_idle) {
            return vec![hint(action, "never had an effect")];
        }
        let expected = step.allowed.iter().flat_map(|allowed| allowed.outputs());
        let idle: BTreeSet<_> = expected.map(|output| output.action).filter(is_idle).collect();
        idle.into_iter().map(|action| hint(action, "was never reached")).collect()
    }
}
