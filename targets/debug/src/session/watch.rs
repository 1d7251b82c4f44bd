//! Samples the observed values whenever the firmware changes one that is watched.

use std::ops::Range;

use mutrig_input::Result;
use mutrig_target::{Sample, Value};

use super::stack::Cursor;
use crate::expression::{Batch, Expression, Machine};
use crate::firmware::Scope;
use crate::plan::{Plan, Readings, compile_observed};
use crate::{DebugPort, PortResult};

pub struct Watch {
    watched: Vec<Expression>,
    batch: Batch,
    all: Readings,
    armed: Vec<Range<u64>>,
    last: Vec<Value>,
    pub samples: Vec<Sample>,
}

impl Watch {
    pub fn new(plan: &Plan) -> Result<Option<Self>> {
        let (bindings, firmware) = (&plan.bindings, &plan.firmware);
        let compile =
            |&index: &usize| compile_observed(&bindings.observed[index], Scope::global(firmware));
        let watched = bindings.watched.iter().map(compile).collect::<Result<Vec<_>>>()?;
        let watched: Vec<_> = watched.into_iter().flatten().collect();
        Ok((!watched.is_empty()).then(|| Self {
            batch: Batch::exact(watched.iter().map(|it| &it.code), &firmware.layout),
            all: Readings::anywhere(&bindings.observed, firmware),
            watched,
            armed: Vec::new(),
            last: Vec::new(),
            samples: Vec::new(),
        }))
    }

    /// Watches all that the values are read from, which moves with the pointers among it. Tells
    /// whether they have changed.
    pub fn arm(&mut self, port: &mut dyn DebugPort) -> PortResult<bool> {
        let mut machine = Machine::new(port, &self.batch)?;
        let values = self.watched.iter().map(|expression| expression.evaluate(&mut machine));
        let values = values.collect::<PortResult<Vec<_>>>()?;
        let ranges = machine.ranges_read();
        self.set(port, ranges)?;
        Ok(std::mem::replace(&mut self.last, values) != self.last)
    }

    pub fn disarm(&mut self, port: &mut dyn DebugPort) -> PortResult<()> {
        self.set(port, Vec::new())
    }

    /// Takes note of a write that ends at this address.
    pub fn note_write(&mut self, port: &mut dyn DebugPort, plan: &Plan, pc: u64) -> PortResult<()> {
        if self.arm(port)? {
            let values = self.all.read(port)?;
            let frames = Cursor::new(port, &plan.firmware, pc.wrapping_sub(1)).frames()?;
            self.samples.push(Sample { values, frames });
        }
        Ok(())
    }

    fn set(&mut self, port: &mut dyn DebugPort, ranges: Vec<Range<u64>>) -> PortResult<()> {
        if ranges != self.armed {
            port.watch(&ranges)?;
            self.armed = ranges;
        }
        Ok(())
    }
}
