//! Puts an image on the target, as GDB's `load` does.

use std::collections::BTreeSet;

use mutrig_debug::{Image, PortError, PortResult, Segment};
use mutrig_input::Position;
use mutrig_target::Error;

use crate::core::Core;

pub fn load(core: &mut Core, image: &Image) -> PortResult<()> {
    write(core, image).map_err(|error| match error {
        PortError::NoMemory(_) => {
            let error =
                Position::whole(image.path.display()).error(format!("the target has {error}"));
            Error::from(error.help("link the firmware for this chip")).into()
        }
        error => error,
    })
}

fn write(core: &mut Core, image: &Image) -> PortResult<()> {
    let mut segments: Vec<_> = image.segments.iter().filter(|s| !s.bytes.is_empty()).collect();
    segments.sort_by_key(|segment| segment.load_address);
    // Flash wears, so it is written only when it differs.
    if first_difference(core, &segments)?.is_none() {
        return Ok(());
    }
    let refusal = PortError::Rig(Error::Fatal("the GDB stub failed to write the flash".into()));
    let (flash, ram): (Vec<&Segment>, _) =
        segments.iter().partition(|segment| block(core, segment.load_address).is_some());

    let mut blocks = BTreeSet::new();
    for segment in &flash {
        let mut address = segment.load_address;
        while address < segment.load_address + segment.bytes.len() as u64 {
            let (start, size) = block(core, address).ok_or(PortError::NoMemory(address))?;
            blocks.insert((start, size));
            address = start + size;
        }
    }
    for (start, size) in blocks {
        core.stub.hold(format!("vFlashErase:{start:08x},{size:08x}"), refusal.clone());
    }
    core.stub.flush()?;
    for segment in &flash {
        core.stub.write_flash(segment.load_address, &segment.bytes, &refusal);
    }
    if !flash.is_empty() {
        core.stub.hold("vFlashDone", refusal);
    }
    ram.iter().for_each(|segment| core.stub.write(segment.load_address, &segment.bytes));

    let Some(address) = first_difference(core, &segments)? else { return Ok(()) };
    Err(Error::Fatal(format!("the memory at {address:#x} did not take what was loaded")).into())
}

/// The start and size of the block of flash that holds the address.
fn block(core: &Core, address: u64) -> Option<(u64, u64)> {
    let region = core.description.region(address)?;
    let size = region.block_size?;
    Some((address - (address - region.addresses.start) % size, size))
}

fn first_difference(core: &mut Core, segments: &[&Segment]) -> PortResult<Option<u64>> {
    for segment in segments {
        let mut held = vec![0; segment.bytes.len()];
        core.stub.read(&mut [(segment.load_address, &mut held)])?;
        if let Some(offset) = held.iter().zip(&segment.bytes).position(|(a, b)| a != b) {
            return Ok(Some(segment.load_address + offset as u64));
        }
    }
    Ok(None)
}
