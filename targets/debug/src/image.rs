//! An ELF file as a loader sees it.

use std::path::{Path, PathBuf};

use mutrig_input::{Position, Result, read_file};
use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::{Object, ObjectKind, ObjectSection, elf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    CortexM,
    RiscV32,
    RiscV64,
    X86_64,
    Aarch64,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub path: PathBuf,
    /// The whole file.
    pub bytes: Vec<u8>,
    pub architecture: Architecture,
    pub entry: u64,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
pub struct Segment {
    /// Where a flasher puts `bytes`.
    pub load_address: u64,
    /// Where the program uses the segment.
    pub address: u64,
    pub bytes: Vec<u8>,
    /// Its size in use, zeroed data included.
    pub size: u64,
    pub writable: bool,
    pub executable: bool,
}

impl Image {
    pub fn read(path: &Path) -> Result<Self> {
        let at = Position::whole(path.display());
        let bytes = read_file(path)?;
        if !bytes.starts_with(&elf::ELFMAG) {
            return Err(at
                .error("this is no ELF file")
                .help("name the linker's output, not a .bin or .hex file"));
        }
        let malformed = |cause| at.error(format!("the ELF file is malformed: {cause}"));
        let file = object::File::parse(&*bytes).map_err(malformed)?;
        if !matches!(file.kind(), ObjectKind::Executable | ObjectKind::Dynamic) {
            return Err(at.error("the ELF file is not linked"));
        }
        let architecture = match file.architecture() {
            _ if !file.is_little_endian() => {
                return Err(at.error("big-endian firmware is not supported"));
            }
            object::Architecture::Arm => Architecture::CortexM,
            object::Architecture::Riscv32 => Architecture::RiscV32,
            object::Architecture::Riscv64 => Architecture::RiscV64,
            object::Architecture::X86_64 => Architecture::X86_64,
            object::Architecture::Aarch64 => Architecture::Aarch64,
            other => return Err(at.error(format!("the architecture {other:?} is not supported"))),
        };
        let segments = match &file {
            object::File::Elf32(file) => segments(file),
            object::File::Elf64(file) => segments(file),
            _ => None,
        };
        let mut segments = segments
            .ok_or_else(|| at.error("the ELF file is cut short: a segment lies outside it"))?;
        if !architecture.is_host() {
            segments.iter_mut().for_each(|segment| segment.drop_headers(&file));
        }
        let entry = file.entry();
        Ok(Self { path: path.into(), bytes, architecture, entry, segments })
    }
}

impl Segment {
    /// A linker fills the page before the first section with the file's own headers. Flashing
    /// those would overwrite a bootloader.
    fn drop_headers(&mut self, file: &object::File<'_>) {
        if !self.bytes.starts_with(&elf::ELFMAG) {
            return;
        }
        // Sections that take no memory have the address 0, and none starts where the headers do.
        let offsets = file.sections().filter_map(|it| it.address().checked_sub(self.address));
        let start = offsets.filter(|&offset| offset > 0).fold(self.size, u64::min);
        self.bytes.drain(..self.bytes.len().min(start as usize));
        self.load_address = self.load_address.wrapping_add(start);
        self.address = self.address.wrapping_add(start);
        self.size -= start;
    }
}

fn segments<Header: FileHeader>(file: &ElfFile<'_, Header>) -> Option<Vec<Segment>> {
    let endian = file.endian();
    let loaded =
        file.elf_program_headers().iter().filter(|header| header.p_type(endian) == elf::PT_LOAD);
    loaded
        .map(|header| {
            Some(Segment {
                load_address: header.p_paddr(endian).into(),
                address: header.p_vaddr(endian).into(),
                bytes: header.data(endian, file.data()).ok()?.to_vec(),
                size: header.p_memsz(endian).into(),
                writable: header.p_flags(endian).contains(elf::PF_W),
                executable: header.p_flags(endian).contains(elf::PF_X),
            })
        })
        .collect()
}
