//! The write watchpoints that the stub holds.

use std::ops::Range;

use mutrig_debug::{PortError, PortResult};

use crate::remote::{Stub, broken};

#[derive(Default)]
pub struct Watchpoints {
    inserted: Vec<Range<u64>>,
}

impl Watchpoints {
    pub fn insert_only(&mut self, wanted: &[Range<u64>], stub: &mut Stub) -> PortResult<()> {
        let fields =
            |block: &Range<u64>| format!("2,{:x},{:x}", block.start, block.end - block.start);
        let wanted: Vec<_> = wanted.iter().cloned().flat_map(aligned_blocks).collect();
        for block in self.inserted.extract_if(.., |block| !wanted.contains(block)) {
            stub.hold(format!("z{}", fields(&block)), broken("cannot remove a watchpoint"));
        }
        for block in &wanted {
            if self.inserted.contains(block) {
                continue;
            } else if stub.ask(format!("Z{}", fields(block)))? != b"OK" {
                let (needed, fit) = (wanted.len(), self.inserted.len());
                return Err(PortError::unable(format!(
                    "watch that much: it takes {needed} watchpoints, and {fit} fit"
                )));
            }
            self.inserted.push(block.clone());
        }
        Ok(())
    }

    pub fn contents(&self, stub: &mut Stub) -> PortResult<Vec<u8>> {
        let mut contents = Vec::new();
        for block in &self.inserted {
            let mut bytes = vec![0; block.clone().count()];
            stub.read(&mut [(block.start, &mut bytes)])?;
            contents.extend(bytes);
        }
        Ok(contents)
    }
}

/// A comparator covers a power of two of bytes, at a multiple of that.
fn aligned_blocks(mut range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let (start, length) = (range.start, range.end.checked_sub(range.start)?);
        range.start += 1 << length.checked_ilog2()?.min(start.trailing_zeros());
        Some(start..range.start)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_aligned_and_cover_the_range_exactly() {
        for range in (0..40).flat_map(|start| (start..80).map(move |end| start..end)) {
            let blocks: Vec<_> = aligned_blocks(range.clone()).collect();
            assert!(blocks.iter().cloned().flatten().eq(range));
            for Range { start, end } in blocks {
                assert!((end - start).is_power_of_two() && start % (end - start) == 0);
            }
        }
    }
}
