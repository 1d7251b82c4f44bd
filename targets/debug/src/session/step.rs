//! The two halves of a step: delivering its input, and letting the firmware act on it.

use std::rc::Rc;

use mutrig_target::bindings::ResetKind;
use mutrig_target::{Event, Outcome, Value};

use super::call::Entered;
use super::run::Goal;
use super::{Interruption, Run, Session, Standing, State, abilities};
use crate::PortResult;
use crate::expression::{Assignments, Failure};
use crate::plan::{Plan, TriggerId};

/// An input that is in place, though the firmware has not run since.
pub struct Delivered {
    input: Event,
    point: Option<u64>,
    call: Option<Entered>,
}

impl Session {
    pub(super) fn deliver(&mut self, plan: &Plan, input: Event) -> Run<Delivered> {
        let action = &plan.actions[input.binding];
        let standing = match (action.input, self.state.standing) {
            (Some(trigger), _) => self.go_to(plan, trigger)?,
            (None, Some(standing)) => standing,
            (None, None) => self.boot(plan)?,
        };
        let point = standing.point;
        self.write(action.set.at(point), &input, !self.is_checked[input.binding])?;
        if let Some(number) = action.irq {
            self.port.pend_interrupt(number)?;
        }
        let ends_here = action.irq.is_some() && standing.trigger == action.end;
        let call = match &action.call {
            Some(call) => Some(self.enter_call(call.at(point), standing.pc, &input)?),
            None if ends_here => self.admit_interrupt(plan, standing.pc)?,
            None => None,
        };
        Ok(Delivered { input, point, call })
    }

    /// Without an input, the firmware is booting or gets one from elsewhere.
    pub(super) fn settle(&mut self, delivered: Option<Delivered>) -> Run<Vec<Value>> {
        let plan = &Rc::clone(&self.plan);
        let Some(mut delivered) = delivered else {
            let end = match plan.rest() {
                Some(_) if self.state.standing.is_none() => self.boot(plan)?,
                Some(rest) => self.run_to(plan, rest)?,
                None => return Ok(Vec::new()),
            };
            return Ok(self.read(plan, end)?);
        };
        let action = &plan.actions[delivered.input.binding];
        let mut rounds = action.binding.repeat;
        loop {
            let Delivered { input, point, call } = delivered;
            if let Some(entered) = call {
                let call = action.call.as_ref().map(|call| call.at(point));
                self.finish_call(plan, call, entered, action.end)?;
                self.wake_once(plan, action.end);
            }
            if let Some(span) = action.binding.wait {
                self.run(plan, Goal::Wait(span))?;
                self.wake_after_wait(plan, action.end)?;
            }
            if action.binding.reset.is_some() {
                self.restart(action.binding.reset)?;
            }
            let end = match action.binding.settled {
                None if action.binding.reset.is_some() => self.boot(plan)?,
                _ if action.binding.wait.is_some() => self.run_on_to(plan, action.end)?,
                _ => self.run_to(plan, action.end)?,
            };
            rounds -= 1;
            let values = if rounds == 0 { Some(self.read(plan, end)?) } else { None };
            let was_checked = std::mem::replace(&mut self.is_checked[input.binding], true);
            self.write(action.clear.at(end.point), &input, !was_checked)?;
            match values {
                Some(values) => return Ok(values),
                None => delivered = self.deliver(plan, input)?,
            }
        }
    }

    fn read(&mut self, plan: &Plan, end: Standing) -> PortResult<Vec<Value>> {
        let mut values = plan.readings[&end.trigger].at(end.point).read(&mut *self.port)?;
        for (index, initial) in &plan.results {
            values[*index] = self.state.results.get(index).unwrap_or(initial).clone();
        }
        Ok(values)
    }

    pub(super) fn restart(&mut self, kind: Option<ResetKind>) -> PortResult<()> {
        self.state = State::default();
        self.wakes.clear();
        abilities::reset(&mut *self.port, kind)?;
        // What the start-up code does to variables is no state of the firmware.
        self.watch.iter_mut().try_for_each(|watch| watch.disarm(&mut *self.port))
    }

    /// Some firmware gets to `settled` only after an input. Its boot ends at `input`.
    fn boot(&mut self, plan: &Plan) -> Run<Standing> {
        let rest = plan.rest().expect("a campaign that has steps says where they end");
        let other = plan.input.filter(|it| *it != rest && plan.readings.contains_key(it));
        let end = match (self.run_to(plan, self.boot_end.unwrap_or(rest)), other) {
            (Err(Interruption::Firmware(Outcome::Hung { .. })), Some(input))
                if self.boot_end.is_none() =>
            {
                self.start_test()?;
                self.run_to(plan, input)?
            }
            (end, _) => end?,
        };
        self.boot_end = Some(end.trigger);
        Ok(end)
    }

    /// Runs to a location, unless the core is there already.
    fn go_to(&mut self, plan: &Plan, id: TriggerId) -> Run<Standing> {
        let trigger = &plan.triggers[id];
        match self.state.standing {
            Some(standing) if standing.trigger == id => Ok(standing),
            Some(Standing { pc, .. })
                if !trigger.after
                    && trigger.site_at(pc).is_some()
                    && trigger.sample(&mut *self.port, Some(pc))?.is_some() =>
            {
                Ok(Standing { pc, trigger: id, point: Some(pc) })
            }
            _ => self.run_to(plan, id),
        }
    }

    /// With `check`, each write is read back.
    pub(super) fn write(
        &mut self,
        assignments: &Assignments,
        input: &Event,
        check: bool,
    ) -> Run<()> {
        match assignments.perform(&mut *self.port, &self.plan.firmware, &input.args, check) {
            Ok(()) => Ok(()),
            Err(Failure::Port(error)) => Err(error.into()),
            Err(Failure::NoValue(cause)) => {
                let action = &self.plan.actions[input.binding].binding.action.text;
                let cause = format!("`{action}` cannot be delivered: it meets {cause}");
                Err(self.crashed(cause, self.state.standing.map(|standing| standing.pc)))
            }
        }
    }
}
