//! Checks that the code on the board is the ELF file's.

use mutrig_input::Position;
use mutrig_target::Error;

use super::stack::shown;
use crate::firmware::Firmware;
use crate::{DebugPort, PortResult};

/// Only functions are compared, since flashers fill gaps and patch checksums in between.
pub fn verify(port: &mut dyn DebugPort, firmware: &Firmware) -> PortResult<()> {
    let Firmware { image, layout, .. } = firmware;
    // Code that the firmware copies to RAM is not there yet.
    let is_in_place = |address| {
        let holds = |it: &&crate::Segment| {
            (it.address..it.address.saturating_add(it.size)).contains(&address)
        };
        image.segments.iter().find(holds).is_some_and(|it| it.address == it.load_address)
    };
    let code = layout.sections.iter().filter(|it| it.executable && it.has_contents && !it.writable);
    for section in code.filter(|section| is_in_place(section.range.start)) {
        let (start, bytes) = (section.range.start, firmware.bytes_at(section.range.start));
        let expected = &bytes[..bytes.len().min((section.range.end - start) as usize)];
        let mut found = vec![0; expected.len()];
        let exists = shown(port.read(&mut [(start.wrapping_add(port.load_bias()), &mut found)]))?;
        let differing =
            (start..).zip(expected.iter().zip(&found)).filter(|(_, (one, other))| one != other);
        let mut functions = differing.filter_map(|(at, _)| Some((at, layout.function_at(at)?)));
        let difference = match (exists, functions.next()) {
            (None, _) => format!("it has no memory at {start:#x}"),
            (_, Some((address, function))) => {
                format!("`{}` differs at {address:#x}", function.name)
            }
            _ => continue,
        };
        let at = Position::whole(image.path.display());
        let error = at.error(format!("the target does not run this ELF file: {difference}"));
        return Err(Error::from(error.help("load this file, or name the one that it runs")).into());
    }
    Ok(())
}
