//! Finds the mutants that a target behaved like.

use mutrig_sdk::{ImitateRequest, Observation, Result, Trace, Value};

use crate::collections::sorted_set;
use crate::steps::{BOOT, End, Graph, OFF};
use crate::{Job, Model, Mutant, System, parallel};

/// The mutants between two looks at the clock.
const BATCH: usize = 2048;

/// For each trace, the mutants that could have produced it. Once time is up, no more are tried.
pub fn imitate<M: Model>(model: &M, request: &ImitateRequest, job: &Job) -> Result<Vec<Vec<u32>>> {
    let mut original = Graph::of(model);
    let runs: Vec<Run> = request.traces.iter().map(|t| Run::new(&mut original, t)).collect();
    let initial = model.initial();
    let imitated = |index: &mut u32| -> Result<Vec<usize>> {
        let Some(mutant) = model.mutant(&request.mutants[*index as usize])? else {
            return Ok(Vec::new());
        };
        let boots_alike = mutant.initial() == initial;
        let mut graph = Graph::beside(&mutant, &original);
        let possible = |&run: &usize| runs[run].possible(&original, &mut graph, boots_alike);
        Ok((0..runs.len()).filter(possible).collect())
    };

    let mut imitators = vec![Vec::new(); runs.len()];
    let mut indices: Vec<u32> = (0..request.mutants.len() as u32).collect();
    for batch in indices.chunks_mut(BATCH) {
        job.progress("mutants compared", batch[0].into(), Some(request.mutants.len() as u64));
        let results = parallel::try_map(job.limits.threads, batch, imitated)?;
        for (&mutant, runs) in batch.iter().zip(results) {
            runs.into_iter().for_each(|run| imitators[run].push(mutant));
        }
        if !job.in_time()? {
            break;
        }
    }
    Ok(imitators)
}

/// How far the original can follow a trace.
struct Run<'a> {
    trace: &'a Trace,
    /// Its states before each step, up to the first that it cannot take.
    states: Vec<Vec<u32>>,
    whole: bool,
}

impl<'a> Run<'a> {
    fn new<M: Model>(original: &mut Graph<M>, trace: &'a Trace) -> Self {
        let (mut states, mut now) = (Vec::new(), vec![OFF]);
        while states.len() < steps(trace) && !now.is_empty() {
            let next = advance(original.system, original, &now, trace, states.len());
            states.push(std::mem::replace(&mut now, next));
        }
        Self { trace, states, whole: !now.is_empty() }
    }

    fn possible<M: Model, S: Mutant>(
        &self,
        original: &Graph<M>,
        mutant: &mut Graph<S>,
        boots_alike: bool,
    ) -> bool {
        let differs = |states: &Vec<u32>| {
            let mut footprint = states.iter().flat_map(|&state| original.footprint(state));
            footprint.any(|&state| mutant.system.differs(&original.states[state]))
        };
        let first = if boots_alike { self.states.iter().position(differs) } else { Some(0) };
        let Some(first) = first else { return self.whole };
        let states = self.states[first].iter();
        let mut states: Vec<u32> = states.map(|&state| mutant.import(original, state)).collect();
        (first..steps(self.trace)).all(|step| {
            states = advance(original.system, mutant, &states, self.trace, step);
            !states.is_empty()
        })
    }
}

/// Counts the boot, and a last step that never settled.
fn steps(trace: &Trace) -> usize {
    trace.inputs.len().min(trace.observations.len()) + 1
}

/// The states after one step of the trace. A hang or a crash leaves the system where it was.
fn advance<S: System>(
    model: &impl Model,
    graph: &mut Graph<S>,
    states: &[u32],
    trace: &Trace,
    step: usize,
) -> Vec<u32> {
    let input =
        step.checked_sub(1).map_or(BOOT, |index| graph.alphabet.label(&trace.inputs[index]));
    let mut next = Vec::new();
    for &state in states {
        for edge in graph.answers(state, input) {
            match (edge.end, trace.observations.get(step)) {
                (End::Hung | End::Crashed, None) => next.push(state),
                (End::Settled(end), Some(seen)) if shows(model, graph, edge.outputs, end, seen) => {
                    next.push(end);
                }
                _ => {}
            }
        }
    }
    sorted_set(next)
}

fn shows<S>(
    model: &impl Model,
    graph: &Graph<S>,
    outputs: u32,
    state: u32,
    seen: &Observation,
) -> bool {
    let state = &graph.states[state];
    let agrees = |(&observable, seen): (&u32, &Value)| match (model.value(state, observable), seen)
    {
        (Value::Int(count), Value::Bool(any)) => (count > 0) == *any,
        (value, seen) => value == *seen,
    };
    graph.alphabet.events(&graph.outputs[outputs]) == seen.outputs
        && model.scenario().observed.iter().zip(&seen.values).all(agrees)
}
