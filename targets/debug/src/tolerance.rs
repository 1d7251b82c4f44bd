use std::time::Duration;

use mutrig_input::{Item, Result, Table};
use mutrig_target::Error;

use crate::PortResult;

/// How much too long a `wait` may be, where this computer's clock has to measure it.
#[derive(Clone, Copy, Debug)]
pub struct WaitTolerance(Duration);

impl WaitTolerance {
    const DEFAULT: Duration = Duration::from_millis(20);

    /// Takes its key from a `[target]` table.
    pub fn read(table: &mut Table) -> Result<Self> {
        Ok(Self(table.get("wait_tolerance", Item::duration)?.unwrap_or(Self::DEFAULT)))
    }

    /// A wait that was much too long may have met a time-out, so its test shows nothing.
    pub fn check(self, excess: Duration) -> PortResult<()> {
        if excess <= self.0 {
            return Ok(());
        }
        Err(Error::Transient(format!(
            "a `wait` may have lasted {excess:.0?} too long; if the model leaves room for that, \
             raise `wait_tolerance`"
        ))
        .into())
    }
}
