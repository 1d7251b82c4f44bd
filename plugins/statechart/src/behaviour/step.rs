//! Runs to completion, along every way that the diagram allows.

use std::collections::HashSet;

use mutrig_sdk::views::chart::{EventId, Kind, StateId, Trigger};
use mutrig_search::Failure;
use mutrig_vdm::Data;

use super::arrow::Arrow;
use super::run::{Run, Task};
use crate::listing::Part;

/// The most tasks in one step, all its ways together.
const MAX_TASKS: u64 = 40_000;
/// The most ways to go on by optional transitions alone.
const MAX_DETOURS: usize = 1000;

/// Follows runs to their ends.
#[derive(Default)]
pub struct Step<'a> {
    pending: Vec<Run<'a>>,
    pub ends: Vec<Result<Run<'a>, Failure>>,
    pub tasks: u64,
}

type Outcome<T = ()> = Result<T, Failure>;

fn error(kind: &'static str, message: String) -> Failure {
    Failure::Error { kind, message, at: None }
}

impl<'a> Step<'a> {
    /// Carries out the tasks that the run has, such as those of the boot.
    pub fn finish(run: Run<'a>) -> Self {
        Self { pending: vec![run], ..Self::default() }.follow_pending()
    }

    /// It has no ends if the event is not enabled, and then the run's notes say why.
    pub fn answer(run: &mut Run<'a>, event: EventId) -> Self {
        let mut step = Self::default();
        match step.dispatch(run, Trigger::Event(event)) {
            Ok(true) => step.pending.push(run.clone()),
            Ok(false) => {}
            Err(failure) => step.ends.push(Err(failure)),
        }
        step.follow_pending()
    }

    /// The run, and those that optional transitions lead to. False if there are more.
    pub fn detours(run: Run<'a>) -> (Vec<Outcome<Run<'a>>>, bool) {
        let (mut runs, mut seen, mut next) = (vec![Ok(run)], HashSet::new(), 0);
        while next < runs.len().min(MAX_DETOURS) {
            if let Ok(mut run) = runs[next].clone()
                && let Some(state) = run.configuration.active(0)
            {
                let arrows = run.enabled(state, Trigger::Optional).map_err(Failure::from);
                for &arrow in
                    arrows.iter().flatten().filter(|it| seen.insert((it.id, run.store.clone())))
                {
                    let mut run = run.clone();
                    run.tasks.push(Task::Fire(arrow));
                    runs.extend(Self::finish(run).ends);
                }
                runs.extend(arrows.err().map(Err));
            }
            next += 1;
        }
        let whole = next == runs.len();
        (runs, whole)
    }

    fn follow_pending(mut self) -> Self {
        while let Some(mut run) = self.pending.pop() {
            let end = self.complete(&mut run);
            // The other ways of an endless step would never run out either.
            if end == Err(Failure::Endless) {
                self.pending.clear();
            }
            self.ends.push(end.map(|()| run));
        }
        self
    }

    fn complete(&mut self, run: &mut Run<'a>) -> Outcome {
        let (mut rounds, mut earlier) = (0u32, None);
        loop {
            while let Some(task) = run.tasks.pop() {
                self.spend()?;
                match task {
                    Task::Fire(arrow) if run.configuration.is_in(run.chart(), arrow.source) => {
                        run.fire(&[arrow])?;
                    }
                    Task::Fire(_) => {}
                    Task::Enter(region, way) => run.enter(region, way)?,
                    Task::Choose(point) => self.choose(run, point)?,
                }
            }
            // Brent's method finds a cycle long before the limit does.
            rounds += 1;
            self.spend()?;
            if rounds > 2 {
                let now = Some((run.configuration.clone(), run.store.clone(), run.signals.clone()));
                if now == earlier {
                    return Err(Failure::Endless);
                } else if rounds.is_power_of_two() {
                    earlier = now;
                }
            }
            if !self.dispatch(run, Trigger::Eventless)? {
                let Some((signal, args)) = run.signals.pop_front() else { return Ok(()) };
                self.raise(run, signal, args)?;
            }
        }
    }

    fn spend(&mut self) -> Outcome {
        self.tasks += 1;
        if self.tasks > MAX_TASKS { Err(Failure::Endless) } else { Ok(()) }
    }

    fn raise(&mut self, run: &mut Run<'a>, signal: EventId, args: Vec<Data>) -> Outcome {
        run.args = args;
        let rule = Part::Event(signal).rule(run.chart());
        if !run.holds(rule)? {
            let event = &run.chart().events[signal];
            let message =
                format!("the arguments of `{}` do not fit `{}`", event.name, event.parameters.text);
            return Err(error("range", message));
        }
        self.dispatch(run, Trigger::Event(signal)).map(drop)
    }

    /// Starts the transitions that the trigger fires, if there are any.
    fn dispatch(&mut self, run: &mut Run<'a>, trigger: Trigger) -> Outcome<bool> {
        let selections = run.selections(trigger)?;
        let selections =
            selections.ok_or_else(|| error("error", "too many transitions compete".into()))?;
        let start = |run: &mut Run<'a>, arrows: &Vec<&'a Arrow>| {
            if run.is_ordered() {
                return run.fire(arrows);
            }
            run.tasks.extend(arrows.iter().rev().map(|&arrow| Task::Fire(arrow)));
            Ok(())
        };
        self.branch(run, &selections, start)
    }

    fn choose(&mut self, run: &mut Run<'a>, point: StateId) -> Outcome {
        let arrows = run.enabled(point, Trigger::Eventless)?;
        let state = &run.chart().states[point];
        let waits = state.kind == Kind::Initial
            && run.variant.arrows(point).any(|it| it.trigger != Trigger::Eventless);
        if self.branch(run, &arrows, |run, &arrow| run.fire(&[arrow]))? || waits {
            return Ok(());
        }
        let name = if state.name.is_empty() { "[*]" } else { &state.name };
        Err(error("choice", format!("no transition from `{name}` is enabled")))
    }

    /// The run takes the first option, and a copy of it takes each other. False if there is none.
    fn branch<T>(
        &mut self,
        run: &mut Run<'a>,
        options: &[T],
        take: impl Fn(&mut Run<'a>, &T) -> mutrig_vdm::Outcome<()>,
    ) -> Outcome<bool> {
        let Some((first, others)) = options.split_first() else { return Ok(false) };
        for option in others.iter().rev() {
            let mut copy = run.clone();
            match take(&mut copy, option) {
                Ok(()) => self.pending.push(copy),
                Err(cause) => self.ends.push(Err(cause.into())),
            }
        }
        take(run, first).map(|()| true).map_err(Failure::from)
    }
}
