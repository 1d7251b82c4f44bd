//! Stops the program at its bound lines, to read or overwrite what they assign.

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use mutrig_target::{Arrival, Error, Lines, Outcome, Result, Value};

use super::run::Goal;
use super::{Session, Standing};
use crate::expression::{Batch, Failure, Machine};
use crate::plan::{Plan, VALUE, Variable};
use crate::{DebugPort, PortResult, Register, Stop};

/// What is left free below the stack, on a target without an operating system.
const STACK_RESERVE: u64 = 1024;

impl Lines for Session {
    fn advance(&mut self, time: Duration) -> Result<Arrival> {
        let plan = Rc::clone(&self.plan);
        self.state.line = None;
        let Err(interruption) = self.run(&plan, Goal::Line(time)) else {
            let line = self.state.line.map(|standing| standing.trigger - plan.first_line());
            return Ok(line.map_or(Arrival::Running, Arrival::At));
        };
        Ok(match interruption.outcome()? {
            Outcome::Crashed { cause, .. } if cause == Stop::exit_cause(0) => Arrival::Ended,
            Outcome::Crashed { cause, frames } | Outcome::Hung { cause, frames } => {
                Arrival::Crashed { cause, frames }
            }
            Outcome::Settled(_) => unreachable!("nothing settles without a goal"),
        })
    }

    fn read(&mut self) -> Result<Value> {
        let (plan, port) = (&self.plan, &mut *self.port);
        Ok(match variable(plan, self.state.line) {
            Variable::Text(text) => text.read(port, &plan.firmware)?,
            Variable::Number(value, _) => value.evaluate(&mut Machine::new(
                port,
                &Batch::new([&value.code], &plan.firmware.layout),
            )?)?,
        })
    }

    fn write(&mut self, value: &Value) -> Result<()> {
        let (plan, port) = (&self.plan, &mut *self.port);
        let written = match variable(plan, self.state.line) {
            Variable::Number(_, write) => {
                let argument = [(VALUE.into(), value.clone())];
                write.as_ref().map_err(Clone::clone)?.perform(port, &plan.firmware, &argument, true)
            }
            Variable::Text(variable) => {
                let text =
                    if let Value::Text(text) = value { text.clone() } else { value.to_string() };
                let room =
                    |port: &mut dyn DebugPort| room_for(&text, &mut self.strings, port, plan);
                variable.write(port, &plan.firmware, &text, room)
            }
        };
        written.map_err(|failure| match failure {
            Failure::Port(error) => error.into(),
            Failure::NoValue(cause) => {
                Error::Fatal(format!("a bound variable cannot be written: it meets {cause}"))
            }
        })
    }
}

fn variable(plan: &Plan, line: Option<Standing>) -> &Variable {
    let line = line.expect("the program stands at a line");
    plan.variables[line.trigger - plan.first_line()].at(line.point)
}

/// Each text keeps its address, so that the same exchanges lead to the same state.
fn room_for(
    text: &str,
    strings: &mut Vec<String>,
    port: &mut dyn DebugPort,
    plan: &Plan,
) -> PortResult<Option<u64>> {
    if strings.iter().all(|known| known != text) {
        strings.push(text.into());
    }
    let offset: usize =
        strings.iter().take_while(|known| *known != text).map(|it| it.len() + 1).sum();
    let spare = match port.spare_memory() {
        None if !plan.firmware.architecture().is_host() => after_variables(port, plan)?,
        spare => spare.unwrap_or_default(),
    };
    Ok(Some(spare.start + offset as u64).filter(|start| start + (text.len() as u64) < spare.end))
}

/// The RAM between the last variable and the stack, unless a heap lies there.
fn after_variables(port: &mut dyn DebugPort, plan: &Plan) -> PortResult<Range<u64>> {
    let (layout, stack) = (&plan.firmware.layout, plan.firmware.architecture().stack_pointer());
    let end = layout.sections.iter().filter(|it| it.writable).map(|it| it.range.end).max();
    let limit = port.register(Register::Dwarf(stack))?.saturating_sub(STACK_RESERVE);
    Ok(end.filter(|_| !layout.has_heap()).map_or(0..0, |end| end..limit))
}
