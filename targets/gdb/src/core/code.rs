//! The little that must be known about instructions.

use std::cell::OnceCell;
use std::ops::Range;

use mutrig_debug::{Architecture, Image, Segment};

pub struct Code {
    pub architecture: Architecture,
    segments: Vec<Segment>,
    variables: Vec<Range<u64>>,
    sleeps: OnceCell<Vec<u64>>,
}

impl Code {
    pub fn of(image: &Image) -> Self {
        let segments = image.segments.iter().filter(|segment| segment.executable);
        let segments = segments.cloned().collect();
        let data = image.segments.iter().filter(|segment| segment.writable);
        let variables = data.map(|it| it.address..it.address + it.size).collect();
        Self { architecture: image.architecture, segments, variables, sleeps: OnceCell::new() }
    }

    /// The image's code from that address on.
    pub fn at(&self, address: u64) -> &[u8] {
        let mut tails = self.segments.iter().filter_map(|segment| {
            segment.bytes.get(usize::try_from(address.checked_sub(segment.address)?).ok()?..)
        });
        tails.find(|tail| !tail.is_empty()).unwrap_or_default()
    }

    pub fn is_variable(&self, address: u64) -> bool {
        self.variables.iter().any(|range| range.contains(&address))
    }

    /// What the protocol calls the kind of a breakpoint at that address.
    pub fn breakpoint_kind(&self, address: u64) -> u8 {
        match (self.architecture, self.at(address)) {
            (Architecture::X86_64, _) => 1,
            (Architecture::Aarch64, _) => 4,
            (Architecture::CortexM, [_, 0xe8..=0xff, ..]) => 3,
            (Architecture::RiscV32 | Architecture::RiscV64, [low, ..]) if low & 3 == 3 => 4,
            _ => 2,
        }
    }

    /// Where the code waits for an interrupt, and where data happens to look like that.
    pub fn sleeps(&self) -> &[u64] {
        self.sleeps.get_or_init(|| {
            let halves = self.segments.iter().flat_map(|segment| {
                (segment.address..segment.address + segment.bytes.len() as u64).step_by(2)
            });
            halves.filter(|&address| self.after_sleep(address).is_some()).collect()
        })
    }

    /// The address of the next instruction, if this one waits for an interrupt.
    pub fn after_sleep(&self, address: u64) -> Option<u64> {
        Some(address + self.architecture.sleep_length(self.at(address))?)
    }
}
