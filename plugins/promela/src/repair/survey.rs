//! What only the whole graph of a model's states shows.

use hashbrown::HashSet;
use mutrig_sdk::{Limit, Result};
use mutrig_search::{Job, components};

use crate::check::{Setting, Store, Worker};
use crate::machine::{Failure, Move, Outcome};
use crate::reduce::{Reduction, Sides, Watched};
use crate::spec::Spec;

#[derive(Default)]
pub struct Survey {
    pub states: u64,
    /// What cut it short. `stalls` is then empty, and `hopeless` is false.
    pub limit: Option<Limit>,
    /// The compiled assertions that can fail.
    pub failing: HashSet<u32>,
    pub stalls: Vec<Stall>,
    /// Some run comes to a valid end.
    pub can_end: bool,
    /// However the processes take turns, an assertion, an error or a deadlock can follow.
    pub hopeless: bool,
    /// For each proctype, the most processes of it at once.
    pub instances: Vec<usize>,
}

/// A way of never getting on, in states that the system can never leave.
#[derive(Clone, Copy, PartialEq)]
pub enum Stall {
    /// The system never gets to a state in which it may end.
    Endless,
    /// A process waits for ever at this compiled statement, while others move.
    Waits(u32),
}

struct Edge {
    from: u32,
    /// Meaningless if the step cannot be finished.
    to: u32,
    /// The pids of the process that begins the step and of its partner: what a scheduler chooses.
    turn: [u8; 2],
    /// A bit for each pid that moves.
    movers: u64,
    fails: bool,
}

/// Whether the system may stop in a state, and whether it must.
struct Ending {
    is_valid: bool,
    is_forced: bool,
}

const BYTES_PER_EDGE: u64 = 100;

pub fn survey(spec: &Spec, most_states: u64, job: &Job) -> Result<Survey> {
    let setting =
        Setting { spec, reduction: Some(Reduction::new(spec, &Watched::default())), monitor: None };
    let mut survey = Survey { instances: vec![0; spec.proctypes.len()], ..Survey::default() };
    let Ok(mut worker) = setting.worker() else { return Ok(Survey { hopeless: true, ..survey }) };
    let (mut store, mut edges, mut endings) = (setting.store(), Vec::new(), Vec::new());
    while endings.len() < store.count() as usize {
        let state = endings.len() as u32;
        endings.push(survey.expand(state, &mut worker, &mut store, &mut edges));
        survey.states = store.count().into();
        if state.is_multiple_of(1024) && !job.in_time()? {
            survey.limit = Some(Limit::Time);
        } else if store.bytes() + edges.len() as u64 * BYTES_PER_EDGE > job.limits.memory {
            survey.limit = Some(Limit::Memory);
        } else if survey.states > most_states {
            survey.limit = Some(Limit::States);
        }
        if survey.limit.is_some() {
            return Ok(survey);
        }
    }
    survey.stalls = stalls(&edges, &endings, &mut worker, &store);
    survey.hopeless =
        is_hopeless(&edges, endings.iter().map(|it| it.is_forced && !it.is_valid).collect());
    Ok(survey)
}

impl Survey {
    /// Adds the edges from a state.
    fn expand(
        &mut self,
        from: u32,
        worker: &mut Worker,
        store: &mut Store,
        edges: &mut Vec<Edge>,
    ) -> Ending {
        worker.load(store, from);
        let (machine, first) = (&worker.machine, edges.len());
        let proctypes =
            || machine.processes().map(|it| machine.spec.location(machine.at(it)).proctype);
        for proctype in proctypes() {
            let most = &mut self.instances[proctype as usize];
            *most = proctypes().filter(|&other| other == proctype).count().max(*most);
        }
        let moves = worker.expand(&store.codec, &mut |way: &[Move], outcome| {
            let pids = |made: &Move| [made.process.pid as u8, made.last_mover().pid as u8];
            let movers = way.iter().flat_map(pids).fold(0, |bits, pid| bits | bit(pid.into()));
            edges.push(Edge {
                from,
                to: from,
                turn: pids(&way[0]),
                movers,
                fails: outcome != Outcome::State,
            });
            match outcome {
                Outcome::Alarm(it) if it.failure == Failure::Assertion => {
                    self.failing.insert(it.statement);
                }
                Outcome::Alarm(it) if it.failure == Failure::TooLong => {
                    self.limit = Some(Limit::States)
                }
                _ => {}
            }
        });
        let mut finished = Vec::from_iter(edges[first..].iter_mut().filter(|edge| !edge.fails));
        let ending = Ending { is_valid: worker.machine.is_valid_end(), is_forced: !moves };
        self.can_end |= ending.is_valid && ending.is_forced;
        worker.deliver(store, &mut Sides::shared(), |index, state, _| finished[index].to = state);
        ending
    }
}

fn bit(pid: u32) -> u64 {
    1 << (pid % u64::BITS)
}

fn stalls(edges: &[Edge], endings: &[Ending], worker: &mut Worker, store: &Store) -> Vec<Stall> {
    let edges = edges.iter().filter(|edge| !edge.fails);
    let component = components(store.count(), edges.clone().map(|edge| (edge.from, edge.to)));
    // For each component, who moves in it. `None` if it can be left, or the system may stop in it.
    let mut movers = vec![Some(0); component.len()];
    for edge in edges {
        let (from, to) = (component[edge.from as usize], component[edge.to as usize]);
        let own = &mut movers[from as usize];
        *own = own.filter(|_| from == to).map(|movers| movers | edge.movers);
    }
    let valid = component.iter().zip(endings).filter(|(_, ending)| ending.is_valid);
    valid.for_each(|(&own, _)| movers[own as usize] = None);
    let mut stalls = Vec::new();
    for (state, movers) in (0..).zip(movers) {
        let Some(movers @ 1..) = movers else { continue };
        worker.load(store, state);
        let (machine, spec) = (&worker.machine, worker.machine.spec);
        let still =
            machine.processes().filter(|it| movers & bit(it.pid) == 0).map(|it| machine.at(it));
        let awaited =
            still.filter(|&at| !spec.location(at).marks.end).flat_map(|at| spec.offered(at));
        for stall in awaited.map(|(statement, _)| Stall::Waits(statement)).chain([Stall::Endless]) {
            stalls.extend((!stalls.contains(&stall)).then_some(stall));
        }
    }
    stalls
}

/// Solves the game in which a scheduler chooses whose turn it is, and the process then its option.
fn is_hopeless(edges: &[Edge], mut lost: Vec<bool>) -> bool {
    loop {
        let mut changed = false;
        for own in edges.chunk_by(|a, b| a.from == b.from).rev() {
            let loses =
                |turn: &[Edge]| turn.iter().any(|edge| edge.fails || lost[edge.to as usize]);
            if !lost[own[0].from as usize] && own.chunk_by(|a, b| a.turn == b.turn).all(loses) {
                (lost[own[0].from as usize], changed) = (true, true);
            }
        }
        if lost[0] || !changed {
            return lost[0];
        }
    }
}
