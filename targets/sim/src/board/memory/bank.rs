//! One stretch of memory, which is saved and restored by the page.

use std::ops::Range;
use std::sync::Arc;

use super::Region;

const PAGE: usize = 512;

pub struct Bank {
    pub start: u32,
    pub writable: bool,
    bytes: Vec<u8>,
    is_dirty: Vec<bool>,
    /// The pages that may differ from `saved`.
    dirty: Vec<usize>,
    /// Every page that was ever saved, in the order that all [`Pages`] of this bank follow.
    order: Vec<usize>,
    /// For each page, one more than its place in `order`, or zero.
    rank: Vec<u32>,
    saved: Pages,
}

/// The contents of a bank. Pages past the end of the list are zero.
#[derive(Clone, Default)]
pub struct Pages(Arc<Vec<Option<Arc<[u8]>>>>);

impl Pages {
    fn get(&self, place: usize) -> Option<&Arc<[u8]>> {
        self.0.get(place)?.as_ref()
    }
}

impl Bank {
    pub fn new(region: Region, writable: bool) -> Self {
        let size = region.size as usize;
        Self {
            start: region.start,
            writable,
            bytes: vec![0; size],
            is_dirty: vec![false; size.div_ceil(PAGE)],
            dirty: Vec::new(),
            order: Vec::new(),
            rank: vec![0; size.div_ceil(PAGE)],
            saved: Pages::default(),
        }
    }

    #[inline(always)]
    fn span(&self, address: u32, length: usize) -> Range<usize> {
        let offset = address.wrapping_sub(self.start) as usize;
        offset..offset + length
    }

    pub fn contains(&self, address: u32) -> bool {
        self.span(address, 1).end <= self.bytes.len()
    }

    /// Reads an aligned value of `size` bytes, if it is in this bank.
    #[inline(always)]
    pub fn read(&self, address: u32, size: usize) -> Option<u32> {
        let mut word = [0; 4];
        word[..size].copy_from_slice(self.bytes.get(self.span(address, size))?);
        Some(u32::from_le_bytes(word))
    }

    /// Writes an aligned value of `size` bytes, if it is in this bank.
    #[inline(always)]
    pub fn write(&mut self, address: u32, size: usize, value: u32) -> Option<()> {
        let span = self.span(address, size);
        self.bytes.get_mut(span.clone())?.copy_from_slice(&value.to_le_bytes()[..size]);
        self.touch(span.start / PAGE);
        Some(())
    }

    #[inline(always)]
    fn touch(&mut self, page: usize) {
        if !self.is_dirty[page] {
            std::hint::cold_path();
            self.is_dirty[page] = true;
            self.dirty.push(page);
        }
    }

    /// Takes a page off the dirty list, and gives it with the range of its bytes.
    fn clean_one(&mut self) -> Option<(usize, Range<usize>)> {
        let page = self.dirty.pop()?;
        self.is_dirty[page] = false;
        Some((page, page * PAGE..self.bytes.len().min((page + 1) * PAGE)))
    }

    pub fn save(&mut self) -> Pages {
        while let Some((page, span)) = self.clean_one() {
            if self.rank[page] == 0 {
                self.order.push(page);
                self.rank[page] = self.order.len() as u32;
            }
            let saved = Arc::make_mut(&mut self.saved.0);
            saved.resize(self.order.len(), None);
            saved[self.rank[page] as usize - 1] = Some(self.bytes[span].into());
        }
        self.saved.clone()
    }

    /// Tells whether any page had to be copied.
    pub fn restore(&mut self, pages: &Pages) -> bool {
        if !Arc::ptr_eq(&self.saved.0, &pages.0) {
            for place in 0..self.order.len() {
                if self.saved.get(place).map(Arc::as_ptr) != pages.get(place).map(Arc::as_ptr) {
                    self.touch(self.order[place]);
                }
            }
            self.saved = pages.clone();
        }
        let changed = !self.dirty.is_empty();
        while let Some((page, span)) = self.clean_one() {
            match (self.rank[page] as usize).checked_sub(1).and_then(|place| pages.get(place)) {
                Some(bytes) => self.bytes[span].copy_from_slice(bytes),
                None => self.bytes[span].fill(0),
            }
        }
        changed
    }
}
