//! Finds the moves that make up a step.

use mutrig_sdk::Role;

use super::{Edge, End, Graph, OFF};
use crate::collections::{Tree, sorted_set, with_key};
use crate::{Move, System};

/// Every run that starts a step. A node is a state, and how much of the step has been seen.
struct Runs {
    tree: Tree<(u32, usize), Move>,
    edges: Vec<(u32, Move, u32)>,
    /// The nodes where the step is complete.
    ends: Vec<u32>,
}

impl<S: System> Graph<'_, S> {
    /// The actions of a shortest run that makes the step.
    pub fn actions(&mut self, from: u32, input: u32, outputs: u32, to: u32) -> Vec<u32> {
        let mut steps = vec![(from, Edge { input, outputs, end: End::Settled(to) })];
        if from == OFF && !self.scenario.setup.is_empty() {
            steps = self.setup_steps(to);
        }
        let mut actions = Vec::new();
        for (from, edge) in steps {
            let runs = self.runs(&[from], edge.input, edge.outputs, edge.settled().as_slice());
            let moves = runs.ends.iter().flat_map(|&end| runs.tree.path(end).1);
            actions.extend(moves.map(|made| made.action));
        }
        actions
    }

    /// The actions from a settled state to itself, or to one that its steps pass through.
    pub fn actions_within(&mut self, from: u32, to: u32) -> Vec<u32> {
        let mut tree = Tree::<u32, u32>::new([from]);
        while let Some((index, state)) = tree.visit().filter(|&(_, state)| state != to) {
            for (made, next) in self.moves(state) {
                if self.footprint(from).binary_search(&next).is_ok() {
                    tree.reach(next, Some((index, made.action)));
                }
            }
        }
        tree.find(to).map_or_else(Vec::new, |end| tree.path(end).1)
    }

    /// The transitions in any run that makes the step. Set-up is not judged, and so has none.
    pub fn transitions(&mut self, from: &[u32], input: u32, outputs: u32, to: &[u32]) -> Vec<u32> {
        if from == [OFF] && !self.scenario.setup.is_empty() {
            return Vec::new();
        }
        let Runs { mut edges, ends, .. } = self.runs(from, input, outputs, to);
        edges.sort_unstable_by_key(|edge| edge.2);
        let mut useful = Tree::<u32, ()>::new(ends);
        let mut transitions = Vec::new();
        while let Some((_, node)) = useful.visit() {
            for &(from, made, _) in with_key(&edges, node, |edge| edge.2) {
                transitions.push(made.transition);
                useful.reach(from, None);
            }
        }
        sorted_set(transitions)
    }

    fn runs(&mut self, from: &[u32], input: u32, outputs: u32, to: &[u32]) -> Runs {
        let word = [&[input], &self.outputs[outputs]].concat();
        let start = |&state: &u32| if state == OFF { (self.start(), 1) } else { (state, 0) };
        let mut tree = Tree::new(from.iter().map(start));
        let mut edges = Vec::new();
        while let Some((index, (state, seen))) = tree.visit() {
            for (made, next) in self.moves(state) {
                let silent = self.scenario.roles[made.action as usize] == Role::Silent;
                if silent || word.get(seen) == Some(&made.action) {
                    let node = (next, seen + usize::from(!silent));
                    edges.push((index, made, tree.reach(node, Some((index, made)))));
                }
            }
        }
        let ends = to.iter().filter_map(|&state| tree.find((state, word.len()))).collect();
        Runs { tree, edges, ends }
    }
}
