//! The values that are read when a step ends.

use mutrig_input::Result;
use mutrig_target::Value;
use mutrig_target::bindings::{Observed, Reading};

use crate::expression::{Batch, Expression, Machine};
use crate::firmware::Scope;
use crate::{DebugPort, PortResult};

pub struct Readings {
    pub list: Vec<Expression>,
    batch: Batch,
}

impl Readings {
    pub fn new(observed: &[Observed], scope: Scope<'_>) -> Result<Self> {
        let compile = |observed: &Observed| match &observed.reading {
            Reading::Expression(text) => Expression::value(text, scope),
            Reading::Prefixed { .. } | Reading::Cases(_) | Reading::Result => {
                Err(observed.name.error("this form is not served"))
            }
            Reading::Reply(reply) => Err(super::needs_serial(&reply.pattern)),
        };
        let list = observed.iter().map(compile).collect::<Result<Vec<_>>>()?;
        Ok(Self { batch: Batch::new(list.iter().map(|it| &it.code), &scope.firmware.layout), list })
    }

    pub fn read(&self, port: &mut dyn DebugPort) -> PortResult<Vec<Value>> {
        let machine = &mut Machine::new(port, &self.batch)?;
        let mut values = Vec::with_capacity(self.list.len());
        for expression in &self.list {
            values.push(expression.evaluate(machine)?);
        }
        Ok(values)
    }
}
