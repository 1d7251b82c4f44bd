//! The entry point of every debug target.

use mutrig_input::Item;
use mutrig_target::{Bindings, Error, Result, Rig};

use crate::{Adapter, Image};

/// Reads the ELF file that `elf` names and resolves every binding in it. Starts nothing.
pub fn rig(
    elf: Item,
    _bindings: &Bindings,
    _adapter: impl Adapter + 'static,
) -> Result<Box<dyn Rig>> {
    Image::read(&elf.path()?)?;
    Err(Error::Fatal("bindings cannot be resolved yet".into()))
}
