//! The comparators of the Data Watchpoint and Trace unit, set to halt the core after a write.

use std::ops::Range;

use mutrig_debug::{PortError, PortResult};

use super::bus::{Access, Bus};

const DWT_CTRL: Access = Access::words(0xE000_1000);
const DWT_COMP0: u32 = 0xE000_1020;
const DWT_MASK0: Access = Access::words(DWT_COMP0 + 4);
const ANY_MASK: u32 = 0x1F;
const HALT_ON_WRITE: u32 = 0b0110;
/// ARMv8-M has no masks. Its function names the write, the debug event and the size.
const HALT_ON_WORD_WRITE_V8: u32 = 0b0101 | 0b01 << 4 | 0b10 << 10;

/// A comparator watches an aligned block of `1 << bits` bytes. One of less than a word could miss
/// a wider store, and a large one would take in busy variables or a stack.
const WORD_BITS: u32 = 2;
const MAX_BITS: u32 = 8;

/// Makes these the only watched ranges. The unit must be enabled.
pub fn watch(bus: &mut Bus, ranges: &[Range<u64>], is_v8: bool) -> PortResult<()> {
    let count = bus.read_word(DWT_CTRL)? as usize >> 28;
    (0..count as u32).for_each(|index| bus.write(comparator(index), [0; 3]));
    let mut max_bits = WORD_BITS;
    if !is_v8 && count > 0 {
        // The register keeps the largest mask that the unit has.
        bus.write(DWT_MASK0, [ANY_MASK]);
        max_bits = bus.read_word(DWT_MASK0)?.min(MAX_BITS);
    }
    let fitting =
        (WORD_BITS..=max_bits).find_map(|bits| Some((bits, blocks(ranges, bits, count)?)));
    let (bits, blocks) = fitting.ok_or_else(|| {
        let size = 1 << max_bits;
        PortError::unable(format!("watch more than {count} aligned blocks of {size} bytes"))
    })?;
    for (index, address) in (0..).zip(blocks) {
        let (mask, function) =
            if is_v8 { (0, HALT_ON_WORD_WRITE_V8) } else { (bits, HALT_ON_WRITE) };
        bus.write(comparator(index), [address, mask, function]);
    }
    Ok(())
}

/// Its address, its mask and its function.
fn comparator(index: u32) -> Access {
    Access::words(DWT_COMP0 + 16 * index)
}

/// The starts of the blocks that the sorted ranges touch, unless there are too many.
fn blocks(ranges: &[Range<u64>], bits: u32, limit: usize) -> Option<Vec<u32>> {
    let mut blocks = Vec::new();
    for block in ranges.iter().flat_map(|it| it.start >> bits..it.end.div_ceil(1 << bits)) {
        blocks.push(u32::try_from(block << bits).ok()?);
        blocks.dedup();
        if blocks.len() > limit {
            return None;
        }
    }
    Some(blocks)
}
