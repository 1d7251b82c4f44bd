//! Picks the target that suits an ELF file.

use mutrig_debug::{Architecture, Image};

use super::draft::{Draft, quoted, table};
use super::likeness::Choice;

const USUAL_RAM: u64 = 0x2000_0000;
/// Where the machines that `qemu` picks by itself have their code.
const EMULATED_FLASH: [u64; 3] = [0, 0x0800_0000, 0x1000_0000];
const VIRT_RAM: u64 = 0x8000_0000;

/// The image comes with its path from the campaign.
pub fn write(draft: &mut Draft, firmware: Option<(&Image, String)>) {
    draft.section("[target]");
    let Some((image, path)) = firmware else {
        choose_kind(draft, &["sim", "qemu", "process", "probe", "gdb", "serial"]);
        return draft.ask("elf", "which file is the firmware?", &quoted("build/firmware.elf"));
    };
    let loaded = image.segments.iter().filter(|it| !it.bytes.is_empty());
    let flash = loaded.map(|it| it.load_address).min().unwrap_or(0);
    match image.architecture {
        Architecture::X86_64 | Architecture::Aarch64 => {
            draft.comment("A program for this computer, which runs under gdbserver.");
            draft.set("kind", quoted("process"));
        }
        Architecture::CortexM if mutrig_sim::foreign_architecture(&image.bytes).is_none() => {
            draft.comment("The built-in Cortex-M0. For a real board, use \"probe\" with a `chip`.");
            draft.set("kind", quoted("sim"));
            memory(draft, image, flash);
        }
        Architecture::CortexM if EMULATED_FLASH.contains(&flash) => qemu(draft),
        Architecture::RiscV32 | Architecture::RiscV64 if flash >= VIRT_RAM => qemu(draft),
        _ => {
            draft.comment(&format!("Its code is at {flash:#x}, so \"qemu\" needs a `machine`, as \"probe\" needs a `chip`."));
            choose_kind(draft, &["probe", "gdb", "qemu"]);
        }
    }
    draft.set("elf", quoted(&path));
}

fn choose_kind(draft: &mut Draft, kinds: &[&str]) {
    draft.choose(
        "kind",
        Choice::Open(kinds.iter().map(|it| quoted(it)).collect()),
        "what does the firmware run on?",
    );
}

fn qemu(draft: &mut Draft) {
    draft.comment("QEMU, with a `machine` that suits the ELF file. For a real board, use \"probe\" with a `chip`.");
    draft.set("kind", quoted("qemu"));
}

fn memory(draft: &mut Draft, image: &Image, flash: u64) {
    let start = |address: u64| table([("start", format!("{address:#010x}"))]);
    if flash != 0 {
        draft.set("flash", start(flash));
    }
    let writable = image.segments.iter().filter(|it| it.writable && it.size > 0);
    let ram = writable.map(|it| it.address & !0xffff).filter(|&it| it != flash).min();
    if let Some(ram) = ram.filter(|&ram| ram != USUAL_RAM) {
        draft.set("ram", start(ram));
    }
}
