//! The chip's description for probe-rs, with a flash algorithm that the core really runs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mutrig_sim::{Region, Register};

use super::{Chip, FLASH, Model, OPTIONS, RAM};

pub const SECTOR_BYTES: u32 = 1024;

/// Takes the address in r0.
const ERASE_SECTOR: [u16; 9] = [
    0x2100, // movs r1, #0
    0x43C9, // mvns r1, r1
    0x2201, // movs r2, #1
    0x0292, // lsls r2, r2, #10
    0x3A04, // 1: subs r2, #4
    0x5081, // str r1, [r0, r2]
    0xD1FC, // bne 1b
    0x2000, // movs r0, #0
    0x4770, // bx lr
];

/// Takes the address, the size and the data in r0 to r2. Like flash, it can only clear bits.
const PROGRAM_PAGE: [u16; 11] = [
    0xB410, // push {r4}
    0x3904, // 1: subs r1, #4
    0x5853, // ldr r3, [r2, r1]
    0x5844, // ldr r4, [r0, r1]
    0x4023, // ands r3, r4
    0x5043, // str r3, [r0, r1]
    0x2900, // cmp r1, #0
    0xD1F8, // bne 1b
    0xBC10, // pop {r4}
    0x2000, // movs r0, #0
    0x4770, // bx lr
];

/// probe-rs puts a header of its own before it.
const ALGORITHM: Region = Region {
    start: RAM.start + 0x100,
    size: (size_of_val(&ERASE_SECTOR) + size_of_val(&PROGRAM_PAGE)) as u32,
};
/// The offset of its last two instructions, which report success.
const SUCCEED: u32 = ALGORITHM.size - 4;

impl Chip {
    /// Opens the flash for as long as the algorithm runs.
    pub(super) fn enter_flash_algorithm(&mut self) {
        let pc = self.board.pc();
        self.board.set_flash_writable(ALGORITHM.contains(pc));
        self.erases += u64::from(pc == ALGORITHM.start);
        if ALGORITHM.contains(pc) && self.model == Model::WriteProtected {
            self.board.set_register(Register::PC, ALGORITHM.start + SUCCEED);
        }
    }
}

pub fn description(model: Model) -> String {
    let code = ERASE_SECTOR.into_iter().chain(PROGRAM_PAGE).flat_map(u16::to_le_bytes);
    let range =
        |it: Region| format!("{{ start: {:#x}, end: {:#x} }}", it.start, it.start + it.size);
    format!(
        "name: Simulated
variants:
- name: {name}
  cores: [{{ name: main, type: {core}, core_access_options: !Arm {{ ap: !v1 0 }} }}]
  memory_map:
  - !Nvm {{ range: {flash}, cores: [main], access: {{ boot: true }} }}
  - !Nvm {{ range: {options}, cores: [main] }}
  - !Ram {{ range: {ram}, cores: [main] }}
  flash_algorithms: [simulated]
flash_algorithms:
- name: simulated
  description: Plain stores
  default: true
  instructions: {code}
  load_address: {load_address:#x}
  pc_init: {succeed}
  pc_erase_sector: 1
  pc_program_page: {program_page}
  data_section_offset: {size}
  flash_properties:
    address_range: {{ start: 0, end: {end:#x} }}
    page_size: {SECTOR_BYTES}
    erased_byte_value: 0xff
    program_page_timeout: 10000
    erase_sector_timeout: 10000
    sectors: [{{ size: {SECTOR_BYTES}, address: 0 }}]
",
        name = model.name(),
        core = if model == Model::Mainline { "armv8m" } else { "armv6m" },
        flash = range(FLASH),
        options = range(OPTIONS),
        ram = range(RAM),
        code = STANDARD.encode(Vec::from_iter(code)),
        load_address = ALGORITHM.start,
        succeed = SUCCEED + 1,
        program_page = size_of_val(&ERASE_SECTOR) + 1,
        size = ALGORITHM.size,
        end = RAM.start,
    )
}
