//! What `[target] reset` asks for before each test.

use mutrig_input::{Data, Item, Position, Result};
use mutrig_target::Program;
use mutrig_target::bindings::ResetKind;

use crate::expression::{Assigner, Assignments};
use crate::firmware::{Firmware, Scope};

#[derive(Default)]
pub struct Reset {
    pub at: Position,
    /// Runs first.
    pub command: Option<Program>,
    /// Without one, the coldest that the target has.
    pub kind: Option<ResetKind>,
    /// Zeroes variables that survive the reset.
    pub clear: Option<Assignments>,
}

impl Reset {
    pub fn new(item: Item, firmware: &Firmware) -> Result<Self> {
        let (at, empty) = (item.at.clone(), item.expected("a table with `clear` or `command`"));
        let Data::Table(mut table) = item.data else {
            return Ok(Self { at, kind: Some(ResetKind::parse(item)?), ..Self::default() });
        };
        let (names, command) = (table.get_all("clear", Item::text)?, table.take("command"));
        let timeout = if command.is_some() { table.get("timeout", Item::duration)? } else { None };
        table.finish()?;
        let command = command.map(|command| Program::parse(command, timeout)).transpose()?;
        if names.is_empty() {
            return Ok(Self { at, command: Some(command.ok_or(empty)?), ..Self::default() });
        }
        let mut assigner = Assigner::new(Scope::global(firmware));
        names.iter().try_for_each(|name| assigner.zero(name))?;
        Ok(Self { at, command, kind: Some(ResetKind::Warm), clear: Some(assigner.finish()) })
    }
}
