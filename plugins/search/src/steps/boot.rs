//! The boot, which takes in the scenario's set-up inputs.

use super::{BOOT, Edge, End, Graph, OFF, SILENCE};
use crate::System;
use crate::collections::Tree;

/// A node is a number of set-up inputs and where they can end, and an edge leaves a state.
type Stages = Tree<(usize, End), (u32, Edge)>;

impl<S: System> Graph<'_, S> {
    /// The state that the system starts in, before it settles.
    pub(super) fn start(&mut self) -> u32 {
        self.states.insert(&self.system.initial()).0
    }

    /// The ways to boot. After set-up inputs, they show no outputs.
    pub(super) fn boot(&mut self) -> Vec<Edge> {
        if self.frame.scenario.setup.is_empty() {
            return self.power_on();
        }
        let (stages, last) = (self.stages(), self.frame.scenario.setup.len() + 1);
        let ends = (0..stages.count()).map(|index| stages.node(index)).filter(|it| it.0 == last);
        ends.map(|(_, end)| Edge { input: BOOT, outputs: SILENCE, end }).collect()
    }

    /// The steps inside a boot with this end, each with the state that it leaves.
    pub(super) fn setup_steps(&mut self, end: End) -> Vec<(u32, Edge)> {
        let stages = self.stages();
        self.touched.clear();
        // A boot that does not settle is over where it first fails to.
        let last = self.frame.scenario.setup.len() + 1;
        let first = if end.state().is_some() { last } else { 1 };
        let node = (first..=last).find_map(|stage| stages.find((stage, end)));
        node.map_or(Vec::new(), |node| stages.path(node).1)
    }

    fn power_on(&mut self) -> Vec<Edge> {
        let start = self.start();
        self.answer(BOOT, &[(SILENCE, End::Settled(start))])
    }

    fn stages(&mut self) -> Stages {
        let mut stages = Stages::new([(0, End::Settled(OFF))]);
        for edge in self.power_on() {
            stages.reach((1, edge.end), Some((0, (OFF, edge))));
        }
        let mut touched = std::mem::take(&mut self.touched);
        stages.visit();
        while let Some((index, (stage, end))) = stages.visit() {
            let Some(input) = self.frame.scenario.setup.get(stage - 1) else { continue };
            let End::Settled(state) = end else {
                stages.reach((stage + 1, end), None);
                continue;
            };
            let input = self.alphabet.label(input);
            for edge in self.answers(state, input) {
                stages.reach((stage + 1, edge.end), Some((index, (state, edge))));
            }
            touched.extend(self.footprint(state));
        }
        self.touched = touched;
        stages
    }
}
