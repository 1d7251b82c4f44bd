//! The two halves of a step: delivering its input, and letting the firmware settle.

use std::rc::Rc;

use mutrig_target::{Event, Outcome, Value};

use super::run::Standing;
use super::{Interruption, Run, Session, State};
use crate::expression::{Assignments, Failure};
use crate::plan::{Plan, TriggerId};

impl Session {
    pub(super) fn deliver(&mut self, input: &Event) -> Run<()> {
        let plan = &Rc::clone(&self.plan);
        let action = &plan.actions[input.binding];
        let point = match action.input {
            Some(trigger) => self.go_to(plan, trigger)?.point,
            None => None,
        };
        self.write(action.set.at(point), input)
    }

    pub(super) fn settle(&mut self, input: Option<Event>) -> Run<Vec<Value>> {
        let plan = &Rc::clone(&self.plan);
        let end = match (&input, plan.rest()) {
            (Some(input), _) => self.run_to(plan.actions[input.binding].end)?,
            (None, Some(rest)) if self.state.standing.is_none() => self.boot(plan, rest)?,
            (None, Some(rest)) => self.run_to(rest)?,
            (None, None) => return Ok(Vec::new()),
        };
        let values = plan.readings[&end.trigger].at(end.point).read(&mut *self.port)?;
        if let Some(input) = input {
            self.write(plan.actions[input.binding].clear.at(end.point), &input)?;
            self.is_checked[input.binding] = true;
        }
        Ok(values)
    }

    /// Some firmware gets to `settled` only after an input. Its boot ends at `input`.
    fn boot(&mut self, plan: &Plan, rest: TriggerId) -> Run<Standing> {
        let other = plan.input.filter(|it| *it != rest && plan.readings.contains_key(it));
        let end = match (self.run_to(self.boot_end.unwrap_or(rest)), other) {
            (Err(Interruption::Firmware(Outcome::Hung { .. })), Some(input))
                if self.boot_end.is_none() =>
            {
                self.enter(State::default());
                self.port.reset()?;
                self.run_to(input)?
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
            _ => self.run_to(id),
        }
    }

    fn write(&mut self, assignments: &Assignments, input: &Event) -> Run<()> {
        let check = !self.is_checked[input.binding];
        match assignments.perform(&mut *self.port, &self.plan.firmware, &input.args, check) {
            Ok(()) => Ok(()),
            Err(Failure::Port(error)) => Err(error.into()),
            Err(Failure::NoValue(cause)) => {
                let action = &self.plan.actions[input.binding].name.text;
                let cause = format!("`{action}` cannot be delivered: it meets {cause}");
                Err(self.crashed(cause, self.state.standing.map(|standing| standing.pc)))
            }
        }
    }
}
