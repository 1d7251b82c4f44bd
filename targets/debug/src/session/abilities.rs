//! Tries what a campaign needs of a port, so that a lack shows before the first test.

use std::time::Duration;

use mutrig_input::Position;
use mutrig_target::Result;
use mutrig_target::bindings::ResetKind;

use super::Session;
use crate::plan::Plan;
use crate::{DebugPort, PortError, PortResult};

impl Session {
    pub(super) fn try_abilities(&mut self, plan: &Plan) -> Result<()> {
        let port = &mut *self.port;
        let mut is_reset = false;
        let mut attempt =
            |at: &Position, ability: &mut dyn FnMut(&mut dyn DebugPort) -> PortResult<()>| {
                if !std::mem::replace(&mut is_reset, true) {
                    port.reset()?;
                }
                match ability(port) {
                    Err(lack @ (PortError::Unable(_) | PortError::NoRegister(_))) => {
                        Err(at.error(lack.to_string()).into())
                    }
                    result => result.map_err(mutrig_target::Error::from),
                }
            };
        if plan.reset.kind.is_some() {
            attempt(&plan.reset.at, &mut |port| reset(port, plan.reset.kind))?;
        }
        for action in &plan.actions {
            let (binding, at) = (&action.binding, &action.binding.action.at);
            if let Some(number) = action.irq {
                attempt(at, &mut |port| port.pend_interrupt(number))?;
            }
            if action.call.is_some() && plan.firmware.has_hard_float {
                let mut registers = plan.firmware.architecture().float_registers();
                attempt(at, &mut |port| registers.try_for_each(|it| port.register(it).map(drop)))?;
            }
            if binding.wait.is_some() {
                attempt(at, &mut |port| port.run_for(&mut Duration::default()).map(drop))?;
            }
            if binding.reset.is_some() {
                attempt(at, &mut |port| reset(port, binding.reset))?;
            }
        }
        if let Some(watch) = &mut self.watch {
            let first = &plan.bindings.observed[plan.bindings.watched[0]];
            attempt(&first.name.at, &mut |port| watch.arm(port).and_then(|_| watch.disarm(port)))?;
        }
        Ok(())
    }
}

pub fn reset(port: &mut dyn DebugPort, kind: Option<ResetKind>) -> PortResult<()> {
    match kind {
        Some(ResetKind::Warm) => port.warm_reset(),
        Some(ResetKind::Cold) if port.may_be_physical() => Err(PortError::unable(
            "reset as at power-on; a reset can `clear` variables, or run a `command` that cuts the power",
        )),
        _ => port.reset(),
    }
}
