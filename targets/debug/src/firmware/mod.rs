//! What an ELF file and its DWARF information say about the firmware.

mod entry;
mod index;
mod layout;
mod lines;
mod macros;
mod storage;
mod types;
mod unwind;
mod variables;

use std::cell::OnceCell;
use std::path::Path;

use mutrig_input::{Position, Result};
use mutrig_target::Frame;
use mutrig_target::bindings::Definition;

pub use entry::{Die, Info};
pub use index::{Index, Instance, Kind, Named};
pub use layout::{Layout, Symbol};
pub use lines::{FileId, Line, Lines, Row};
pub use macros::{Macro, Macros};
pub use types::{Enumeration, Member, Signature, Type};
pub use unwind::{CallFrames, Saved};
pub use variables::{Meaning, Name, Scope};

use crate::{Architecture, Image};

const RISCV_FLOAT_ABI: u32 = 6;

/// All addresses are the file's own, without a load bias.
pub struct Firmware {
    pub image: Image,
    pub layout: Layout,
    pub info: Info,
    pub index: Index,
    pub lines: Lines,
    pub call_frames: CallFrames,
    /// Whether floating-point arguments are passed in registers of their own.
    pub has_hard_float: bool,
    /// The names that the campaign adds.
    pub lets: Vec<Definition>,
    macros: OnceCell<Macros>,
}

impl Firmware {
    /// Source files with relative paths are sought from the campaign and from the ELF file.
    pub fn read(path: &Path, campaign: &Path) -> Result<Self> {
        let at = Position::whole(path.display());
        let malformed = |cause: &dyn std::error::Error| {
            at.error(format!("the debug information is malformed: {cause}"))
        };
        let image = Image::read(path)?;
        let file = object::File::parse(&*image.bytes).map_err(|cause| malformed(&cause))?;
        let layout = Layout::new(&file, image.architecture);
        let dwarf = gimli::Dwarf::load(|id| entry::section(&file, id));
        let dwarf = dwarf.map_err(|cause| malformed(&cause))?;
        let info = Info::new(dwarf).map_err(|cause| malformed(&cause))?;
        let index = Index::new(&info, &layout).map_err(|cause| malformed(&cause))?;
        if index.instances.is_empty() {
            return Err(at.error("the ELF file has no debug information").help(
                "compile with -g (`debug = true` in Cargo), and neither strip nor split the result",
            ));
        }
        let mut lines = Lines::new(&info, &index).map_err(|cause| malformed(&cause))?;
        lines.find_sources(campaign.parent().into_iter().chain(path.ancestors().skip(1)));
        let call_frames = CallFrames::new(&file, &index).map_err(|cause| malformed(&cause))?;
        let (has_hard_float, lets, macros) =
            (has_hard_float(&file, image.architecture), Vec::new(), OnceCell::new());
        Ok(Self { image, layout, info, index, lines, call_frames, has_hard_float, lets, macros })
    }

    pub fn macros(&self) -> &Macros {
        self.macros.get_or_init(|| Macros::new(&self.info))
    }

    pub fn architecture(&self) -> Architecture {
        self.image.architecture
    }

    /// The file's bytes from an address to the end of its segment.
    pub fn bytes_at(&self, address: u64) -> &[u8] {
        let found = self.image.segments.iter().find_map(|segment| {
            let offset = usize::try_from(address.checked_sub(segment.address)?).ok()?;
            segment.bytes.get(offset..).filter(|rest| !rest.is_empty())
        });
        found.unwrap_or_default()
    }

    pub fn rows_of(&self, function: &Instance) -> impl Iterator<Item = &Row> {
        function.ranges.iter().flat_map(|range| self.lines.within(range))
    }

    pub fn has_markers(&self, function: &Instance) -> bool {
        self.info.unit_of(function.die).is_some_and(|unit| self.lines.has_markers(unit))
    }

    /// The line from which an inlined instance was called.
    pub fn call_line(&self, instance: &Instance) -> Option<Line> {
        let (file, number) = instance.call?;
        Some(Line { file: self.lines.file(self.info.unit_of(instance.die)?, file)?, number })
    }

    /// The line and column at which a function or variable is defined.
    pub fn declared_at(&self, die: Die) -> Option<(Line, u32)> {
        let entry = self.info.entry(die)?;
        let holder = entry.holder_of(gimli::DW_AT_decl_file)?;
        let file = self.lines.file(holder.unit, holder.number(gimli::DW_AT_decl_file)?)?;
        let number = entry.inherited_number(gimli::DW_AT_decl_line)? as u32;
        let column = entry.inherited_number(gimli::DW_AT_decl_column).unwrap_or(0) as u32;
        Some((Line { file, number }, column))
    }

    /// The frames of one address: inlined functions first, and last the one that holds them.
    pub fn frames_at(&self, address: u64) -> Vec<Frame> {
        let frame = |function, line: Option<Line>| Frame {
            address,
            function,
            line: line.map(|line| (self.lines.path(line.file).into(), line.number)),
        };
        let mut line = self.lines.at(address).map(|row| row.line).filter(|line| line.number != 0);
        let mut frames = Vec::new();
        for instance in self.index.instances_at(address).into_iter().rev() {
            frames.push(frame(self.info.entry(instance.die).and_then(|entry| entry.name()), line));
            line = self.call_line(instance);
        }
        if frames.is_empty() {
            // Assembly often gives its functions no size.
            let sizeless = self.layout.function_before(address).filter(|it| it.range.is_empty());
            let symbol = self.layout.function_at(address).or(line.and(sizeless));
            frames.push(frame(symbol.map(|it| it.name.clone()), line));
        }
        frames
    }
}

fn has_hard_float(file: &object::File<'_>, architecture: Architecture) -> bool {
    let object::FileFlags::Elf { e_flags, .. } = object::Object::flags(file) else { return false };
    match architecture {
        Architecture::CortexM => e_flags.0 & object::elf::EF_ARM_ABI_FLOAT_HARD != 0,
        Architecture::RiscV32 | Architecture::RiscV64 => e_flags.0 & RISCV_FLOAT_ABI != 0,
        Architecture::X86_64 | Architecture::Aarch64 => true,
    }
}
