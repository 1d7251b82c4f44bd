//! What a system does by itself between two inputs.

use mutrig_sdk::Role;

use super::{Edge, End, Graph, SILENCE};
use crate::System;
use crate::collections::{Tree, components, sorted_set};
use crate::unbounded::pump;

/// The most ways to answer one input.
pub const MOST_ANSWERS: usize = 10_000;
/// The most states, or runs to them, inside one step.
const MOST_INSIDE: u32 = 100_000;

/// The most outputs in a row that are followed without mapping a [`Region`].
const SHORT_RUN: usize = 8;

/// The states that outputs and silent actions lead to.
struct Region {
    /// Its nodes are states, and its edges transitions.
    tree: Tree<u32, u32>,
    /// One for each node whose moves were followed.
    nodes: Vec<Node>,
    /// The nodes of a loop that can be repeated for ever without returning to a state.
    pump: Vec<u32>,
}

struct Node {
    /// Each action with the node that it leads to.
    outputs: Vec<(u32, u32)>,
    silent: Vec<u32>,
    /// The inputs that can fire at once.
    inputs: Vec<u32>,
}

impl<S: System> Graph<'_, S> {
    /// The answers of a settled state to all inputs that it enables.
    pub(super) fn answer_inputs(&mut self, state: u32) -> Vec<Edge> {
        let mut fired = self.inputs(state);
        fired.sort_by_key(|&(input, _)| input);
        let mut edges = Vec::new();
        for group in fired.chunk_by(|one, other| one.0 == other.0) {
            let starts: Vec<u32> = group.iter().map(|&(_, start)| start).collect();
            edges.extend(self.answer(group[0].0, &starts));
        }
        edges
    }

    /// The answers to an input that has led to any of the states.
    pub(super) fn answer(&mut self, input: u32, starts: &[u32]) -> Vec<Edge> {
        let edge = |(outputs, end)| Edge { input, outputs, end };
        if let &[start] = starts
            && let Some(only) = self.short_run(start)
        {
            return vec![edge(only)];
        }
        self.settle(starts).into_iter().map(edge).collect()
    }

    /// The usual way to settle: at most a few outputs, and no choice.
    fn short_run(&mut self, mut state: u32) -> Option<(u32, End)> {
        if self.passive {
            return Some((SILENCE, End::Settled(state)));
        }
        let (roles, mut outputs) = (&self.scenario.roles, Vec::new());
        while outputs.len() <= SHORT_RUN {
            self.touched.push(state);
            let mut own = self.moves(state);
            own.retain(|(made, _)| roles[made.action as usize] != Role::Input);
            match own[..] {
                [] => return Some((self.sequence(&outputs), End::Settled(state))),
                [(made, next)] if roles[made.action as usize] == Role::Output => {
                    outputs.push(made.action);
                    state = next;
                }
                _ => break,
            }
        }
        None
    }

    /// The inputs that can fire in the state, at once or after silent actions, and where they lead.
    fn inputs(&mut self, state: u32) -> Vec<(u32, u32)> {
        let mut tree = Tree::<u32, u32>::new([state]);
        let (mut fired, mut most) = (Vec::new(), MOST_INSIDE);
        while let Some((index, state)) = tree.visit() {
            if !self.may_follow(&tree, index, &mut most).0 {
                break;
            }
            for (made, next) in self.moves(state) {
                match self.scenario.roles[made.action as usize] {
                    Role::Input => fired.push((made.action, next)),
                    Role::Silent => drop(tree.reach(next, Some((index, made.transition)))),
                    Role::Output => {}
                }
            }
        }
        fired
    }

    /// Whether to follow the moves of a node, and the length of the first endless loop if it ends
    /// there. After that loop `most` allows only a few more nodes.
    fn may_follow(&mut self, tree: &Tree<u32, u32>, index: u32, most: &mut u32) -> (bool, usize) {
        if index >= *most {
            self.exact = false;
            return (false, 0);
        }
        self.touched.push(tree.node(index));
        if *most == MOST_INSIDE
            && let Some((length, _)) = pump(self.system, &self.states, tree, index, &mut self.work)
        {
            *most = (2 * tree.count() + 8).min(MOST_INSIDE - 1);
            return (true, length);
        }
        (true, 0)
    }

    /// The ways to settle from any of the states, each with its outputs.
    fn settle(&mut self, starts: &[u32]) -> Vec<(u32, End)> {
        let tree = Tree::new(starts.iter().copied());
        let roots = tree.count();
        let region = self.region(tree);
        let settled = region.settled();
        let hung = region.hangs(&settled);
        let whole = region.nodes.len() as u32 == region.tree.count();

        // A run is a node and the outputs so far. Where runs have no end, one to each node must do.
        let mut words = Tree::<(u32, u32), u32>::new([(u32::MAX, 0)]);
        let mut runs = Tree::<(u32, u32), ()>::new((0..roots).map(|root| (root, 0)));
        let mut seen = vec![false; region.nodes.len()];
        let (mut ends, mut lost) = (Vec::new(), !whole && !hung);
        while let Some((_, (index, word))) = runs.visit() {
            let Some(node) = region.nodes.get(index as usize) else { continue };
            if std::mem::replace(&mut seen[index as usize], true) && hung {
                continue;
            }
            if runs.count() > MOST_INSIDE || ends.len() > MOST_ANSWERS {
                (lost, self.exact) = (true, false);
                break;
            }
            if settled[index as usize] {
                let outputs = self.sequence(&words.path(word).1);
                ends.push((outputs, End::Settled(region.tree.node(index))));
            }
            for &next in &node.silent {
                runs.reach((next, word), None);
            }
            for &(action, next) in &node.outputs {
                runs.reach((next, words.reach((word, action), Some((word, action)))), None);
            }
        }
        self.work += 40 + 12 * u64::from(runs.count());
        ends.extend(hung.then_some((SILENCE, End::Hung)));
        ends.extend(lost.then_some((SILENCE, End::Lost)));
        ends
    }

    fn sequence(&mut self, outputs: &[u32]) -> u32 {
        if outputs.is_empty() { SILENCE } else { self.outputs.insert(outputs).0 }
    }

    fn region(&mut self, tree: Tree<u32, u32>) -> Region {
        let mut region = Region { tree, nodes: Vec::new(), pump: Vec::new() };
        let mut most = MOST_INSIDE;
        while let Some((index, state)) = region.tree.visit() {
            let (follow, length) = self.may_follow(&region.tree, index, &mut most);
            if !follow {
                break;
            }
            region.pump.extend(region.tree.ancestors(index).take(length).map(|(node, _)| node));
            let (mut outputs, mut silent, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
            for (made, next) in self.moves(state) {
                let mut reach = || region.tree.reach(next, Some((index, made.transition)));
                match self.scenario.roles[made.action as usize] {
                    Role::Input => inputs.push(made.action),
                    Role::Output => outputs.push((made.action, reach())),
                    Role::Silent => silent.push(reach()),
                }
            }
            region.nodes.push(Node { outputs, silent, inputs: sorted_set(inputs) });
        }
        region
    }
}

impl Region {
    /// For each node, whether it is certainly settled.
    fn settled(&self) -> Vec<bool> {
        let component = self.components(|node| node.silent.iter().copied());
        let optional = |index: usize, next: u32| {
            let kept = |after: &Node| {
                self.nodes[index].inputs.iter().all(|input| after.inputs.contains(input))
            };
            component[index] == component[next as usize]
                || self.nodes.get(next as usize).is_some_and(|after| !kept(after))
        };
        let settled = |(index, node): (usize, &Node)| {
            node.outputs.is_empty() && node.silent.iter().all(|&next| optional(index, next))
        };
        self.nodes.iter().enumerate().map(settled).collect()
    }

    /// Whether there is an endless run that keeps giving outputs, or never is settled.
    fn hangs(&self, settled: &[bool]) -> bool {
        let component = self.components(|node| {
            node.outputs.iter().map(|&(_, next)| next).chain(node.silent.iter().copied())
        });
        let repeats_output = self.nodes.iter().zip(&component).any(|(node, own)| {
            node.outputs.iter().any(|&(_, next)| component[next as usize] == *own)
        });
        let gives_output = |&node: &u32| !self.nodes[node as usize].outputs.is_empty();
        let restless = !self.pump.is_empty() && !self.pump.iter().any(|&at| settled[at as usize]);
        repeats_output || restless || self.pump.iter().any(gives_output)
    }

    fn components<'a, Next: Iterator<Item = u32>>(
        &'a self,
        next: impl Fn(&'a Node) -> Next + Copy,
    ) -> Vec<u32> {
        let edges = || {
            let nodes = self.nodes.iter().zip(0..);
            nodes.flat_map(move |(node, from)| next(node).map(move |to| (from, to)))
        };
        // Most regions have no cycle, and then no edge leads back.
        if edges().all(|(from, to)| from < to) {
            return (0..self.tree.count()).collect();
        }
        components(self.tree.count(), edges())
    }
}
