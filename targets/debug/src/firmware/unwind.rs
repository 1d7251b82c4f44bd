//! Call frame information: where a function keeps its caller's registers.

use std::ops::Range;

use gimli::{BaseAddresses, CfaRule, CieOrFde, RegisterRule, SectionId, UnwindSection};
use object::{Object, ObjectSection};

use super::Index;
use super::entry::{Reader, section};

type Description = gimli::FrameDescriptionEntry<Reader>;

pub struct CallFrames {
    debug_frame: gimli::DebugFrame<Reader>,
    eh_frame: gimli::EhFrame<Reader>,
    bases: BaseAddresses,
    /// By address, each with whether it comes from `.eh_frame`.
    functions: Vec<(Range<u64>, Description, bool)>,
}

/// How to find the caller from one address.
pub struct Rules {
    /// The register and offset that give the canonical frame address.
    pub frame_address: (u16, i64),
    pub return_register: u16,
    /// The registers that do not hold the caller's value.
    pub saved: Vec<(u16, Saved)>,
}

pub enum Saved {
    /// In memory, at an offset from the canonical frame address.
    At(i64),
    In(u16),
    Lost,
}

impl CallFrames {
    pub fn new(file: &object::File<'_>, index: &Index) -> object::Result<Self> {
        let address_size = if file.is_64() { 8 } else { 4 };
        let mut debug_frame = gimli::DebugFrame::from(section(file, SectionId::DebugFrame)?);
        let mut eh_frame = gimli::EhFrame::from(section(file, SectionId::EhFrame)?);
        debug_frame.set_address_size(address_size);
        eh_frame.set_address_size(address_size);
        let start = file.section_by_name(".eh_frame").map_or(0, |section| section.address());
        let bases = BaseAddresses::default().set_eh_frame(start);
        let mut functions: Vec<_> = descriptions(&debug_frame, &bases)
            .map(|it| (it, false))
            .chain(descriptions(&eh_frame, &bases).map(|it| (it, true)))
            .map(|(it, is_eh)| (it.initial_address()..it.end_address(), it, is_eh))
            .filter(|(code, ..)| index.kept(code))
            .collect();
        functions.sort_by_key(|(code, ..)| code.start);
        Ok(Self { debug_frame, eh_frame, bases, functions })
    }

    pub fn rules_at(&self, address: u64) -> Option<Rules> {
        let passed = self.functions.partition_point(|(code, ..)| code.start <= address);
        let (_, function, is_eh) = self.functions[..passed].last()?;
        let context = &mut gimli::UnwindContext::new();
        let row = if *is_eh {
            function.unwind_info_for_address(&self.eh_frame, &self.bases, context, address)
        } else {
            function.unwind_info_for_address(&self.debug_frame, &self.bases, context, address)
        };
        let row = row.ok()?;
        let CfaRule::RegisterAndOffset { register, offset } = *row.cfa() else { return None };
        let saved = row.registers().filter_map(|(register, rule)| match *rule {
            RegisterRule::SameValue | RegisterRule::Constant(_) => None,
            RegisterRule::Offset(offset) => Some((register.0, Saved::At(offset))),
            RegisterRule::Register(other) => Some((register.0, Saved::In(other.0))),
            _ => Some((register.0, Saved::Lost)),
        });
        Some(Rules {
            frame_address: (register.0, offset),
            return_register: function.cie().return_address_register().0,
            saved: saved.collect(),
        })
    }
}

fn descriptions<'a, Section: UnwindSection<Reader>>(
    section: &'a Section,
    bases: &'a BaseAddresses,
) -> impl Iterator<Item = Description> {
    let mut entries = section.entries(bases);
    std::iter::from_fn(move || entries.next().ok()?).filter_map(|entry| match entry {
        CieOrFde::Fde(partial) => partial.parse(Section::cie_from_offset).ok(),
        CieOrFde::Cie(_) => None,
    })
}
