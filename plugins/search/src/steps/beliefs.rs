//! What a tester knows of a correct target: a belief is the set of the original's settled states
//! that agree with every observation so far.

use hashbrown::HashMap;
use mutrig_sdk::{Event, Result, Unspecified};

use super::alphabet::has_arguments;
use super::{Edge, End, Graph, OFF, SILENCE, Step};
use crate::collections::{Interner, Span, slot, sorted_set, with_key};
use crate::{Model, Usage};

/// One observation that the model allows after an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// A label in the alphabet of the beliefs' graph.
    pub input: u32,
    pub outputs: u32,
    /// The belief after it, whose states all show the observed values.
    pub to: u32,
    /// No other observation is allowed.
    pub certain: bool,
    /// The scenario lets a test send the input, and the model cannot crash on it.
    pub sendable: bool,
}

pub struct Beliefs<'a, M> {
    pub graph: Graph<'a, M>,
    /// Each is sorted.
    pub sets: Interner<u32>,
    spans: Vec<Option<Span>>,
    /// The branches of inputs that a belief does not offer.
    asked: HashMap<(u32, u32), Span>,
    branches: Vec<Branch>,
    /// Whether a test may send an input that is not enabled.
    ignores: bool,
    work: u64,
}

impl<'a, M: Model> Beliefs<'a, M> {
    pub fn new(model: &'a M) -> Self {
        let mut sets = Interner::default();
        sets.insert(&[OFF]);
        let ignores = model.scenario().unspecified == Unspecified::Ignored;
        let graph = Graph::of(model);
        let (spans, asked, branches) = Default::default();
        Self { graph, sets, spans, asked, branches, ignores, work: 0 }
    }

    /// The number here of a belief from elsewhere.
    pub fn import(&mut self, other: &Self, belief: u32) -> u32 {
        let states = other.sets[belief].iter();
        let states = sorted_set(states.map(|&state| self.graph.import(&other.graph, state)));
        self.sets.insert(&states).0
    }

    /// The branches of every input that some state of the belief offers and enables, sorted by input.
    pub fn expand(&mut self, belief: u32) -> Result<&[Branch]> {
        if slot(&mut self.spans, belief).is_none() {
            let states = self.sets[belief].to_vec();
            let mut inputs = Vec::new();
            for &state in &states {
                inputs.extend(self.graph.expand_original(state)?.iter().map(|edge| edge.input));
            }
            let start = self.branches.len();
            for input in sorted_set(inputs) {
                self.add_branches(&states, input)?;
            }
            self.spans[belief as usize] = Some(Span::since(start, &self.branches));
        }
        Ok(self.branches(belief))
    }

    pub fn is_expanded(&self, belief: u32) -> bool {
        self.spans.get(belief as usize).is_some_and(Option::is_some)
    }

    /// Whether the belief is one state, whose answers are known. There are no more such beliefs
    /// than there are states, so they need no budget of their own.
    pub fn is_cheap(&self, belief: u32) -> bool {
        matches!(self.sets[belief], [state] if self.graph.is_expanded(state))
    }

    fn add_branches(&mut self, states: &[u32], input: u32) -> Result<()> {
        let mut groups: Vec<(u32, Vec<u32>)> = Vec::new();
        let mut sendable = true;
        for &state in states {
            let asked = has_arguments(input).then(|| self.graph.enabled_original(state, input));
            let (asked, graph) = (asked.transpose()?, &self.graph);
            let listed = || with_key(graph.edges(state), input, |edge| edge.input);
            let edges = asked.as_deref().unwrap_or_else(listed);
            let crashes = edges.iter().any(|edge| edge.end == End::Crashed);
            sendable &= !crashes && (self.ignores || !edges.is_empty());
            let answers = edges.iter().filter_map(|edge| Some((edge.outputs, edge.settled()?)));
            for (outputs, to) in
                answers.chain((crashes || edges.is_empty()).then_some((SILENCE, state)))
            {
                self.work += 4 + groups.len() as u64 / 4;
                let alike =
                    |other: u32| graph.system.alike(&graph.states[other], &graph.states[to]);
                match groups.iter_mut().find(|group| group.0 == outputs && alike(group.1[0])) {
                    Some(group) => group.1.push(to),
                    None => groups.push((outputs, vec![to])),
                }
            }
        }
        let certain = groups.len() == 1;
        for (outputs, states) in groups {
            let to = self.sets.insert(&sorted_set(states)).0;
            self.branches.push(Branch { input, outputs, to, certain, sendable });
        }
        Ok(())
    }

    /// What [`Self::expand`] found, or nothing if it has not been called.
    pub fn branches(&self, belief: u32) -> &[Branch] {
        let span = self.spans.get(belief as usize).copied().flatten();
        span.unwrap_or_default().of(&self.branches)
    }

    /// The inputs that the states of an expanded belief offer, and none is known to enable.
    pub fn refused(&self, belief: u32) -> Vec<u32> {
        let offered = self.sets[belief].iter().flat_map(|&state| self.graph.refused(state));
        let listed = |input| with_key(self.branches(belief), input, |branch| branch.input);
        sorted_set(offered.copied().filter(|&input| listed(input).is_empty()))
    }

    /// The branches of any input, offered or not. There is at least one.
    pub fn answers(&mut self, belief: u32, input: u32) -> Result<Vec<Branch>> {
        let listed = !with_key(self.expand(belief)?, input, |branch| branch.input).is_empty();
        let refuses = |&state: &u32| self.graph.refused(state).binary_search(&input).is_ok();
        if listed || !has_arguments(input) || self.sets[belief].iter().all(refuses) {
            return Ok(self.listed_answers(belief, input));
        }
        if !self.asked.contains_key(&(belief, input)) {
            let (start, states) = (self.branches.len(), self.sets[belief].to_vec());
            self.add_branches(&states, input)?;
            self.asked.insert((belief, input), Span::since(start, &self.branches));
        }
        Ok(self.asked[&(belief, input)].of(&self.branches).to_vec())
    }

    /// Like [`Self::answers`], for an expanded belief and an input that it offers or that has no
    /// arguments.
    pub fn listed_answers(&self, belief: u32, input: u32) -> Vec<Branch> {
        let sendable = self.ignores;
        match with_key(self.branches(belief), input, |branch| branch.input) {
            [] => vec![Branch { input, outputs: SILENCE, to: belief, certain: true, sendable }],
            branches => branches.to_vec(),
        }
    }

    pub fn label(&mut self, input: &Event) -> u32 {
        self.graph.alphabet.label(input)
    }

    pub fn event(&self, input: u32) -> Event {
        self.graph.alphabet.event(input)
    }

    pub fn action(&self, input: u32) -> u32 {
        self.graph.alphabet.action(input)
    }

    /// The branch that a correct target takes in the step, if the step tells.
    pub fn follow(&mut self, belief: u32, step: &Step) -> Result<Option<Branch>> {
        let input = self.label(&step.input);
        let mut branches = self.answers(belief, input)?.into_iter();
        Ok(branches
            .find(|&branch| branch.certain || step.choice.is_some() && self.step(branch) == *step))
    }

    /// The step of a test that takes the branch.
    pub fn step(&self, branch: Branch) -> Step {
        let observe = || Box::new(self.graph.observation(branch.outputs, self.sets[branch.to][0]));
        Step { input: self.event(branch.input), choice: (!branch.certain).then(observe) }
    }

    /// A state that shows the belief's observed values.
    pub fn look(&self, belief: u32) -> &[u8] {
        &self.graph.states[self.sets[belief][0]]
    }

    /// The branch that allows a mutant's answer, if there is one.
    pub fn allowing<S>(
        &self,
        branches: &[Branch],
        mutant: &Graph<S>,
        edge: Edge,
    ) -> Option<Branch> {
        let (outputs, state) = (&mutant.outputs[edge.outputs], &mutant.states[edge.settled()?]);
        branches.iter().copied().find(|branch| {
            self.graph.alphabet.spells(
                &self.graph.outputs[branch.outputs],
                &mutant.alphabet,
                outputs,
            ) && self.graph.system.alike(self.look(branch.to), state)
        })
    }

    /// Whether a mutant's answer is known, and none of the branches allows it.
    pub fn rules_out<S>(&self, branches: &[Branch], mutant: &Graph<S>, edge: Edge) -> bool {
        edge.end != End::Lost && self.allowing(branches, mutant, edge).is_none()
    }

    /// Whether the belief holds just these distinct states.
    pub fn is(&self, belief: u32, states: &[&[u8]]) -> bool {
        let set = &self.sets[belief];
        let held = |state: &&[u8]| {
            self.graph.states.find(state).is_some_and(|state| set.binary_search(&state).is_ok())
        };
        set.len() == states.len() && states.iter().all(held)
    }

    /// The states that a correct target may be in after any of the branches.
    pub fn union(&mut self, branches: &[Branch]) -> u32 {
        let states = branches.iter().flat_map(|branch| &self.sets[branch.to]).copied();
        self.sets.insert(&sorted_set(states)).0
    }

    /// The states whose moves decide the branches of an expanded belief.
    pub fn footprint(&self, belief: u32) -> impl Iterator<Item = u32> {
        self.sets[belief].iter().flat_map(|&state| self.graph.footprint(state)).copied()
    }

    pub fn usage(&self) -> Usage {
        let lists =
            size_of_val(&self.spans[..]) + size_of_val(&self.branches[..]) + 16 * self.asked.len();
        let states = u64::from(self.sets.count() - 1);
        let bytes = self.sets.bytes() + 2 * lists as u64;
        self.graph.usage() + Usage { states, work: self.work, bytes }
    }
}
