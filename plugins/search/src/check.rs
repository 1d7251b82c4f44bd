//! Looks for faults in the settled states of a model, and for watched ones between them too.

use mutrig_sdk::{CheckReport, Result};

use crate::collections::Tree;
use crate::steps::{Edge, Graph, OFF};
use crate::{Budget, Job, Model, Question};

/// The most states, unless the job says otherwise.
const MOST_STATES: u64 = 5_000_000;

/// Checks a model step by step, as a test would drive it.
pub fn check(model: &impl Model, full: bool, job: &Job) -> Result<CheckReport> {
    let states = job.states_or(MOST_STATES);
    let questions = Question::of_check(model.scenario());
    search(&mut Graph::of(model), &questions, full, &Budget::whole(job, states, u64::MAX), job)
}

pub(crate) fn search<M: Model>(
    graph: &mut Graph<M>,
    questions: &[Question],
    full: bool,
    budget: &Budget,
    job: &Job,
) -> Result<CheckReport> {
    let mut tree = Tree::<u32, (u32, Edge)>::new([OFF]);
    let mut found = vec![None; questions.len()];
    let faults = &graph.system.scenario().faults;
    let watched = Vec::from_iter((0..faults.len()).filter(|&fault| faults[fault].watched));
    let mut report = CheckReport { complete: true, ..CheckReport::default() };
    while let Some((index, state)) = tree.visit() {
        for (found, &question) in found.iter_mut().zip(questions) {
            if found.is_none() && graph.answers_question(state, question) {
                *found = Some((index, state));
            }
        }
        if !full && found.iter().all(Option::is_some) {
            break;
        }
        if !budget.allows(graph.usage()) {
            (report.complete, report.limit) = (false, budget.limit()?);
            break;
        }
        if index % 4096 == 4095 {
            job.progress("states explored", index.into(), None);
        }
        for &edge in graph.expand_original(state)? {
            report.edges += u64::from(state != OFF);
            if let Some(next) = edge.settled() {
                tree.reach(next, Some((index, (state, edge))));
            }
        }
        for &fault in watched.iter().filter(|_| state != OFF) {
            let mut passed = graph.footprint(state).iter().copied();
            let lapse = passed.find(|&passed| graph.answers_question(passed, questions[fault]));
            found[fault] = found[fault].or(lapse.map(|end| (index, end)));
        }
    }
    report.states = u64::from(tree.count() - 1);

    for (question, found) in found.into_iter().enumerate() {
        let Some((index, end)) = found else { continue };
        let mut actions = Vec::new();
        for (from, edge) in tree.path(index).1 {
            let to = edge.settled().expect("the tree holds settled states");
            actions.extend(graph.actions(from, edge.input, edge.outputs, to));
        }
        actions.extend(graph.actions_within(tree.node(index), end));
        let end = &graph.states[end];
        report.violations.push(Question::violation(graph.system, question, &actions, end));
    }
    Ok(report)
}
