//! Looks for faults in the settled states of a model.

use mutrig_sdk::{CheckReport, Result};

use crate::collections::Tree;
use crate::steps::{Edge, Graph, OFF};
use crate::{Budget, Job, Model, Question};

/// Checks a model step by step, as a test would drive it, storing at most `states` states.
pub fn check(model: &impl Model, full: bool, states: u64, job: &Job) -> Result<CheckReport> {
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
    let mut report = CheckReport { complete: true, ..CheckReport::default() };
    while let Some((index, state)) = tree.visit() {
        for (found, &question) in found.iter_mut().zip(questions) {
            if found.is_none() && graph.answers_question(state, question) {
                *found = Some(index);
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
    }
    report.states = u64::from(tree.count() - 1);

    for (question, index) in found.into_iter().enumerate() {
        let Some(index) = index else { continue };
        let mut actions = Vec::new();
        for (from, edge) in tree.path(index).1 {
            let to = edge.settled().expect("the tree holds settled states");
            actions.extend(graph.actions(from, edge.input, edge.outputs, to));
        }
        let end = &graph.states[tree.node(index)];
        report.violations.push(Question::violation(graph.system, question, &actions, end));
    }
    Ok(report)
}
