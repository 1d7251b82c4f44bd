//! The values that the model is compared with.

use mutrig_input::Result;
use mutrig_target::Value;
use mutrig_target::bindings::{Observed, Reading};

use crate::expression::{Batch, Expression, Machine};
use crate::firmware::{Firmware, Scope};
use crate::{DebugPort, PortResult};

pub struct Readings {
    /// Absent for a value that cannot be read here, such as a call's result.
    pub list: Vec<Option<Expression>>,
    batch: Batch,
}

impl Readings {
    pub fn new(observed: &[Observed], scope: Scope<'_>) -> Result<Self> {
        let list = observed.iter().map(|it| compile(it, scope)).collect::<Result<_>>()?;
        Ok(Self::of(list, scope.firmware))
    }

    /// Those that need no locals, to be read in the middle of a step.
    pub fn anywhere(observed: &[Observed], firmware: &Firmware) -> Self {
        let list = observed.iter().map(|it| compile(it, Scope::global(firmware)).ok().flatten());
        Self::of(list.collect(), firmware)
    }

    fn of(list: Vec<Option<Expression>>, firmware: &Firmware) -> Self {
        Self { batch: Batch::new(list.iter().flatten().map(|it| &it.code), &firmware.layout), list }
    }

    pub fn read(&self, port: &mut dyn DebugPort) -> PortResult<Vec<Value>> {
        let machine = &mut Machine::new(port, &self.batch)?;
        let mut values = Vec::with_capacity(self.list.len());
        for expression in &self.list {
            values.push(match expression {
                Some(expression) => expression.evaluate(machine)?,
                None => Value::Unreadable("not known here".into()),
            });
        }
        Ok(values)
    }
}

pub fn compile(observed: &Observed, scope: Scope<'_>) -> Result<Option<Expression>> {
    Ok(Some(match &observed.reading {
        Reading::Expression(text) => Expression::value(text, scope)?,
        Reading::Prefixed { value, prefix } => Expression::prefixed(value, prefix, scope)?,
        Reading::Cases(cases) => Expression::cases(cases, scope)?,
        Reading::Result => return Ok(None),
        Reading::Reply(reply) => return Err(super::needs_serial(&reply.pattern)),
    }))
}
