//! Runs the core to a goal, and notes the outputs on the way.

use std::time::Duration;

use mutrig_target::{Error, Event};

use super::sleep::sleep_before;
use super::stopwatch::Stopwatch;
use super::{Run, Session, Standing};
use crate::plan::{Args, Plan, TriggerId};
use crate::{PortError, PortResult, Register, Stop};

/// Of outputs, and of samples, in one step.
const MAX_EVENTS: usize = 100_000;
/// The clock behind a time-out is too coarse for any less.
const COARSE_TIME: Duration = Duration::from_millis(20);
const ASLEEP: &str = ", and the core is asleep (if it is idle there, bind `settled` to that line)";

#[derive(Clone, Copy)]
pub enum Goal {
    Location(TriggerId),
    /// Of a call, to this address with this stack pointer.
    Return {
        pc: u64,
        stack: u64,
        timeout: Duration,
    },
    /// The time that has yet to pass.
    Wait(Duration),
    /// Any bound line, or else the end of this time.
    Line(Duration),
}

impl Session {
    pub(super) fn run_to(&mut self, plan: &Plan, goal: TriggerId) -> Run<Standing> {
        self.notice_running(plan, goal)?;
        self.run_on_to(plan, goal)
    }

    /// From wherever a wait has left the core.
    pub(super) fn run_on_to(&mut self, plan: &Plan, goal: TriggerId) -> Run<Standing> {
        self.run(plan, Goal::Location(goal))?;
        self.wakes.clear();
        self.state.running.retain(|running| running.trigger != goal);
        Ok(self.state.standing.expect("the goal was reached"))
    }

    pub(super) fn run(&mut self, plan: &Plan, mut goal: Goal) -> Run<()> {
        if let Some(watch) = self.watch.as_mut().filter(|_| self.state.standing.is_some()) {
            watch.arm(&mut *self.port)?;
        }
        // A call runs first, and comes back to where the core stands.
        if !matches!(goal, Goal::Return { .. }) {
            for (id, site) in std::mem::take(&mut self.state.ahead) {
                self.pass(plan, id, site)?;
            }
        }
        let mut stopwatch = Stopwatch::default();
        loop {
            let (stop, bias) = (self.advance(plan, &mut goal)?, self.port.load_bias());
            if self.permit.has_ended() {
                return Err(PortError::Rig(Error::Abandoned).into());
            }
            let pc = match stop {
                Stop::Breakpoint(pc) if self.arrive(plan, goal, pc.wrapping_sub(bias))? => {
                    return Ok(());
                }
                Stop::Breakpoint(pc) => {
                    self.wake_at(plan, pc.wrapping_sub(bias))?;
                    pc.wrapping_sub(bias)
                }
                Stop::Watched(pc) => {
                    let (port, pc) = (&mut *self.port, pc.wrapping_sub(bias));
                    self.watch.iter_mut().try_for_each(|watch| watch.note_write(port, plan, pc))?;
                    pc
                }
                Stop::Paused(_) if matches!(goal, Goal::Wait(_) | Goal::Line(_)) => return Ok(()),
                Stop::Paused(pc) => {
                    let (pc, mut cause) = (pc.wrapping_sub(bias), goal.missed(plan));
                    let sleep = sleep_before(plan, pc);
                    cause.extend(sleep.map(|_| ASLEEP));
                    return Err(self.hung(cause, sleep.unwrap_or(pc)));
                }
                Stop::Crashed { cause, pc } => {
                    return Err(self.crashed(cause, pc.map(|it| it.wrapping_sub(bias))));
                }
            };
            if self.outputs.len().max(self.watch.as_ref().map_or(0, |it| it.samples.len()))
                >= MAX_EVENTS
            {
                return Err(
                    self.hung(format!("the step had not ended after {MAX_EVENTS} events"), pc)
                );
            } else if let Some(timeout) = goal.timeout(plan)
                && stopwatch.lap(&mut *self.port)? > timeout
            {
                let (missed, stops) = (goal.missed(plan), stopwatch.stops);
                let cause =
                    format!("{missed} and {stops} stops (if it needs more, raise `timeout`)");
                return Err(self.hung(cause, pc));
            }
        }
    }

    fn advance(&mut self, plan: &Plan, goal: &mut Goal) -> PortResult<Stop> {
        let back = if let Goal::Return { pc, .. } = *goal { Some(pc) } else { None };
        let ends = self.state.running.iter().flat_map(|running| running.ends(plan)).chain(back);
        let port = &mut *self.port;
        let is_booting = self.state.standing.is_none();
        self.breakpoints.arm(port, goal.location(), is_booting, ends, &self.wakes)?;
        match (goal.timeout(plan).unwrap_or_default(), goal, &mut self.trace) {
            (_, Goal::Wait(span), _) => port.run_for(span),
            (_, Goal::Line(span), _) if *span < COARSE_TIME => port.run_for(span),
            (_, Goal::Line(span), _) => port.resume(*span),
            (timeout, _, Some(trace)) => trace.follow(port, plan, &self.breakpoints.armed, timeout),
            (timeout, _, None) => port.resume(timeout),
        }
    }

    /// Handles all that happens at one address, and tells whether that includes the goal.
    fn arrive(&mut self, plan: &Plan, goal: Goal, pc: u64) -> Run<bool> {
        let mut is_reached = false;
        for (standing, args) in self.take_ended(plan, pc)? {
            is_reached |= self.fire(plan, standing, args)?;
        }
        if let Goal::Return { pc: back, stack, .. } = goal
            && back == pc
            && self.stack_pointer()? == stack
        {
            return Ok(true);
        }
        let mut is_bound = false;
        for (id, site) in plan.sites_at(pc, goal.location()) {
            is_bound = true;
            if is_reached && id < plan.bindings.outputs.len() {
                self.state.ahead.push((id, site));
            } else {
                is_reached |= self.pass(plan, id, site)?;
            }
        }
        match plan.traps.iter().find(|(address, _)| *address == pc && !is_bound) {
            Some(&(_, trap)) => Err(self.trapped(trap, pc)),
            None => Ok(is_reached),
        }
    }

    /// Tells whether that reaches the goal.
    fn pass(&mut self, plan: &Plan, id: TriggerId, site: usize) -> Run<bool> {
        let trigger = &plan.triggers[id];
        let pc = trigger.sites[site].address;
        if let Some(predicate) = trigger.sites[site].predicate
            && !predicate.holds(self.port.register(Register::Status)?)
        {
            return Ok(false);
        }
        if trigger.after {
            self.begin(plan, id, site, pc)?;
        } else if trigger.sites[site].loops && self.is_round(id, site, pc)? {
            return Ok(false);
        } else if let Some(args) = trigger.sample(&mut *self.port, Some(pc))? {
            return self.fire(plan, Standing { pc, trigger: id, point: Some(pc) }, args);
        }
        Ok(false)
    }

    /// Tells whether it is the goal that fires.
    fn fire(&mut self, plan: &Plan, standing: Standing, args: Args) -> Run<bool> {
        let Standing { trigger, pc, .. } = standing;
        if trigger >= plan.always_watched() {
            self.state.standing = Some(standing);
            return Ok(true);
        } else if trigger >= plan.first_line() {
            self.state.line = Some(standing);
            return Ok(true);
        } else if trigger >= plan.bindings.outputs.len() {
            return Err(self.failed(&plan.triggers[trigger], pc));
        }
        self.outputs.push(Event { binding: trigger, args });
        if self.trace.is_some() {
            let origin = self.frames_of(&plan.triggers[trigger], pc)?.into_iter().next();
            self.trace.iter_mut().for_each(|trace| trace.origins.outputs.push(origin.clone()));
        }
        Ok(false)
    }

    pub(super) fn stack_pointer(&mut self) -> PortResult<u64> {
        self.port.register(Register::Dwarf(self.plan.firmware.architecture().stack_pointer()))
    }
}

impl Goal {
    fn location(self) -> Option<TriggerId> {
        if let Self::Location(id) = self { Some(id) } else { None }
    }

    fn timeout(self, plan: &Plan) -> Option<Duration> {
        match self {
            Self::Location(id) => Some(plan.triggers[id].timeout),
            Self::Return { timeout, .. } => Some(timeout),
            Self::Wait(_) | Self::Line(_) => None,
        }
    }

    fn missed(self, plan: &Plan) -> String {
        let timeout = self.timeout(plan).unwrap_or_default();
        match self.location() {
            Some(id) => format!("`{}` was not reached in {timeout:?}", plan.triggers[id].text.text),
            None => format!("the call did not return in {timeout:?}"),
        }
    }
}
