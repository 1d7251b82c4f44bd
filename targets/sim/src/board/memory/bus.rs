//! Routes the accesses of the core and of a debugger. Sizes are 1, 2 or 4 bytes.

use super::{Contents, Region};
use crate::board::{Access, Board, Fault};

impl Board {
    #[inline(always)]
    pub(in crate::board) fn load(&mut self, address: u32, size: usize) -> Result<u32, Fault> {
        if !address.is_multiple_of(size as u32) {
            return Err(Fault::Unaligned(Access::Read, address));
        }
        let memory = &self.memory;
        let near = memory.ram.read(address, size).or_else(|| memory.flash.read(address, size));
        near.or_else(|| self.load_far(address, size, Reader::Core))
            .ok_or(Fault::Unmapped(Access::Read, address))
    }

    #[inline(always)]
    pub(in crate::board) fn store(
        &mut self,
        address: u32,
        size: usize,
        value: u32,
    ) -> Result<(), Fault> {
        if !address.is_multiple_of(size as u32) {
            return Err(Fault::Unaligned(Access::Write, address));
        }
        if !self.watched.is_empty() {
            self.note_if_watched(address.into(), size as u64);
        }
        if self.memory.ram.write(address, size, value).is_some() {
            return Ok(());
        }
        if self.is_read_only(address) {
            return Err(Fault::ReadOnly(address));
        }
        self.poke(address, size, value).ok_or(Fault::Unmapped(Access::Write, address))
    }

    pub(in crate::board) fn load_words<const COUNT: usize>(
        &mut self,
        address: u32,
    ) -> Result<[u32; COUNT], Fault> {
        let mut words = [0; COUNT];
        for (index, word) in (0..).zip(&mut words) {
            *word = self.load(address.wrapping_add(4 * index), 4)?;
        }
        Ok(words)
    }

    #[cold]
    fn note_if_watched(&mut self, address: u64, size: u64) {
        if self.watched.iter().any(|range| range.start < address + size && address < range.end) {
            self.state.wrote_watched = true;
            self.end_burst();
        }
    }

    #[cold]
    fn is_read_only(&mut self, address: u32) -> bool {
        self.memory.bank_at(address).is_some_and(|bank| !bank.writable)
    }

    /// A debugger's read, which changes nothing.
    pub(in crate::board) fn peek(&mut self, address: u32, size: usize) -> Option<u32> {
        self.load_far(address, size, Reader::Debugger)
    }

    #[cold]
    fn load_far(&mut self, address: u32, size: usize, reader: Reader) -> Option<u32> {
        if let Some(bank) = self.memory.bank_at(address) {
            return bank.read(address, size);
        }
        self.poll_devices();
        let (word_address, consume) = (address & !3, reader == Reader::Core);
        let word = if Region::SYSTEM.contains(address) {
            self.read_system(word_address, consume)
        } else if self.map.uart.region().contains(address) {
            self.state.uart.read(word_address - self.map.uart.start, consume, self.state.now)
        } else {
            self.constant_at(address)?
        };
        Some((word & lanes(address, size)) >> shift(address))
    }

    /// A write that also goes through to read-only memory, as a debugger's does.
    pub(in crate::board) fn poke(&mut self, address: u32, size: usize, value: u32) -> Option<()> {
        if let Some(bank) = self.memory.bank_at(address) {
            self.code.forget(address);
            return bank.write(address, size, value);
        }
        self.poll_devices();
        let (word_address, lanes) = (address & !3, lanes(address, size));
        let word = value << shift(address) & lanes;
        if Region::SYSTEM.contains(address) {
            self.write_system(word_address, word, lanes);
        } else if self.map.uart.region().contains(address) {
            let offset = word_address - self.map.uart.start;
            let sent = self.state.uart.write(offset, word, self.state.now);
            self.print(sent.as_slice());
        } else {
            self.constant_at(address)?;
        }
        Some(())
    }

    fn constant_at(&self, address: u32) -> Option<u32> {
        self.map.regions.iter().find_map(|&(region, contents)| match contents {
            Contents::Constant(value) if region.contains(address) => Some(value),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reader {
    Core,
    Debugger,
}

fn shift(address: u32) -> u32 {
    address % 4 * 8
}

/// The bits of a word that an access covers.
fn lanes(address: u32, size: usize) -> u32 {
    u32::MAX >> (32 - 8 * size) << shift(address)
}
