//! Puts the image on the chip, if it is not there yet.

use mutrig_debug::{Image, PortError, PortResult, Segment};
use mutrig_input::{Diagnostic, Position};
use mutrig_target::Error;
use probe_rs::Target;
use probe_rs::config::{MemoryRegion, NvmRegion};
use probe_rs::flashing::{DownloadOptions, FlashError};

use crate::core::Core;
use crate::error::describe;
use crate::settings::Settings;

/// Flash wears, so it is tried far less often than connecting.
const MAX_ATTEMPTS: u32 = 4;

/// The parts of an image that outlive a reset.
pub struct Contents {
    file: Position,
    main: Vec<Segment>,
    /// Option bytes, one-time memory and the like, where a wrong value can ruin a chip.
    special: Vec<Segment>,
    /// How often in a row flashing has been started without success.
    attempts: u32,
}

impl Contents {
    pub fn new(image: &Image, settings: &Settings) -> Result<Self, Diagnostic> {
        let (chip, file) = (&settings.chip, Position::whole(image.path.display()));
        let mut contents = Self { file, main: Vec::new(), special: Vec::new(), attempts: 0 };
        let main_flash = main_flash(chip, image.entry);
        for segment in image.segments.iter().filter(|segment| !segment.bytes.is_empty()) {
            let start = segment.load_address;
            let ends = [start, start.saturating_add(segment.bytes.len() as u64 - 1)];
            let within = |region: &NvmRegion, end| region.range.contains(end);
            if ends.iter().all(|end| main_flash.iter().any(|region| within(region, end))) {
                contents.main.push(segment.clone());
            } else if ends.iter().all(|end| nvm(chip).any(|region| within(region, end))) {
                contents.special.push(segment.clone());
            } else if chip.memory_map.is_empty() && !settings.flash {
                // A generic core such as `Cortex-M4`, whose memory probe-rs does not know.
                contents.main.extend(segment.executable.then(|| segment.clone()));
            } else if !chip.memory_region_by_address(start).is_some_and(MemoryRegion::is_ram) {
                let [start, last] = ends;
                let message = format!("{} has no flash for {start:#x} to {last:#x}", chip.name);
                return Err(contents
                    .file
                    .error(message)
                    .help("check `chip` and the linker script"));
            }
        }
        if contents.main.is_empty() {
            let error = contents.file.error("the firmware puts nothing in the chip's main flash");
            return Err(error.help("each test starts with a reset, so link it to boot from flash"));
        }
        Ok(contents)
    }

    pub fn install(&mut self, core: &mut dyn Core, settings: &Settings) -> PortResult<()> {
        let mut due = differing(&self.special, core)?;
        if let (Some(segment), false) = (due.first(), settings.allow_option_bytes) {
            let address = segment.load_address;
            let message = format!("the firmware would change {address:#x}, outside main flash");
            let help = "a wrong value there can lock a chip for good; if it is meant, set \
                        `allow_option_bytes = true`";
            return Err(Error::from(self.file.error(message).help(help)).into());
        }
        // Segments can share a sector, so one that differs brings along all of its kind.
        if !due.is_empty() {
            due = self.special.iter().collect();
        }
        if !differing(&self.main, core)?.is_empty() {
            due.extend(&self.main);
        }
        if due.is_empty() {
            return Ok(());
        }
        if !settings.flash {
            let error = self.file.error("the board holds other firmware, and `flash` is off");
            return Err(
                Error::from(error.help("flash this file, or remove `flash = false`")).into()
            );
        }
        self.attempts += 1;
        let session = core.session();
        let mut loader = session.target().flash_loader();
        let mut options = DownloadOptions::new();
        options.verify = true;
        due.iter()
            .try_for_each(|segment| loader.add_data(segment.load_address, &segment.bytes))
            .and_then(|()| loader.commit(session, options))
            .map_err(|error| self.explain(&error))?;
        self.attempts = 0;
        Ok(())
    }

    fn explain(&self, error: &FlashError) -> Error {
        let message = format!("flashing failed: {}", describe(error));
        match error {
            FlashError::Verify => Error::Fatal(format!("{message}; is the flash write-protected?")),
            FlashError::NoSuitableNvm { .. }
            | FlashError::DataOverlaps { .. }
            | FlashError::NoFlashLoaderAlgorithmAttached { .. }
            | FlashError::MultipleDefaultFlashLoaderAlgorithms { .. }
            | FlashError::MultipleFlashLoaderAlgorithmsNoDefault { .. } => {
                self.file.error(message).into()
            }
            _ if self.attempts < MAX_ATTEMPTS => Error::Transient(message),
            _ => Error::Fatal(message),
        }
    }
}

fn differing<'a>(segments: &'a [Segment], core: &mut dyn Core) -> PortResult<Vec<&'a Segment>> {
    let mut differing = Vec::new();
    for segment in segments {
        let mut found = vec![0; segment.bytes.len()];
        match core.read(&mut [(segment.load_address, &mut found)]) {
            Ok(()) if found == segment.bytes => {}
            // Some chips refuse to read erased flash.
            Ok(()) | Err(PortError::NoMemory(_)) => differing.push(segment),
            Err(error) => return Err(error),
        }
    }
    Ok(differing)
}

fn nvm(chip: &Target) -> impl Iterator<Item = &NvmRegion> {
    chip.memory_map.iter().filter_map(MemoryRegion::as_nvm_region)
}

/// The memory that the chip boots from or the firmware starts in, and the banks that follow it.
/// Chip descriptions do not mark option bytes, so all else counts as special.
fn main_flash(chip: &Target, entry: u64) -> Vec<&NvmRegion> {
    let mut regions: Vec<_> = nvm(chip).collect();
    regions.sort_by_key(|region| region.range.start);
    let mut end = None;
    regions.retain(|region| {
        let follows = end == Some(region.range.start) && region.is_executable();
        let is_main = follows || region.is_boot_memory() || region.range.contains(&entry);
        if is_main {
            end = Some(region.range.end);
        }
        is_main
    });
    regions
}

#[cfg(test)]
mod tests {
    use probe_rs::config::Registry;

    use super::*;

    #[test]
    fn option_bytes_of_real_chips_are_not_main_flash() {
        let registry = Registry::from_builtin_families();
        for (chip, code, special) in [
            ("STM32F429ZI", [0x0800_0000, 0x081F_0000], [0x1FFF_7800, 0x1FFF_C000]),
            ("STM32G0C1VE", [0x0800_0000, 0x0807_0000], [0x1FFF_7000, 0x1FFF_7800]),
            ("STM32L083VZ", [0x0800_0000, 0x0802_0000], [0x1FF8_0000, 0x0808_0000]),
            ("nRF52840_xxAA", [0, 0xF_0000], [0x1000_1000, 0x1000_1208]),
        ] {
            let chip = registry.get_target_by_name(chip).unwrap();
            let main = main_flash(&chip, code[0]);
            let is_main = |address| main.iter().any(|region| region.range.contains(address));
            assert!(code.iter().all(is_main), "{}", chip.name);
            assert!(!special.iter().any(is_main), "{}", chip.name);
        }
    }
}
