//! Calls a function of the firmware, and puts back what that disturbs.

use mutrig_target::Event;

use super::run::Goal;
use super::stack::shown;
use super::{Run, Session};
use crate::expression::{Batch, Machine};
use crate::plan::{Call, Plan, TriggerId};
use crate::{Architecture, PortResult, Register};

/// A call that has been entered.
pub struct Entered {
    saved: Vec<(Register, u64)>,
    /// It returns to where the core stood, with this stack pointer.
    pc: u64,
    stack: u64,
}

impl Session {
    pub(super) fn enter_call(&mut self, call: &Call, pc: u64, input: &Event) -> Run<Entered> {
        let architecture = self.plan.firmware.architecture();
        let saved = self.save_registers(architecture)?;
        self.write(&call.arguments, input, false)?;
        let (port, stack_pointer) =
            (&mut *self.port, Register::Dwarf(architecture.stack_pointer()));
        let (stack, bias) = (port.register(stack_pointer)?, port.load_bias());
        let back = architecture.function_pointer(pc.wrapping_add(bias));
        if let Some(link) = architecture.link_register() {
            port.set_register(Register::Dwarf(link), back)?;
        } else {
            port.write(stack.wrapping_sub(8), &back.to_le_bytes())?;
            port.set_register(stack_pointer, stack.wrapping_sub(8))?;
        }
        port.set_register(Register::Pc, call.entry.wrapping_add(bias))?;
        Ok(Entered { saved, pc, stack })
    }

    /// `end` lends its timeout.
    pub(super) fn finish_call(
        &mut self,
        plan: &Plan,
        call: &Call,
        entered: Entered,
        end: TriggerId,
    ) -> Run<()> {
        let Entered { saved, pc, stack } = entered;
        self.run(plan, Goal::Return { pc, stack, timeout: plan.triggers[end].timeout })?;
        let machine = &mut Machine::new(&mut *self.port, &Batch::default())?;
        for (index, result) in &call.results {
            self.state.results.insert(*index, result.evaluate(machine)?);
        }
        Ok(saved
            .into_iter()
            .try_for_each(|(register, value)| self.port.set_register(register, value))?)
    }

    /// Those that a function need not keep.
    fn save_registers(&mut self, architecture: Architecture) -> PortResult<Vec<(Register, u64)>> {
        let mut saved = Vec::new();
        for register in architecture.scratch_registers() {
            saved.push((register, self.port.register(register)?));
        }
        for register in architecture.float_registers() {
            let Some(value) = shown(self.port.register(register))? else { break };
            saved.push((register, value));
        }
        Ok(saved)
    }
}
