//! Sends tests to the host, and keeps count of what they cover.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use mutrig_sdk::{Choice, Coverage, Criterion, Event, GenerateRequest, Limit, Result, Test};

use super::atlas::{Atlas, Route};
use super::effects::{Effects, follow_deaf};
use super::refusals::refusals;
use crate::collections::{slot, sorted_set};
use crate::steps::{Branch, OFF, Step};
use crate::{Job, Model};

/// The steps that are sent to the host at once.
const CHUNK_STEPS: usize = 16_384;

/// What a criterion asks a test to pass through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    State(u32),
    Transition(u32),
    /// A belief, and an input that it ignores.
    Refusal(u32, u32),
}

pub struct Suite<'a, 'm, M> {
    pub atlas: Atlas<'m, M>,
    pub effects: &'a Effects,
    pub job: &'a Job<'a>,
    /// For each mutant, whether a test kills it.
    pub killed: Vec<bool>,
    /// Each item that was asked for and found, with the first way to it.
    pub items: Vec<(Item, Route)>,
    /// The states, transitions and refusals that are still to be covered.
    states: Vec<bool>,
    transitions: Vec<bool>,
    refusals: BTreeSet<(u32, u32)>,
    /// The transitions in each branch, by its belief, input, outputs and end, if they were asked for.
    fired: HashMap<[u32; 4], Vec<u32>>,
    sent: BTreeSet<u32>,
    /// The inputs that some test shows taking effect.
    shown: BTreeSet<u32>,
    chunk: Vec<Test>,
    chunk_steps: usize,
}

impl<'a, 'm, M: Model> Suite<'a, 'm, M> {
    pub fn new(
        atlas: Atlas<'m, M>,
        effects: &'a Effects,
        request: &GenerateRequest,
        job: &'a Job,
    ) -> Self {
        let mut suite = Self {
            atlas,
            effects,
            job,
            killed: vec![false; request.mutants.len()],
            items: Vec::new(),
            states: Vec::new(),
            transitions: Vec::new(),
            refusals: BTreeSet::new(),
            fired: HashMap::new(),
            sent: BTreeSet::new(),
            shown: BTreeSet::new(),
            chunk: Vec::new(),
            chunk_steps: 0,
        };
        if request.criteria.contains(&Criterion::States) {
            suite.list_states();
        }
        if request.criteria.contains(&Criterion::Transitions) {
            suite.list_transitions();
        }
        if request.criteria.contains(&Criterion::Mutants) {
            suite.list_refusals();
        }
        suite
    }

    fn list_states(&mut self) {
        for anchor in self.atlas.reached().filter(|&belief| belief != OFF) {
            for &state in &self.atlas.beliefs.sets[anchor] {
                if !std::mem::replace(slot(&mut self.states, state), true) {
                    self.items.push((Item::State(state), Route { anchor, steps: Vec::new() }));
                }
            }
        }
    }

    fn list_transitions(&mut self) {
        let beliefs = &mut self.atlas.beliefs;
        for &anchor in &self.atlas.order {
            for branch in beliefs.branches(anchor).to_vec().into_iter().filter(|b| b.sendable) {
                let (from, to) = (&beliefs.sets[anchor], &beliefs.sets[branch.to]);
                let fired = beliefs.graph.transitions(from, branch.input, branch.outputs, to);
                for &transition in &fired {
                    if !std::mem::replace(slot(&mut self.transitions, transition), true) {
                        let route = Route { anchor, steps: vec![beliefs.step(branch)] };
                        self.items.push((Item::Transition(transition), route));
                    }
                }
                self.fired.insert(key(anchor, branch), fired);
            }
        }
    }

    fn list_refusals(&mut self) {
        self.refusals = refusals(&self.atlas, &self.effects.mute);
        for &(anchor, input) in &self.refusals {
            let route = Route { anchor, steps: vec![Step { input, choice: None }] };
            self.items.push((Item::Refusal(anchor, input), route));
        }
    }

    /// The inputs that are still to be sent in vain in the belief.
    pub fn open_refusals(&self, belief: u32) -> impl Iterator<Item = u32> {
        self.refusals.range((belief, 0)..=(belief, u32::MAX)).map(|&(_, input)| input)
    }

    pub fn is_open(&self, item: Item) -> bool {
        match item {
            Item::State(state) => self.states.get(state as usize) == Some(&true),
            Item::Transition(transition) => {
                self.transitions.get(transition as usize) == Some(&true)
            }
            Item::Refusal(belief, input) => self.refusals.contains(&(belief, input)),
        }
    }

    /// The open items that the branch passes through.
    pub fn open_items(&self, belief: u32, branch: Branch) -> impl Iterator<Item = Item> {
        let states = self.atlas.beliefs.sets[branch.to].iter().copied().map(Item::State);
        let fired = self.fired.get(&key(belief, branch)).into_iter().flatten();
        let items = states.chain(fired.copied().map(Item::Transition));
        items.chain([Item::Refusal(belief, branch.input)]).filter(|&item| self.is_open(item))
    }

    /// Counts what the branch passes through as covered, and says whether any of that is new.
    pub fn cover(&mut self, belief: u32, branch: Branch) -> bool {
        let items: Vec<Item> = self.open_items(belief, branch).collect();
        for &item in &items {
            match item {
                Item::State(state) => self.states[state as usize] = false,
                Item::Transition(transition) => self.transitions[transition as usize] = false,
                Item::Refusal(belief, input) => drop(self.refusals.remove(&(belief, input))),
            }
        }
        !items.is_empty()
    }

    pub fn add(&mut self, steps: &[Step], mutants: Vec<u32>, fault: Option<u32>) -> Result<()> {
        // As far as the test tells, each belief of a correct target with the branch that leaves it.
        let mut run = Vec::new();
        let mut belief = OFF;
        for step in steps {
            let Some(branch) = self.atlas.beliefs.follow(belief, step)? else { break };
            self.cover(belief, branch);
            run.push((belief, branch));
            belief = branch.to;
        }
        let inputs = || steps[1..].iter().map(|step| step.input);
        for action in sorted_set(inputs()) {
            self.sent.insert(action);
            if !self.shown.contains(&action) && self.shows_effect(&run, action)? {
                self.shown.insert(action);
            }
        }

        let choice =
            |(at, step): (&Step, u32)| Some(Choice { step, observation: *at.choice.clone()? });
        let choices = steps.iter().zip(0..).filter_map(choice).collect();
        self.chunk.push(Test {
            inputs: inputs().map(Event::plain).collect(),
            choices,
            mutants,
            fault,
            property: None,
        });
        self.chunk_steps += steps.len();
        if self.chunk_steps >= CHUNK_STEPS {
            self.flush()?;
        }
        Ok(())
    }

    fn shows_effect(&mut self, run: &[(u32, Branch)], action: u32) -> Result<bool> {
        let Some(first) = run.iter().position(|(_, branch)| branch.input == action) else {
            return Ok(false);
        };
        let mut deaf = run[first].0;
        for &(_, branch) in &run[first..] {
            match follow_deaf(&mut self.atlas.beliefs, action, deaf, branch)? {
                Some(next) => deaf = next,
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    /// Adds a test for each input that was sent but not yet seen to take effect.
    pub fn finish(&mut self) -> Result<()> {
        loop {
            let unseen = self.sent.difference(&self.shown).filter_map(|&action| {
                Some((action, self.atlas.steps(self.effects.routes[action as usize].as_ref()?)))
            });
            // The longest is likely to show the most.
            let Some((action, steps)) = unseen.max_by_key(|(_, steps)| steps.len()) else { break };
            self.add(&steps, Vec::new(), None)?;
            self.shown.insert(action);
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        self.job.in_time()?;
        self.chunk_steps = 0;
        if !self.chunk.is_empty() {
            self.job.host.tests(std::mem::take(&mut self.chunk));
        }
        Ok(())
    }

    fn coverage(&self, counted: fn(&Item) -> bool) -> Coverage {
        let items = || self.items.iter().map(|&(item, _)| item).filter(counted);
        let covered = items().filter(|&item| !self.is_open(item)).count() as u64;
        Coverage { covered, total: items().count() as u64, ..Coverage::default() }
    }

    /// Whatever lies beyond a partial atlas counts as one more state.
    pub fn state_coverage(&self) -> (Coverage, Option<Limit>) {
        let found = self.coverage(|item| matches!(item, Item::State(_)));
        let total = found.total + u64::from(self.atlas.limit.is_some());
        (Coverage { total, ..found }, self.atlas.limit)
    }

    /// Only a whole atlas proves that a transition is infeasible.
    pub fn transition_coverage(&self) -> (Coverage, Option<Limit>) {
        let found = self.coverage(|item| matches!(item, Item::Transition(_)));
        let all = self.atlas.model().outline().transitions.len() as u64;
        let limit = self.atlas.limit.filter(|_| found.covered < all);
        (Coverage { total: limit.map_or(found.total, |_| all), ..found }, limit)
    }
}

fn key(belief: u32, branch: Branch) -> [u32; 4] {
    [belief, branch.input, branch.outputs, branch.to]
}
