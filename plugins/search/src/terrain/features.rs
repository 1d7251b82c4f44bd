//! Tells the states that show something new from the many that only mix what was seen before.

use crate::collections::slot;

/// A feature is a byte of a state with its value, such as one place with two tokens.
#[derive(Default)]
pub struct Features {
    /// For each byte and value, the least gap of a state that had it.
    gaps: Vec<Vec<Option<u64>>>,
}

impl Features {
    /// Whether the state is a landmark: no earlier one with one of its features was as near.
    pub fn admit(&mut self, state: &[u8], gap: u64) -> bool {
        slot(&mut self.gaps, state.len() as u32);
        let mut novel = false;
        for (gaps, &value) in self.gaps.iter_mut().zip(state) {
            let least = slot(gaps, value.into());
            if least.is_none_or(|least| gap < least) {
                (*least, novel) = (Some(gap), true);
            }
        }
        novel
    }

    /// The number of bytes that have had more than one value.
    pub fn varied(&self) -> usize {
        self.gaps.iter().filter(|gaps| gaps.iter().flatten().count() > 1).count()
    }
}
