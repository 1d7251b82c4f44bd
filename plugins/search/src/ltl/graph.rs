//! The part of a system that has been explored, kept so that no state is asked about twice.
//!
//! Reduction is decided here, for a state of the system whatever the automaton's state. Deciding it
//! in the product can lose violations (Siegel, "What's wrong with on-the-fly partial order
//! reduction", 2019).

use std::ops::Range;

use mutrig_sdk::{Limit, Result};

use super::{Automaton, Options, Runs, Steps};
use crate::{Interner, Job};

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: u32,
    pub label: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Unexpanded,
    /// It has its ample steps, which may yet turn out to close a cycle.
    Reducing,
    Expanded,
}

#[derive(Clone, Default)]
pub struct State {
    pub letter: u64,
    pub edges: Range<u32>,
    pub failed: bool,
    /// The run ends here, so its one edge is a repetition and no step.
    pub ends: bool,
    stage: Stage,
}

pub struct Graph<'a> {
    runs: &'a mut dyn Runs,
    pub automaton: &'a Automaton,
    options: Options,
    job: &'a Job<'a>,
    pub bytes: Interner<u8>,
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    /// Under fairness, the number in `parties` of the processes that take part in each edge.
    party: Vec<u32>,
    parties: Interner<u32>,
    steps: Steps,
    /// How many more states may be expanded.
    pub allowance: u64,
    /// Whether a state was wanted beyond the allowance.
    pub cut: bool,
    /// Whether the system gave up in some state.
    pub partial: bool,
    pub limit: Option<Limit>,
    polls: u64,
}

/// What a search of the product keeps for each of its nodes.
const BYTES_PER_NODE: u64 = 96;

impl<'a> Graph<'a> {
    /// The initial state is number 0.
    pub fn new(
        runs: &'a mut dyn Runs,
        automaton: &'a Automaton,
        options: Options,
        job: &'a Job<'a>,
    ) -> Result<Self> {
        let initial = runs.initial()?;
        let (bytes, states, edges, party, parties, steps) = Default::default();
        let (allowance, cut, partial, limit, polls) = Default::default();
        let mut graph = Self {
            runs,
            automaton,
            options,
            job,
            bytes,
            states,
            edges,
            party,
            parties,
            steps,
            allowance,
            cut,
            partial,
            limit,
            polls,
        };
        graph.number(&initial)?;
        Ok(graph)
    }

    /// The processes that take part in an edge. Without fairness there are none.
    pub fn processes(&self, edge: u32) -> &[u32] {
        self.party.get(edge as usize).map_or(&[], |&party| &self.parties[party])
    }

    pub fn is_fair(&self) -> bool {
        self.options.fair
    }

    /// Whether a search that holds so many nodes may go on. Past the limit on states it may, among
    /// the states that there are.
    pub fn affords(&mut self, nodes: usize) -> Result<bool> {
        self.polls += 1;
        let held = size_of::<State>() * self.states.capacity()
            + size_of::<Edge>() * self.edges.capacity()
            + size_of::<u32>() * self.party.capacity();
        if self.polls.is_multiple_of(1 << 16) {
            self.job.progress("states explored", self.states.len() as u64, None);
        }
        if self.polls % 64 == 1 && !self.job.in_time()? {
            self.limit = Some(Limit::Time);
        } else if held as u64 + self.bytes.bytes() + BYTES_PER_NODE * nodes as u64
            > self.job.limits.memory
        {
            self.limit = Some(Limit::Memory);
        } else if self.states.len() as u64 > self.job.states_or(self.options.most_states)
            || self.edges.len().max(nodes) > i32::MAX as usize
        {
            self.limit.get_or_insert(Limit::States);
        }
        Ok(matches!(self.limit, None | Some(Limit::States)))
    }

    /// Gives a state its edges, if the allowance and the limits let it.
    ///
    /// It follows ample steps depth first, and a state whose ample step closes a cycle gets all of
    /// its steps after all.
    pub fn expand(&mut self, state: u32) -> Result<()> {
        if self.states[state as usize].stage != Stage::Unexpanded {
            return Ok(());
        }
        if self.allowance == 0 || self.limit.is_some() {
            self.cut = true;
            return Ok(());
        }
        let mut path = Vec::from_iter(self.open(state)?);
        while let Some((state, edges)) = path.last_mut() {
            let state = *state;
            let next = edges.next().filter(|_| self.limit.is_none());
            let next = next.map(|edge| self.edges[edge as usize].to);
            match next.map(|next| (next, self.states[next as usize].stage)) {
                Some((_, Stage::Expanded)) => continue,
                Some((next, Stage::Unexpanded)) => {
                    self.affords(path.len())?;
                    path.extend(self.open(next)?);
                    continue;
                }
                Some((_, Stage::Reducing)) => self.expand_fully(state)?,
                None => self.states[state as usize].stage = Stage::Expanded,
            }
            path.pop();
        }
        Ok(())
    }

    /// Gives a state its ample steps and returns them, or else gives it all its steps.
    fn open(&mut self, state: u32) -> Result<Option<(u32, Range<u32>)>> {
        self.allowance = self.allowance.saturating_sub(1);
        self.steps.clear();
        if !self.options.fair && !self.automaton.counts_steps {
            self.runs.ample(&self.bytes[state], &mut self.steps)?;
        }
        if self.steps.is_empty() {
            return self.expand_fully(state).map(|()| None);
        }
        self.store(state, Stage::Reducing)?;
        Ok(Some((state, self.states[state as usize].edges.clone())))
    }

    fn expand_fully(&mut self, state: u32) -> Result<()> {
        self.steps.clear();
        self.runs.steps(&self.bytes[state], &mut self.steps)?;
        if self.steps.is_empty() && !self.steps.partial && self.options.stutter {
            self.states[state as usize].ends = true;
            self.steps.push(0, &[], &self.bytes[state]);
        }
        self.store(state, Stage::Expanded)
    }

    fn store(&mut self, state: u32, stage: Stage) -> Result<()> {
        let steps = std::mem::take(&mut self.steps);
        let first = self.edges.len() as u32;
        for (label, processes, to) in steps.iter() {
            let to = self.number(to)?;
            self.edges.push(Edge { to, label });
            if self.options.fair {
                self.party.push(self.parties.insert(processes).0);
            }
        }
        let state = &mut self.states[state as usize];
        (state.edges, state.failed, state.stage) =
            (first..self.edges.len() as u32, steps.failed, stage);
        self.partial |= steps.partial;
        self.steps = steps;
        Ok(())
    }

    fn number(&mut self, state: &[u8]) -> Result<u32> {
        let (number, new) = self.bytes.insert(state);
        if new {
            let letter = self.automaton.letter(|atom| self.runs.holds(state, atom))?;
            self.states.push(State { letter, ..State::default() });
        }
        Ok(number)
    }
}
