//! Follows the line or function of an `after` from its start to its end.

use super::stack::Cursor;
use super::{Session, Standing};
use crate::PortResult;
use crate::plan::{Args, Plan, TriggerId};

/// One that has started.
#[derive(Clone)]
pub struct Running {
    pub trigger: TriggerId,
    site: usize,
    /// The return address, and the stack pointer there. It tells tasks and recursive calls apart.
    caller: Option<(u64, u64)>,
    /// If they were taken at the start.
    args: Option<Args>,
}

impl Running {
    /// Where it may end.
    pub fn ends<'a>(&self, plan: &'a Plan) -> impl Iterator<Item = u64> + use<'a> {
        let end = &plan.triggers[self.trigger].sites[self.site].end;
        end.exits.iter().copied().chain(self.caller.filter(|_| end.returns).map(|(pc, _)| pc))
    }
}

impl Session {
    /// A goal may name the very line or function in which the core stands.
    pub(super) fn notice_running(&mut self, plan: &Plan, goal: TriggerId) -> PortResult<()> {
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

    pub(super) fn begin(
        &mut self,
        plan: &Plan,
        id: TriggerId,
        site: usize,
        pc: u64,
    ) -> PortResult<()> {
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

    /// Whether an arrival at a function that begins with a loop is only a further round.
    pub(super) fn is_round(&mut self, id: TriggerId, site: usize, pc: u64) -> PortResult<bool> {
        let caller = self.caller(pc)?;
        let running = &mut self.state.running;
        let is_round =
            running.iter().any(|it| (it.trigger, it.site, it.caller) == (id, site, caller));
        if !is_round && caller.is_some() {
            running.push(Running { trigger: id, site, caller, args: None });
        }
        Ok(is_round)
    }

    /// Those that end at this address and whose condition holds, innermost first.
    pub(super) fn take_ended(&mut self, plan: &Plan, pc: u64) -> PortResult<Vec<(Standing, Args)>> {
        let mut ended = Vec::new();
        for position in (0..self.state.running.len()).rev() {
            let Running { trigger, site, caller, .. } = self.state.running[position];
            let end = &plan.triggers[trigger].sites[site].end;
            let point = match caller {
                _ if end.exits.contains(&pc) && self.caller(pc)? == caller => Some(pc),
                Some((back, stack))
                    if end.returns && back == pc && self.stack_pointer()? == stack =>
                {
                    None
                }
                _ => continue,
            };
            let args = match self.state.running.remove(position).args {
                _ if !plan.triggers[trigger].after => None,
                None => plan.triggers[trigger].sample(&mut *self.port, point)?,
                early => early,
            };
            ended.extend(args.map(|args| (Standing { pc, trigger, point }, args)));
        }
        Ok(ended)
    }

    fn caller(&mut self, pc: u64) -> PortResult<Option<(u64, u64)>> {
        let mut cursor = Cursor::new(&mut *self.port, &self.plan.firmware, pc);
        Ok(if cursor.climb()? { Some((cursor.pc, cursor.stack_pointer()?)) } else { None })
    }
}
