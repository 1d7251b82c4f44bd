//! What the firmware offers to bind, each named as a campaign would write it.

mod functions;
mod slots;
mod source;

use std::path::Path;

use mutrig_input::{Result, Snippet};

use crate::firmware::Firmware;
use crate::{Image, location};
pub use functions::{Function, Parameter};
use slots::Types;
pub use slots::{Family, Holds, Slot};
pub use source::Reader;
use source::Sources;

pub struct Survey {
    /// The enumerations, and last all the macros.
    pub families: Vec<Family>,
    /// The parts of the static variables in RAM.
    pub slots: Vec<Slot>,
    /// Those that have code.
    pub functions: Vec<Function>,
    firmware: Firmware,
    sources: Sources,
}

impl Survey {
    /// Source files are sought as for a campaign at that path.
    pub fn read(elf: &Path, campaign: &Path) -> Result<Self> {
        let firmware = Firmware::read(elf, campaign)?;
        let types = Types::new(&firmware);
        let variables = types.variables();
        let functions = functions::list(&firmware, &types, &variables);
        let slots = variables.iter().flat_map(|(name, ty)| types.slots(name, ty)).collect();
        let (families, sources) = (types.into_families(), Sources::new(&firmware, &functions));
        Ok(Self { families, slots, functions, firmware, sources })
    }

    pub fn image(&self) -> &Image {
        &self.firmware.image
    }

    /// Whether a campaign can stop there.
    pub fn is_location(&self, text: &str) -> bool {
        location::resolve(&self.firmware, &Snippet::new("", text)).is_ok()
    }

    pub fn is_callable(&self, function: &Function) -> bool {
        location::callable(&self.firmware, &Snippet::new("", &function.name)).is_ok()
    }
}
