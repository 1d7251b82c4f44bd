//! Finds the cases of a `switch` in its table.

use super::instruction::{Flow, decode};
use crate::Architecture;
use crate::firmware::Firmware;

/// No compiler makes a table of fewer cases.
const MIN_ENTRIES: usize = 3;

const MAX_ENTRIES: usize = 1024;

/// Thumb code keeps a table of offsets in halfwords right after the jump that uses it.
pub fn inline_cases(firmware: &Firmware, switch: u64) -> Option<Vec<u64>> {
    let (architecture, bytes) = (firmware.architecture(), firmware.bytes_at(switch));
    let (length, flow) = decode(architecture, bytes, switch);
    let (width, is_signed) = match (flow, bytes) {
        _ if architecture != Architecture::CortexM => return None,
        // `tbb` and `tbh`
        (_, [0xdf, 0xe8, mode, ..]) => (if mode & 0x10 == 0 { 1 } else { 2 }, false),
        // LLVM's `add pc` for ARMv6-M, after an `ldrb` or an `ldrh`
        (Flow::Computed, [_, 0x44, ..]) => match firmware.bytes_at(switch.checked_sub(4)?) {
            [_, 0x78..0x80, ..] => (1, false),
            [_, 0x88..0x90, ..] => (2, false),
            _ => return None,
        },
        (Flow::Call(Some(helper)), _) => {
            let name = &firmware.layout.function_at(helper)?.name;
            let kinds =
                [("uqi", (1, false)), ("sqi", (1, true)), ("uhi", (2, false)), ("shi", (2, true))];
            kinds.into_iter().find(|(suffix, _)| name.ends_with(suffix))?.1
        }
        _ => return None,
    };
    let base = switch.checked_add(4)?;
    let table =
        [switch + length, base].into_iter().find(|&it| firmware.layout.is_inline_data(it))?;
    let entries = firmware.bytes_at(table).chunks_exact(width).zip((table..).step_by(width));
    let entries = entries.take_while(|(_, address)| firmware.layout.is_inline_data(*address));
    let offset = |bytes: &[u8]| match (bytes, is_signed) {
        (&[low, high], true) => i64::from(i16::from_le_bytes([low, high])),
        (&[low, high], false) => u16::from_le_bytes([low, high]).into(),
        (_, true) => (bytes[0] as i8).into(),
        (_, false) => bytes[0].into(),
    };
    Some(entries.map(|(bytes, _)| base.wrapping_add_signed(2 * offset(bytes))).collect())
}

/// Any other table is a run of words in read-only memory that all lead into the function, as
/// addresses or as offsets from the first. It is taken for one if it leads to known cases.
pub fn word_cases(firmware: &Firmware, is_inside: impl Fn(u64) -> bool, known: &[u64]) -> Vec<u64> {
    let (architecture, mut cases) = (firmware.architecture(), Vec::new());
    let kinds: &[bool] =
        if architecture == Architecture::CortexM { &[false] } else { &[false, true] };
    for section in firmware.layout.sections.iter().filter(|it| it.has_contents && !it.writable) {
        let start = section.range.start.next_multiple_of(4);
        let (words, _) = firmware.bytes_at(start).as_chunks();
        let words = &words[..words.len().min(section.range.end.saturating_sub(start) as usize / 4)];
        for (position, table) in (0..words.len()).zip((start..).step_by(4)) {
            for &is_relative in kinds {
                let target = |&word| match is_relative {
                    true => table.wrapping_add_signed(i32::from_le_bytes(word).into()),
                    false => architecture.instruction_address(u32::from_le_bytes(word).into()),
                };
                let run = words[position..].iter().map(target).take_while(|&it| is_inside(it));
                let run: Vec<_> = run.take(MAX_ENTRIES).collect();
                if run.len() >= MIN_ENTRIES
                    && run.iter().filter(|it| known.contains(it)).count() > 1
                {
                    cases.extend(run);
                }
            }
        }
    }
    cases
}
