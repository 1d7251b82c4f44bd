//! The architecture that an ELF file was built for, by the Arm ABI's build attributes.

use object::LittleEndian;
use object::read::elf::{AttributeReader, ElfFile32, SectionHeader};

const CPU_RAW_NAME: u64 = 4;
const CPU_NAME: u64 = 5;
const CPU_ARCH: u64 = 6;

/// Its name, unless it is ARMv6-M or is not stated.
pub fn foreign_architecture(elf: &[u8]) -> Option<&'static str> {
    match cpu_arch(elf)? {
        11 | 12 => None,
        10 => Some("ARMv7 (Cortex-M3)"),
        13 => Some("ARMv7E-M (Cortex-M4 or M7)"),
        16 | 17 | 21 => Some("ARMv8-M (Cortex-M23 or later)"),
        _ => Some("an Arm core that is no Cortex-M"),
    }
}

fn cpu_arch(elf: &[u8]) -> Option<u64> {
    let file = ElfFile32::<LittleEndian>::parse(elf).ok()?;
    let (_, section) =
        file.elf_section_table().section_by_name(LittleEndian, b".ARM.attributes")?;
    let mut vendors = section.attributes(LittleEndian, elf).ok()?.subsections().ok()?.flatten();
    let standard = vendors.find(|subsection| subsection.vendor() == b"aeabi")?;
    find_cpu_arch(standard.subsubsections().next().ok()??.attributes())
}

fn find_cpu_arch(mut attributes: AttributeReader<'_>) -> Option<u64> {
    loop {
        match attributes.read_tag().ok()?? {
            CPU_ARCH => return attributes.read_integer().ok(),
            // From 32 up, an odd tag has a string.
            tag if matches!(tag, CPU_RAW_NAME | CPU_NAME) || tag > 32 && tag % 2 == 1 => {
                attributes.read_string().ok()?;
            }
            _ => _ = attributes.read_integer().ok()?,
        }
    }
}
