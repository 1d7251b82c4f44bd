//! Runs a suite and gives each test its verdict.

use std::collections::BTreeSet;

use mutrig_proto::event::Kind;
use mutrig_proto::{Results, TestResult, Verdict};

use super::explain::Cases;
use super::judge::Step;
use super::runner::Runner;
use super::suspects::Evidence;
use super::symptom::Symptom;
use super::tree::{Fork, Tree};
use crate::error::{Error, Result};
use crate::job::Context;
use crate::suite::Test;

/// The run stops once this many tests in a row have used up their attempts.
const MAX_ERRORS_IN_A_ROW: u32 = 3;

pub struct Tally {
    pub worst: Verdict,
    /// Every test was run to its end.
    pub complete: bool,
    pub stopped_by: Option<Error>,
    pub(super) cases: Cases,
    pub(super) evidence: Evidence,
    failed: u64,
    /// Not yet reported.
    results: Vec<TestResult>,
    /// Tests that pass if these actions, which they saw ignored, are seen to take effect.
    waiting: Vec<(String, BTreeSet<u32>)>,
}

pub fn run_suite(runner: &mut Runner, tests: &[Test], context: &Context) -> Tally {
    let tree = Tree::new(&tests.iter().map(|test| &test.inputs[..]).collect::<Vec<_>>());
    let mut tally = Tally::new();
    let mut errors_in_a_row = 0;
    for (position, &index) in tree.order.iter().enumerate() {
        let test = &tests[index];
        if let Some(error) = &tally.stopped_by {
            tally.unfinished(test, &error.clone());
            continue;
        }
        if context.progress("tests run", position as u64, Some(tests.len() as u64), tally.failed) {
            tally.flush(context);
        }
        let Err(error) = tally.run(runner, test, &tree.forks(position), context) else {
            errors_in_a_row = 0;
            continue;
        };
        let error = context.explain(error);
        tally.unfinished(test, &error);
        errors_in_a_row += 1;
        if !matches!(error, Error::Transient(_)) || errors_in_a_row == MAX_ERRORS_IN_A_ROW {
            tally.stopped_by = Some(error);
        }
    }
    tally.settle_waiting(runner);
    tally.flush(context);
    tally
}

impl Tally {
    fn new() -> Self {
        Self {
            worst: Verdict::Pass,
            complete: true,
            stopped_by: None,
            cases: Cases::default(),
            evidence: Evidence::default(),
            failed: 0,
            results: Vec::new(),
            waiting: Vec::new(),
        }
    }

    fn run(
        &mut self,
        runner: &mut Runner,
        test: &Test,
        forks: &[Fork],
        context: &Context,
    ) -> Result<()> {
        let length = runner.run(&test.inputs, test.fault.is_some(), forks)?;
        let steps = &runner.path()[..length];
        self.evidence.add(steps);
        if steps.iter().any(Step::is_wrong) {
            context.found_something();
            self.failed += 1;
            let symptom = Symptom::of(steps, runner.interface);
            self.record(&test.id, Verdict::Fail, Some(symptom.summary));
            self.cases.add(symptom.likeness, &test.id, runner, length);
        } else if let Some(reason) = missed_goal(test, steps) {
            self.record(&test.id, Verdict::Inconclusive, Some(reason));
        } else {
            let ignored = steps.iter().filter(|step| step.states.iter().any(|state| state.ignored));
            let actions = ignored.filter_map(|step| Some(step.input.as_ref()?.action));
            match actions
                .filter(|&action| !runner.judge.delivery.shown(action))
                .collect::<BTreeSet<_>>()
            {
                doubtful if doubtful.is_empty() => self.record(&test.id, Verdict::Pass, None),
                doubtful => self.waiting.push((test.id.clone(), doubtful)),
            }
        }
        Ok(())
    }

    fn unfinished(&mut self, test: &Test, error: &Error) {
        self.complete = false;
        let stopped = matches!(error, Error::Cancelled | Error::OutOfTime);
        self.record(
            &test.id,
            if stopped { Verdict::Inconclusive } else { Verdict::Error },
            Some(error.to_string()),
        );
    }

    fn settle_waiting(&mut self, runner: &Runner) {
        for (id, actions) in std::mem::take(&mut self.waiting) {
            let dead = actions.into_iter().find(|&action| !runner.judge.delivery.shown(action));
            let reason = dead.map(|action| {
                let name = runner.interface.action_name(action);
                format!(
                    "`{name}` was never seen to take effect, so it may not be reaching the firmware"
                )
            });
            self.record(
                &id,
                if dead.is_some() { Verdict::Inconclusive } else { Verdict::Pass },
                reason,
            );
        }
    }

    fn record(&mut self, id: &str, verdict: Verdict, reason: Option<String>) {
        self.worst = self.worst.max(verdict);
        self.results.push(TestResult { id: id.into(), verdict: verdict.into(), reason });
    }

    fn flush(&mut self, context: &Context) {
        context.emit_chunks(self.results.drain(..), |results| Kind::Results(Results { results }));
    }
}

/// Why a test whose steps were all allowed did not get where it was going.
fn missed_goal(test: &Test, steps: &[Step]) -> Option<String> {
    let diverted = test.choices.iter().any(|choice| {
        let step = steps.get(choice.step as usize);
        step.is_some_and(|step| {
            !step.seen.agrees(&choice.observation.outputs, &choice.observation.values)
        })
    });
    if diverted {
        Some("the target made an allowed choice that leads away from the test's goal".into())
    } else if steps.len() <= test.inputs.len() {
        Some(
            "an input was not sent, since the model does not enable it and `unspecified` is `free`"
                .into(),
        )
    } else {
        None
    }
}
