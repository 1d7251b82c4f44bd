//! Builds firmware, and runs it on the built-in board or on QEMU.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use mutrig_debug::{Adapter, DebugPort, Image, Stop};
use mutrig_gdb::qemu::Qemu;
use mutrig_input::{Source, Table};
use mutrig_sim::SimAdapter;
use object::{Object, ObjectSymbol};
use tempfile::TempDir;

pub const RAM: u32 = 0x2000_0000;
/// QEMU's time follows the host's, which may be loaded.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub type Port = Box<dyn DebugPort>;

pub struct Firmware {
    pub image: Image,
    _directory: TempDir,
}

impl Firmware {
    /// Builds a file of the `firmware` folder.
    pub fn named(name: &str, flags: &[&str]) -> Self {
        Self::from_c(&format!("#include \"{name}\"\n"), flags)
    }

    /// Builds C text, which sees all of `chip.h`.
    pub fn from_c(text: &str, flags: &[&str]) -> Self {
        Self::build(
            "main.c",
            &format!("#include \"chip.h\"\n{text}"),
            &[&["start.c"], flags].concat(),
        )
    }

    pub fn build(file: &str, text: &str, flags: &[&str]) -> Self {
        let directory = TempDir::new().unwrap();
        let (source, elf) = (directory.path().join(file), directory.path().join("firmware.elf"));
        std::fs::write(&source, text).unwrap();
        let output = Command::new("arm-none-eabi-gcc")
            .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sim/firmware"))
            .args(["-mcpu=cortex-m0", "-mthumb", "-O1", "-ffreestanding", "-nostdlib"])
            .args(["-Wall", "-Werror", "-Wno-return-type", "-I.", "-Tlink.ld"])
            .args(flags)
            .args([&source, Path::new("-lgcc"), Path::new("-o"), &elf])
            .output()
            .expect("arm-none-eabi-gcc is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Self { image: Image::read(&elf).unwrap(), _directory: directory }
    }

    pub fn address(&self, name: &str) -> u64 {
        let file = object::File::parse(&*self.image.bytes).unwrap();
        file.symbol_by_name(name).unwrap_or_else(|| panic!("no symbol {name}")).address() & !1
    }

    pub fn on_sim(&self) -> Port {
        self.on_sim_with("").unwrap()
    }

    /// With these keys in `[target]`.
    pub fn on_sim_with(&self, keys: &str) -> mutrig_target::Result<Port> {
        let mut table = table(keys);
        let adapter = SimAdapter::read(&mut table)?;
        table.finish()?;
        self.on(&adapter)
    }

    pub fn on_qemu(&self, machine: &str) -> Port {
        self.on(&Qemu::machine(machine)).unwrap()
    }

    fn on(&self, adapter: &dyn Adapter) -> mutrig_target::Result<Port> {
        let mut port = adapter.connect(&self.image)?;
        port.reset().unwrap();
        Ok(port)
    }

    /// What the firmware prints up to the end of `main`. It may handle HardFaults on the way.
    pub fn output(&self, mut port: Port) -> String {
        port.arm(&[self.address("finished")]).unwrap();
        for _ in 0..100 {
            match port.resume(PATIENCE).unwrap() {
                Stop::Breakpoint(_) => return port.console(),
                Stop::Crashed { cause, .. } if cause.starts_with("HardFault") => {}
                stop => panic!("{stop:x?} after:\n{}", port.console()),
            }
        }
        panic!("the faults do not end:\n{}", port.console())
    }
}

pub fn table(text: &str) -> Table {
    Table::parse(&Source::new("campaign.toml", text)).unwrap()
}

pub fn words(port: &mut Port, address: u64, count: usize) -> Vec<u32> {
    let mut bytes = vec![0; 4 * count];
    port.read(&mut [(address, &mut bytes)]).unwrap();
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

#[track_caller]
pub fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}
