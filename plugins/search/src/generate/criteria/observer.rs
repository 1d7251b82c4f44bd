//! Says which items a step passes.
//!
//! Sequences and flows span several steps, so the observer remembers those that have begun. Where
//! several runs make the same observations, the items of each count.

use hashbrown::HashMap;
use mutrig_sdk::{Criterion, Result, Role};

use super::marks::{Digest, Firing, Marks};
use super::{INITIAL, Item};
use crate::collections::{Interner, Span, Tree, sorted_set, with_key};
use crate::steps::{BOOT, Beliefs, Branch, OFF, Runs, SILENCE, UNPROMPTED};
use crate::{Model, Outline};

/// Where a test is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub belief: u32,
    /// A set of begun items, each with the state that its run is in. 0 is the empty set.
    pub memory: u32,
}

impl Place {
    pub const OFF: Self = Self { belief: OFF, memory: 0 };
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Begun {
    Sequence(u32),
    Flow { variable: u32, from: u32 },
}

pub struct Observer {
    pub marks: Marks,
    /// Of paths. They are all feasible, and so is each beginning of one.
    pub sequences: Interner<u32>,
    pub work: u64,
    /// The length of the longest sequence that is asked for.
    longest: usize,
    memories: Interner<(u32, Begun)>,
    /// The memory after each step and its items, by its place, input, outputs and end.
    passed: HashMap<(Place, [u32; 3]), (u32, Span)>,
    items: Vec<Item>,
}

impl Observer {
    pub fn new(outline: Outline, criteria: &[Criterion]) -> Self {
        let length = |criterion: &Criterion| match *criterion {
            Criterion::Switch(switches) => switches as usize + 1,
            _ => 0,
        };
        Self {
            marks: Marks::new(outline, criteria),
            sequences: Interner::reserving(),
            work: 0,
            longest: criteria.iter().map(length).max().unwrap_or(0),
            memories: Interner::reserving(),
            passed: HashMap::new(),
            items: Vec::new(),
        }
    }

    /// Whether any criterion has items to pass.
    pub fn is_needed(&self) -> bool {
        self.marks.criteria.iter().any(|it| !matches!(it, Criterion::Faults | Criterion::Mutants))
    }

    /// The steps from an expanded belief that may pass an item. Only conditions need ignored ones.
    pub fn branches<M: Model>(&self, beliefs: &mut Beliefs<M>, belief: u32) -> Result<Vec<Branch>> {
        let mut branches = beliefs.branches(belief).to_vec();
        if belief != OFF && self.marks.asks(Criterion::Conditions) {
            let model = beliefs.graph.system;
            let actions = model.signature().actions.iter().zip(&model.scenario().roles).zip(0..);
            let plain =
                actions.filter(|((it, role), _)| **role == Role::Input && it.parameters.is_empty());
            let ignored = |&input: &u32| with_key(&branches, input, |it| it.input).is_empty();
            let inputs: Vec<u32> = plain.map(|(_, action)| action).filter(ignored).collect();
            for input in [inputs, beliefs.refused(belief)].concat() {
                branches.extend(beliefs.answers(belief, input)?);
            }
        }
        branches.retain(|branch| branch.sendable);
        Ok(branches)
    }

    /// Like [`Self::retrace`], for steps that may be asked about again.
    pub fn pass<M: Model>(
        &mut self,
        beliefs: &mut Beliefs<M>,
        from: Place,
        branch: Branch,
    ) -> (Place, &[Item]) {
        if !self.is_needed() {
            return (Place { belief: branch.to, memory: 0 }, &[]);
        }
        let key = (from, [branch.input, branch.outputs, branch.to]);
        if !self.passed.contains_key(&key) {
            let (memory, items) = self.retrace(beliefs, from, branch);
            self.passed.insert(key, (memory, Span::append(&mut self.items, items)));
        }
        let (memory, items) = self.passed[&key];
        (Place { belief: branch.to, memory }, items.of(&self.items))
    }

    /// The memory after the step, and the items that it passes.
    pub fn retrace<M: Model>(
        &mut self,
        beliefs: &mut Beliefs<M>,
        from: Place,
        branch: Branch,
    ) -> (u32, Vec<Item>) {
        let Beliefs { graph, sets, .. } = beliefs;
        let (before, after, mut items) = (&sets[from.belief], &sets[branch.to], Vec::new());
        if self.marks.asks(Criterion::States) && self.marks.outline.states.is_empty() {
            items.extend(after.iter().copied().map(Item::Settled));
            if self.marks.criteria == [Criterion::States] {
                return (0, items);
            }
        }
        let runs = graph.whole_runs(before, branch.input, branch.outputs, after);
        let digests: Vec<_> = runs.hops.iter().map(|it| self.marks.digest(graph, it.1)).collect();
        items.extend(digests.iter().flat_map(|digest| &digest.items));
        self.work += 40 + 20 * digests.len() as u64;

        let state = |node: u32| runs.tree.node(node).0;
        for node in sorted_set(runs.hops.iter().map(|it| it.2).chain(runs.ends.iter().copied())) {
            let active = graph.system.active(&graph.states[state(node)]);
            active.into_iter().for_each(|active| self.marks.add_state(active, &mut items));
            self.marks.add_noted(graph.refusal(state(node), UNPROMPTED), &mut items);
        }
        let stays = |state: &u32| branch.outputs == SILENCE && after.binary_search(state).is_ok();
        let mut ignoring: Vec<u32> = before.iter().copied().filter(stays).collect();
        ignoring.retain(|&state| graph.enabled(state, branch.input).is_empty());
        let taking = runs.hops.iter().filter(|it| it.1.is_input).map(|it| state(it.0));
        for state in taking.chain(ignoring.iter().copied()) {
            self.marks.add_noted(graph.refusal(state, branch.input), &mut items);
        }

        if self.longest == 0 && !self.marks.asks(Criterion::DefUse) {
            return (0, sorted_set(items));
        }
        let earlier = self.memories[from.memory].to_vec();
        let mut begun =
            Tree::new(earlier.iter().filter_map(|it| Some((runs.tree.find((it.0, 0))?, it.1))));
        if branch.input == BOOT && self.marks.asks(Criterion::DefUse) {
            let roots = if runs.hops.is_empty() { &runs.ends[..] } else { &[0] };
            for variable in 0..self.marks.outline.variables.len() as u32 {
                let flow = Begun::Flow { variable, from: INITIAL };
                roots.iter().for_each(|&root| _ = begun.reach((root, flow), None));
            }
        }
        let later = self.carry(begun, &runs, &digests, &mut items);
        let kept = earlier.into_iter().filter(|(state, _)| ignoring.contains(state));
        (self.memories.number(&sorted_set(later.into_iter().chain(kept))), sorted_set(items))
    }

    /// Takes the begun items, each at a node, to the ends of the runs. The hops begin further ones.
    fn carry(
        &mut self,
        mut begun: Tree<(u32, Begun), ()>,
        runs: &Runs,
        digests: &[impl AsRef<Digest>],
        items: &mut Vec<Item>,
    ) -> Vec<(u32, Begun)> {
        for (&(_, _, to), digest) in runs.hops.iter().zip(digests) {
            let firings = &digest.as_ref().firings;
            for (index, firing) in firings.iter().enumerate() {
                let writes = firing.writes.iter().filter(|_| self.marks.asks(Criterion::DefUse));
                let flow =
                    |&variable| (Begun::Flow { variable, from: firing.transition }, index + 1);
                let mut new: Vec<_> = writes.map(flow).collect();
                new.extend((self.longest > 0).then_some((Begun::Sequence(0), index)));
                for (item, next) in new {
                    self.fire(item, &firings[next..], items).map(|it| begun.reach((to, it), None));
                }
            }
        }
        let mut later = Vec::new();
        while let Some((_, (node, item))) = begun.visit() {
            self.work += 10;
            later.extend(runs.ends.contains(&node).then(|| (runs.tree.node(node).0, item)));
            let first = runs.hops.partition_point(|hop| hop.0 < node);
            for (hop, digest) in
                with_key(&runs.hops, node, |hop| hop.0).iter().zip(&digests[first..])
            {
                self.fire(item, &digest.as_ref().firings, items)
                    .map(|it| begun.reach((hop.2, it), None));
            }
        }
        later
    }

    /// What is left of a begun item after the firings. Those that they complete are added.
    fn fire(&mut self, begun: Begun, firings: &[Firing], items: &mut Vec<Item>) -> Option<Begun> {
        firings.iter().try_fold(begun, |begun, firing| match begun {
            Begun::Sequence(earlier) => {
                let paths = [&self.sequences[earlier], &[firing.path]].concat();
                let sequence = self.sequences.number(&paths);
                let asked = self.marks.asks(Criterion::Switch(paths.len() as u32 - 1));
                items.extend(asked.then_some(Item::Sequence(sequence)));
                (paths.len() < self.longest).then_some(Begun::Sequence(sequence))
            }
            Begun::Flow { variable, from } => {
                let flow = Item::Flow { variable, from, to: firing.transition };
                items.extend(firing.reads.contains(&variable).then_some(flow));
                (!firing.writes.contains(&variable)).then_some(begun)
            }
        })
    }

    /// One memory for each of its begun items.
    pub fn split(&mut self, memory: u32) -> Vec<u32> {
        let begun = self.memories[memory].to_vec();
        begun.chunks(1).map(|one| self.memories.number(one)).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.memories.bytes() + self.sequences.bytes()
    }
}
