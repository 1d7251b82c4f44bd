//! Runs the core to a location, and notes the outputs on the way.

use std::rc::Rc;
use std::time::{Duration, Instant};

use mutrig_target::Event;

use super::stack::Cursor;
use super::{Run, Session};
use crate::plan::{Args, Plan, TriggerId};
use crate::{PortResult, Stop};

const MAX_OUTPUTS: usize = 10_000;
/// A step may stop this often before its time is looked at, so that a slow rig causes no hang.
const FREE_STOPS: u32 = 1000;

/// Where the last run ended.
#[derive(Clone, Copy)]
pub struct Standing {
    pub pc: u64,
    pub trigger: TriggerId,
    /// For [`crate::plan::Scoped::at`].
    pub point: Option<u64>,
}

/// The line or function of an `after`, while it runs.
#[derive(Clone)]
pub struct Running {
    trigger: TriggerId,
    site: usize,
    /// The return address, and the stack pointer there. It tells tasks and recursive calls apart.
    caller: Option<(u64, u64)>,
    args: Option<Args>,
}

impl Session {
    pub(super) fn run_to(&mut self, goal: TriggerId) -> Run<Standing> {
        let plan = &Rc::clone(&self.plan);
        self.notice_running(plan, goal)?;
        let (timeout, mut start) = (plan.triggers[goal].timeout, None);
        let late = || format!("`{}` was not reached in {timeout:?}", plan.triggers[goal].text.text);
        for stops in 1.. {
            let pc = match self.advance(plan, goal, timeout)? {
                Ok(pc) => pc,
                Err(pc) => return Err(self.hung(late(), pc)),
            };
            if let Some(standing) = self.arrive(plan, goal, pc)? {
                return Ok(standing);
            } else if self.outputs.len() >= MAX_OUTPUTS {
                return Err(self.hung(format!("the step gave {MAX_OUTPUTS} outputs"), pc));
            } else if stops >= FREE_STOPS
                && start.get_or_insert_with(Instant::now).elapsed() > timeout
            {
                return Err(self.hung(late(), pc));
            }
        }
        unreachable!("the time runs out first")
    }

    /// Gives the address of the next breakpoint, or else where the core was when time ran out.
    fn advance(&mut self, plan: &Plan, goal: TriggerId, time: Duration) -> Run<Result<u64, u64>> {
        let ends = self.state.running.iter().flat_map(|running| running.ends(plan));
        self.breakpoints.arm(&mut *self.port, goal, self.state.standing.is_none(), ends)?;
        let stop = match &mut self.trace {
            Some(trace) => trace.follow(&mut *self.port, plan, &self.breakpoints.armed, time)?,
            None => self.port.resume(time)?,
        };
        let bias = self.port.load_bias();
        match stop {
            Stop::Breakpoint(pc) => Ok(Ok(pc.wrapping_sub(bias))),
            Stop::Paused(pc) | Stop::Watched(pc) => Ok(Err(pc.wrapping_sub(bias))),
            Stop::Crashed { cause, pc } => {
                Err(self.crashed(cause, pc.map(|it| it.wrapping_sub(bias))))
            }
        }
    }

    /// Handles all that happens at one address, and tells whether that includes the goal.
    fn arrive(&mut self, plan: &Plan, goal: TriggerId, pc: u64) -> Run<Option<Standing>> {
        let mut reached = None;
        let mut fire = |session: &mut Self, trigger, point, args: Option<Args>| match args {
            Some(args) if plan.outputs().contains(&trigger) => session.output(trigger, args, pc),
            Some(_) => {
                reached = Some(Standing { pc, trigger, point });
                Ok(())
            }
            None => Ok(()),
        };
        for position in (0..self.state.running.len()).rev() {
            if let Some(point) = self.has_ended(plan, position, pc)? {
                let Running { trigger, args, .. } = self.state.running.remove(position);
                let args = match args {
                    None => plan.triggers[trigger].sample(&mut *self.port, point)?,
                    early => early,
                };
                fire(self, trigger, point, args)?;
            }
        }
        let mut is_known = false;
        for id in plan.watched(goal) {
            let trigger = &plan.triggers[id];
            let Some(site) = trigger.site_at(pc) else { continue };
            is_known = true;
            if trigger.after {
                self.begin(plan, id, site, pc)?;
            } else {
                let args = trigger.sample(&mut *self.port, Some(pc))?;
                fire(self, id, Some(pc), args)?;
            }
        }
        if reached.is_some() {
            self.state.running.retain(|running| running.trigger != goal);
            self.state.standing = reached;
        } else if !is_known && let Some(&(_, trap)) = plan.traps.iter().find(|it| it.0 == pc) {
            return Err(self.trapped(trap, pc));
        }
        Ok(reached)
    }

    fn output(&mut self, binding: usize, args: Args, pc: u64) -> PortResult<()> {
        self.outputs.push(Event { binding, args });
        if self.trace.is_some() {
            let trigger = &self.plan.triggers[binding];
            let is_entry = !trigger.after && trigger.sites.iter().all(|it| !it.function.is_empty());
            let origin = self.frames(pc)?.into_iter().nth(is_entry.into());
            self.trace.iter_mut().for_each(|trace| trace.origins.outputs.push(origin.clone()));
        }
        Ok(())
    }

    /// The goal's `after` may name the very line or function in which the core stands.
    fn notice_running(&mut self, plan: &Plan, goal: TriggerId) -> PortResult<()> {
        let trigger = &plan.triggers[goal];
        let Some(Standing { pc, .. }) = self.state.standing.filter(|_| trigger.after) else {
            return Ok(());
        };
        let inside =
            trigger.sites.iter().position(|it| it.function.iter().any(|it| it.contains(&pc)));
        match trigger.site_at(pc).or(inside.filter(|_| !trigger.samples_early)) {
            Some(site) => self.begin(plan, goal, site, pc),
            None => Ok(()),
        }
    }

    fn begin(&mut self, plan: &Plan, id: TriggerId, site: usize, pc: u64) -> PortResult<()> {
        let (trigger, mut args) = (&plan.triggers[id], None);
        if trigger.samples_early {
            args = trigger.sample(&mut *self.port, Some(pc))?;
            if args.is_none() {
                return Ok(());
            }
        }
        let caller = self.caller(pc)?;
        self.state.running.retain(|it| (it.trigger, it.site, it.caller) != (id, site, caller));
        self.state.running.push(Running { trigger: id, site, caller, args });
        Ok(())
    }

    /// The point at which an `after` fires, if it does at this address.
    fn has_ended(
        &mut self,
        plan: &Plan,
        position: usize,
        pc: u64,
    ) -> PortResult<Option<Option<u64>>> {
        let Running { trigger, site, caller, .. } = self.state.running[position];
        let end = &plan.triggers[trigger].sites[site].end;
        if end.exits.contains(&pc) && self.caller(pc)? == caller {
            return Ok(Some(Some(pc)));
        }
        let Some((_, stack)) = caller.filter(|it| end.returns && it.0 == pc) else {
            return Ok(None);
        };
        let now = Cursor::new(&mut *self.port, &plan.firmware, pc).stack_pointer()?;
        Ok((now == stack).then_some(None))
    }

    fn caller(&mut self, pc: u64) -> PortResult<Option<(u64, u64)>> {
        let mut cursor = Cursor::new(&mut *self.port, &self.plan.firmware, pc);
        Ok(if cursor.climb()? { Some((cursor.pc, cursor.stack_pointer()?)) } else { None })
    }
}

impl Running {
    fn ends<'a>(&self, plan: &'a Plan) -> impl Iterator<Item = u64> + use<'a> {
        let end = &plan.triggers[self.trigger].sites[self.site].end;
        end.exits.iter().copied().chain(self.caller.filter(|_| end.returns).map(|(pc, _)| pc))
    }
}
