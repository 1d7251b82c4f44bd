//! Says where given tests lead, with no search.

use mutrig_sdk::{Criterion, Event, Passed, Result, Stop, Value, Walk, WalkRequest};

use super::criteria::{Item, Observer, Place};
use super::given;
use crate::collections::sorted_set;
use crate::steps::{Beliefs, Branch};
use crate::{Job, Model, Part};

pub fn walk<M: Model>(model: &M, request: &WalkRequest, job: &Job) -> Result<Walk> {
    let outline = model.outline();
    let passed = |part: &Part, line| Passed { name: part.name.clone(), line, tests: 0 };
    let transitions = outline.transitions.iter().enumerate();
    let mut walk = Walk {
        states: outline.states.iter().map(|it| passed(it, None)).collect(),
        transitions: transitions
            .map(|(at, it)| passed(it, outline.lines.get(at).copied()))
            .collect(),
        ..Walk::default()
    };
    let observer = Observer::new(outline, &[Criterion::States, Criterion::Transitions]);
    let mut walker = Walker { beliefs: Beliefs::new(model), observer };
    walker.beliefs.graph.trace();

    for inputs in &request.shown {
        walk.ways.push(if job.in_time()? { walker.stops(inputs)? } else { Vec::new() });
    }
    for inputs in &request.counted {
        if !job.in_time()? || walker.beliefs.usage().bytes > job.limits.memory {
            break;
        }
        for item in sorted_set(walker.steps(inputs)?.into_iter().flat_map(|step| step.1)) {
            match item {
                Item::State(state) => walk.states[state as usize].tests += 1,
                Item::Transition(index) => walk.transitions[index as usize].tests += 1,
                _ => {}
            }
        }
        walk.counted += 1;
    }
    Ok(walk)
}

struct Walker<'a, M> {
    beliefs: Beliefs<'a, M>,
    observer: Observer,
}

impl<M: Model> Walker<'_, M> {
    /// From the boot on, each with the items that it passes.
    fn steps(&mut self, inputs: &[Event]) -> Result<Vec<(Branch, Vec<Item>)>> {
        let mut place = Place::OFF;
        let branches = given::follow(&mut self.beliefs, inputs, 1)?.branches;
        let pass = |branch| {
            let (next, items) = self.observer.pass(&mut self.beliefs, place, branch);
            place = next;
            (branch, items.to_vec())
        };
        Ok(branches.into_iter().map(pass).collect())
    }

    fn stops(&mut self, inputs: &[Event]) -> Result<Vec<Stop>> {
        let (steps, beliefs) = (self.steps(inputs)?, &self.beliefs);
        let model = beliefs.graph.system;
        let mut values = vec![Value::Int(0); model.signature().observables.len()];
        let stop = |(branch, items): (Branch, Vec<Item>)| {
            let (state, mut changes) = (beliefs.look(branch.to), Vec::new());
            for (observable, known) in (0..).zip(&mut values) {
                let value = model.value(state, observable);
                if std::mem::replace(known, value.clone()) != value {
                    changes.push((observable, value));
                }
            }
            let fired = |item| if let Item::Transition(index) = item { Some(index) } else { None };
            Stop {
                transitions: items.into_iter().filter_map(fired).collect(),
                states: model.active(state),
                outputs: beliefs.graph.alphabet.events(&beliefs.graph.outputs[branch.outputs]),
                changes,
            }
        };
        Ok(steps.into_iter().map(stop).collect())
    }
}
