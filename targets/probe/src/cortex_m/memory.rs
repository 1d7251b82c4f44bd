//! Bytes at any address, as accesses that suit what lies there.

use std::ops::Range;

use mutrig_debug::{PortError, PortResult};
use mutrig_target::Error;
use probe_rs::config::MemoryRegion;

use super::bus::{Access, BLOCK_BYTES, Bus};

/// Reading across a gap up to this size takes less time than the round trips that it saves.
const MAX_GAP_BYTES: u64 = 512;

/// RAM and flash, where an access has no side effect. All else may be a device.
pub struct Memory {
    regions: Vec<MemoryRegion>,
    max_gap: u64,
}

impl Memory {
    pub fn new(bus: &mut Bus) -> Self {
        let mut regions = bus.session().target().memory_map.clone();
        regions.retain(|region| region.is_ram() || region.is_nvm());
        Self { regions, max_gap: if bus.has_block_transfers() { MAX_GAP_BYTES } else { 0 } }
    }

    fn region(&self, range: &Range<u64>) -> Option<&MemoryRegion> {
        self.regions
            .iter()
            .find(|it| it.contains(range.start) && range.end <= it.address_range().end)
    }

    fn is_ram(&self, range: &Range<u64>) -> bool {
        self.region(range).is_some_and(MemoryRegion::is_ram)
    }

    pub fn read(&self, bus: &mut Bus, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        let mut plain = Vec::new();
        for (address, buffer) in reads.iter_mut().filter(|(_, buffer)| !buffer.is_empty()) {
            let range = range(*address, buffer.len())?;
            if self.region(&range).is_some() {
                plain.push((range, &mut **buffer));
            } else {
                buffer.copy_from_slice(&self.read_range(bus, range)?);
            }
        }
        plain.sort_by_key(|(range, _)| range.start);
        let are_near = |a: &Range<u64>, b: &Range<u64>| {
            b.start <= a.end + self.max_gap && self.is_ram(&(a.start..b.end))
        };
        for group in plain.chunk_by_mut(|(a, _), (b, _)| are_near(a, b)) {
            let start = group[0].0.start & !3;
            let end = group.iter().fold(start, |end, (range, _)| end.max(range.end));
            let bytes = self.read_range(bus, start..end.next_multiple_of(4))?;
            for (range, buffer) in group {
                buffer.copy_from_slice(&bytes[(range.start - start) as usize..][..buffer.len()]);
            }
        }
        Ok(())
    }

    fn read_range(&self, bus: &mut Bus, range: Range<u64>) -> PortResult<Vec<u8>> {
        let (repeatable, is_ram) = (self.region(&range).is_some(), self.is_ram(&range));
        let length = range.end - range.start;
        if repeatable && length > BLOCK_BYTES.into() {
            let mut words = vec![0; length as usize / 4];
            if bus.read_in_bulk(range.start as u32, &mut words)? {
                return Ok(words.into_iter().flat_map(u32::to_le_bytes).collect());
            }
        }
        if !is_ram {
            bus.flush()?;
        }
        let mut bytes = Vec::new();
        for (access, count) in accesses(range, repeatable) {
            let mut values = vec![0; count];
            match bus.read(access, &mut values) {
                Err(error) if is_ram => return Err(error.into()),
                Err(error) => return Err(blame(bus, access, count, error)),
                Ok(()) => {}
            }
            for value in values {
                bytes.extend(&value.to_le_bytes()[lanes(access)]);
            }
        }
        Ok(bytes)
    }

    pub fn write(&self, bus: &mut Bus, address: u64, mut bytes: &[u8]) -> PortResult<()> {
        let range = range(address, bytes.len())?;
        let is_ram = self.is_ram(&range);
        for (access, count) in accesses(range, is_ram) {
            let (part, rest) = bytes.split_at(count * access.width as usize);
            bytes = rest;
            let values = part.chunks(access.width as usize).map(|value| {
                let mut word = [0; 4];
                word[lanes(access)].copy_from_slice(value);
                u32::from_le_bytes(word)
            });
            if is_ram {
                bus.write(access, Vec::from_iter(values));
            } else {
                bus.flush()?;
                bus.write(access, Vec::from_iter(values));
                bus.flush().map_err(|error| blame(bus, access, count, error))?;
            }
        }
        Ok(())
    }
}

fn range(address: u64, length: usize) -> PortResult<Range<u64>> {
    let end = address.checked_add(length as u64).filter(|&end| end <= 1 << 32);
    end.map(|end| address..end).ok_or(PortError::NoMemory(address))
}

/// The bytes of the data bus that carry a value.
fn lanes(access: Access) -> Range<usize> {
    let first = access.address as usize % 4;
    first..first + access.width as usize
}

/// Covers exactly the range with the widest aligned accesses, each with its number of values.
fn accesses(mut range: Range<u64>, repeatable: bool) -> impl Iterator<Item = (Access, usize)> {
    std::iter::from_fn(move || {
        let address = range.start as u32;
        let length =
            (range.end - range.start).min((BLOCK_BYTES - address % BLOCK_BYTES).into()) as u32;
        let width = [4, 2, 1].into_iter().find(|&it| address.is_multiple_of(it) && it <= length)?;
        let count = if width == 4 { length / 4 } else { 1 };
        range.start += u64::from(width * count);
        Some((Access { address, width, advances: true, repeatable }, count as usize))
    })
}

/// An address is missing only if it fails again and again while the link works.
fn blame(bus: &mut Bus, access: Access, count: usize, error: Error) -> PortError {
    let again = bus.read(Access { repeatable: true, ..access }, &mut vec![0; count]);
    match again.is_err() && bus.check().is_ok() {
        true => PortError::NoMemory(access.address.into()),
        false => error.into(),
    }
}
