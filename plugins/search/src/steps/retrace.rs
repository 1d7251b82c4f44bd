//! Finds the hops that make up a step.

use mutrig_sdk::Event;

use super::{BOOT, Edge, End, Graph, Hop, OFF};
use crate::collections::{Tree, with_key};
use crate::{Failure, System};

/// Every run that starts a step.
pub struct Runs {
    /// A node is a state, and how much of the step has been seen: the input, and then the outputs.
    pub tree: Tree<(u32, usize), Hop>,
    /// Each between two nodes.
    pub hops: Vec<(u32, Hop, u32)>,
    /// The nodes where the step is complete.
    pub ends: Vec<u32>,
}

/// The way inside a step to a run-time error.
pub struct Crash {
    /// The last is the one that fails.
    pub events: Vec<Event>,
    /// The state that it fails in.
    pub state: u32,
    pub error: Failure,
}

impl<S: System> Graph<'_, S> {
    /// The events of a shortest run that makes a step to a settled state.
    pub fn run(&mut self, from: u32, edge: Edge) -> Vec<Event> {
        let steps = self.parts(from, edge);
        self.events_of(&steps)
    }

    /// The step itself, or the steps inside a boot with set-up.
    fn parts(&mut self, from: u32, edge: Edge) -> Vec<(u32, Edge)> {
        let set_up = from == OFF && !self.frame.scenario.setup.is_empty();
        if set_up { self.setup_steps(edge.end) } else { vec![(from, edge)] }
    }

    fn events_of(&mut self, steps: &[(u32, Edge)]) -> Vec<Event> {
        let mut events = Vec::new();
        for &(from, edge) in steps {
            let runs = self.runs(&[from], edge.input, edge.outputs, edge.settled().as_slice());
            let hops = runs.ends.iter().flat_map(|&end| runs.tree.path(end).1);
            events.extend(hops.flat_map(|hop| self.events(hop)));
        }
        events
    }

    /// `None` unless the step ends in a crash.
    pub fn crash(&mut self, from: u32, edge: Edge) -> Option<Crash> {
        let mut steps = (edge.end == End::Crashed).then(|| self.parts(from, edge))?;
        let (from, Edge { input, .. }) = steps.pop()?;
        let mut events = self.events_of(&steps);
        let start = if from == OFF { (self.start(), true) } else { (from, false) };
        let mut tree = Tree::<(u32, bool), Hop>::new([start]);
        while let Some((index, (state, sent))) = tree.visit() {
            for hop in self.hops_in_step(state, (!sent).then_some(input)) {
                if let Some(next) = hop.end.state() {
                    tree.reach((next, sent || hop.is_input), Some((index, hop)));
                } else if let Some(error) = self.errors.get(&(state, hop.label)).cloned() {
                    events.extend(tree.path(index).1.into_iter().flat_map(|it| self.events(it)));
                    events.push(self.alphabet.event(hop.label));
                    return Some(Crash { events, state, error });
                }
            }
        }
        None
    }

    /// The events from a settled state to itself, or to one that its steps pass through.
    pub fn run_within(&mut self, from: u32, to: u32) -> Vec<Event> {
        let mut inputs: Vec<u32> = self.edges(from).iter().map(|edge| edge.input).collect();
        inputs.dedup();
        let mut tree = Tree::<u32, Hop>::new([from]);
        while let Some((index, state)) = tree.visit().filter(|&(_, state)| state != to) {
            let mut hops = self.hops(state).to_vec();
            inputs.iter().for_each(|&input| hops.extend(self.hops_on(state, input)));
            for hop in hops {
                let inside = |next: &u32| self.footprint(from).binary_search(next).is_ok();
                if let Some(next) = hop.end.state().filter(inside) {
                    tree.reach(next, Some((index, hop)));
                }
            }
        }
        let hops = tree.find(to).map_or_else(Vec::new, |end| tree.path(end).1);
        hops.into_iter().flat_map(|hop| self.events(hop)).collect()
    }

    /// The runs that make the step, with only the hops that lie on one. Set-up is not judged, and
    /// so has none.
    pub fn whole_runs(&mut self, from: &[u32], input: u32, outputs: u32, to: &[u32]) -> Runs {
        if input == BOOT && !self.frame.scenario.setup.is_empty() {
            let tree = Tree::new(to.iter().map(|&state| (state, 1)));
            return Runs { ends: (0..tree.count()).collect(), tree, hops: Vec::new() };
        }
        let mut runs = self.runs(from, input, outputs, to);
        if matches!(runs.hops[..], [(_, _, end)] if runs.ends == [end]) {
            return runs;
        }
        let mut all = std::mem::take(&mut runs.hops);
        all.sort_by_key(|hop| hop.2);
        let mut useful = Tree::<u32, ()>::new(runs.ends.iter().copied());
        while let Some((_, node)) = useful.visit() {
            for &hop in with_key(&all, node, |hop| hop.2) {
                runs.hops.push(hop);
                useful.reach(hop.0, None);
            }
        }
        runs.hops.sort_by_key(|hop| hop.0);
        runs
    }

    fn runs(&mut self, from: &[u32], input: u32, outputs: u32, to: &[u32]) -> Runs {
        let start = |&state: &u32| if state == OFF { (self.start(), 1) } else { (state, 0) };
        let mut tree = Tree::<(u32, usize), Hop>::new(from.iter().map(start));
        let mut hops = Vec::new();
        while let Some((index, (state, seen))) = tree.visit() {
            for hop in self.hops_in_step(state, (seen == 0).then_some(input)) {
                let (due, own) = (&self.outputs[outputs], &self.outputs[hop.outputs]);
                let fits = due[seen.saturating_sub(1)..].starts_with(own);
                if let Some(next) = hop.end.state().filter(|_| fits) {
                    let node = (next, seen + usize::from(hop.is_input) + own.len());
                    hops.push((index, hop, tree.reach(node, Some((index, hop)))));
                }
            }
        }
        let all = 1 + self.outputs[outputs].len();
        let ends = to.iter().filter_map(|&state| tree.find((state, all))).collect();
        Runs { tree, hops, ends }
    }

    /// The hops that can come next in a step, whose input may still be `due`.
    fn hops_in_step(&mut self, state: u32, due: Option<u32>) -> Vec<Hop> {
        let own = |hop: &&Hop| if due.is_some() { hop.unseen().is_some() } else { !hop.is_input };
        let mut hops: Vec<Hop> = self.hops(state).iter().filter(own).copied().collect();
        hops.extend(due.into_iter().flat_map(|input| self.hops_on(state, input)));
        hops
    }
}
