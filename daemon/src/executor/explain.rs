//! Turns failed tests into failures that a person can act on.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use mutrig_input::Source;
use mutrig_proto as proto;
use mutrig_proto::event::Kind;
use mutrig_proto::{Failure, ReachedFault, Tally};
use mutrig_sdk::{Behaviour, Event};
use mutrig_target::{Frame, Origins};

use super::judge::Step;
use super::runner::{Runner, inputs_of};
use super::shrink::shrink;
use super::suite::Course;
use super::suspects::trace;
use super::symptom::{Concern, Likeness, Symptom};
use crate::campaign::RunOptions;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::mutants::Mutant;

const RERUNS: u32 = 2;
/// What shrinking one failure may send to the target.
const MAX_SHRINK_STEPS: u64 = 50_000;
const MAX_CONSOLE_BYTES: usize = 8 << 10;
const MAX_LISTED: usize = 1000;

/// The failed tests, grouped by likeness.
#[derive(Default)]
pub struct Cases {
    cases: Vec<Case>,
    index: HashMap<Likeness, usize>,
}

#[derive(Default)]
struct Case {
    /// The shortest path that shows it, up to the wrong step.
    steps: Vec<Step>,
    /// For each fault: the shortest inputs after which the target was in it, or none if what is
    /// observed could not tell.
    faults: BTreeMap<u32, Option<Vec<Event>>>,
    origins: Origins,
    failure: Failure,
}

impl Cases {
    /// Adds the test whose steps are the first `length` of the runner's path.
    pub fn add(&mut self, likeness: Likeness, test: &str, runner: &mut Runner, length: usize) {
        let index = *self.index.entry(likeness).or_insert(self.cases.len());
        self.cases.resize_with(self.cases.len().max(index + 1), Case::default);
        let case = &mut self.cases[index];
        case.failure.tests.push(test.into());
        case.learn(runner, length);
    }
}

impl Case {
    /// Takes what a failed path adds: fewer steps, or a way to a fault.
    fn learn(&mut self, runner: &mut Runner, length: usize) {
        let steps = runner.path()[..length].to_vec();
        let wrong = steps.iter().position(Step::is_wrong).expect("a failed path has a wrong step");
        for (index, step) in
            steps.iter().enumerate().skip(wrong).filter(|(_, step)| step.seen.values().is_some())
        {
            let mut shown = runner
                .judge
                .referee
                .oracle
                .faults_shown(&step.seen.observation().values)
                .unwrap_or_default();
            if let Some(shown) =
                step.seen.lapse.as_ref().and_then(|it| shown.get_mut(it.fault as usize))
            {
                *shown = Some(true);
            }
            for (fault, shown) in (0..).zip(shown).filter(|(_, shown)| *shown != Some(false)) {
                let way = self.faults.entry(fault).or_default();
                if shown.is_some() && way.as_ref().is_none_or(|way| index < way.len()) {
                    *way = Some(inputs_of(&steps[..=index]));
                }
            }
        }
        if self.steps.is_empty() || wrong < self.steps.len() {
            self.steps = steps[..=wrong].into();
            let console = runner.console();
            if !console.is_empty() {
                let start =
                    console.ceil_char_boundary(console.len().saturating_sub(MAX_CONSOLE_BYTES));
                self.failure.console = console[start..].into();
            }
        }
    }

    fn investigate(&mut self, runner: &mut Runner) -> Result<()> {
        let mut inputs = inputs_of(&self.steps);
        self.failure.shrunk_from = inputs.len() as u32;
        for _ in 0..RERUNS {
            self.failure.recurrences += u32::from(self.recurs(&inputs, runner)?.is_some());
            self.failure.reruns += 1;
        }
        if self.failure.recurrences < RERUNS {
            return Ok(());
        }
        let budget = runner.steps() + MAX_SHRINK_STEPS;
        shrink(&mut inputs, |inputs| {
            if runner.steps() < budget { self.recurs(inputs, runner) } else { Ok(None) }
        })?;
        self.failure.minimal = runner.steps() < budget;
        self.locate(&inputs, runner)
    }

    /// After how many of the inputs the same action fails in the same manner, if it does.
    fn recurs(&mut self, inputs: &[Event], runner: &mut Runner) -> Result<Option<usize>> {
        let Some(wrong) = runner.attempt(inputs)? else { return Ok(None) };
        let [old, new] =
            [&self.steps, runner.path()].map(|steps| Symptom::of(steps, runner.interface).likeness);
        if (old.kind, old.action) != (new.kind, new.action) {
            return Ok(None);
        }
        self.learn(runner, wrong + 1);
        Ok(Some(wrong))
    }

    /// Runs the failing step once more, closely, for the source lines behind it.
    fn locate(&mut self, inputs: &[Event], runner: &mut Runner) -> Result<()> {
        let settled = self.steps.last().is_some_and(|step| step.seen.values().is_some());
        if settled && runner.target()?.debugger().is_some() {
            runner.arrive_before(inputs)?;
            if let Some(debugger) = runner.target()?.debugger() {
                self.origins = debugger.observe_closely()?.1;
            }
        }
        Ok(())
    }

    fn absorb(&mut self, other: Case) {
        self.failure.tests.extend(other.failure.tests);
        for (fault, way) in other.faults {
            let known = self.faults.entry(fault).or_default();
            *known = known.take().into_iter().chain(way).min_by_key(Vec::len);
        }
    }

    fn report(self, runner: &Runner, suspects: Vec<&Mutant>) -> Failure {
        let interface = runner.interface;
        let Self { steps, faults, origins, mut failure } = self;
        let symptom = Symptom::of(&steps, interface);
        let last = steps.last().expect("a path has its boot");
        let mut lines = Lines::default();
        for (concern, mut difference) in symptom.differences {
            let origin = match concern {
                Concern::Output(index) => origins.outputs.get(index),
                Concern::Value(index) => {
                    origins.values.get(interface.wiring.readings.bindings[index])
                }
            };
            difference.origin = origin.and_then(Option::as_ref).map(|frame| lines.frame(frame));
            failure.differences.push(difference);
        }
        failure.backtrace = last.seen.frames().iter().map(|frame| lines.frame(frame)).collect();
        for (fault, way) in faults {
            let name = interface.fault_name(fault);
            match way {
                Some(way) => {
                    failure.faults.push(ReachedFault { name, steps: interface.steps(&way) })
                }
                None => failure.undecided_faults.push(name),
            }
        }
        let mut expected: Vec<_> =
            last.allowed.iter().take(MAX_LISTED).map(|allowed| allowed.observation()).collect();
        expected.dedup();
        let mut observed = last.seen.observation();
        observed.outputs.truncate(MAX_LISTED);
        failure.tests.truncate(MAX_LISTED * 50);
        Failure {
            kind: symptom.likeness.kind.into(),
            summary: symptom.summary,
            steps: interface.steps(&inputs_of(&steps)),
            expected: expected
                .iter()
                .map(|observation| interface.observation(observation))
                .collect(),
            observed: Some(interface.observation(&observed)),
            path: origins.path.iter().take(MAX_LISTED).map(|frame| lines.frame(frame)).collect(),
            hints: runner.judge.activity.hints(last, interface),
            // A lapse alone leaves a trace that the model itself could have made.
            mutants: suspects
                .into_iter()
                .filter(|_| symptom.likeness.kind != "fault")
                .map(Mutant::named)
                .collect(),
            ..failure
        }
    }
}

/// Investigates the shortest failures, and reports them all. Nothing here changes a verdict.
pub fn explain_failures(
    runner: &mut Runner,
    mut course: Course,
    tally: &Tally,
    behaviour: &dyn Behaviour,
    mutants: impl FnOnce() -> Result<Vec<Mutant>>,
    options: RunOptions,
    context: &Context,
) {
    let shortfall = |what: &str, error: Error| context.note(format!("could not {what}: {error}"));
    runner.judge.activity.add(&tally.active);
    if course.stopped_by.is_none() {
        course
            .catch_up(runner, &tally.failed)
            .unwrap_or_else(|it| shortfall("run every failure again", it));
    }
    let mut cases = course.cases.cases;
    cases.sort_by_key(|case| case.steps.len());
    let chosen = if tally.stopped_by.is_some() { 0 } else { cases.len().min(options.investigate) };
    let investigated = cases[..chosen].iter_mut().zip(0..).try_for_each(|(case, done)| {
        context.progress("failures investigated", done, Some(chosen as u64), 0);
        case.investigate(runner)
    });
    investigated.unwrap_or_else(|error| shortfall("investigate every failure", error));

    // Failures that looked different often shrink to the same steps.
    let mut distinct: Vec<Case> = Vec::new();
    for case in cases {
        let inputs = inputs_of(&case.steps);
        match distinct.iter_mut().take(chosen).find(|known| inputs_of(&known.steps) == inputs) {
            Some(known) => known.absorb(case),
            None => distinct.push(case),
        }
    }

    let mutants =
        mutants().map_err(|error| shortfall("list the mutants", error)).unwrap_or_default();
    let traces = distinct.iter().map(|case| trace(&case.steps)).collect();
    let suspects = course.evidence.suspects(
        traces,
        &mutants,
        (behaviour, &runner.interface.scenario),
        context,
    );
    let mut suspects = suspects
        .map_err(|error| shortfall("compare with the mutants", error))
        .unwrap_or_default()
        .into_iter();
    for case in distinct {
        let failure = case.report(runner, suspects.next().unwrap_or_default());
        context.emit(Kind::Failure(Box::new(failure)));
    }
}

/// The source files that frames point into, as far as they can be read.
#[derive(Default)]
struct Lines(HashMap<std::path::PathBuf, Option<Source>>);

impl Lines {
    fn frame(&mut self, frame: &Frame) -> proto::Frame {
        let source = frame.line.as_ref().and_then(|(file, line)| {
            let source = self.0.entry(file.clone()).or_insert_with(|| Source::read(file).ok());
            Some(source.as_ref()?.line(*line)?.trim().into())
        });
        proto::Frame {
            address: frame.address,
            function: frame.function.clone(),
            file: frame.line.as_ref().map(|(file, _)| file.display().to_string()),
            line: frame.line.as_ref().map(|(_, line)| *line),
            source,
        }
    }
}
