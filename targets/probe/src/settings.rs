//! The keys of `[target]`.

use mutrig_debug::WaitTolerance;
use mutrig_debug::{Architecture, Image};
use mutrig_input::{Item, Position, Result, Snippet, Source, Table};
use probe_rs::config::{Registry, RegistryError};
use probe_rs::probe::WireProtocol;
use probe_rs::{CoreType, Target};

use crate::debug_bits::{self, DebugBits};
use crate::error::describe;

const SPEEDS_KHZ: std::ops::RangeInclusive<u32> = 1..=1_000_000;
const MAX_CHIPS_LISTED: usize = 12;

#[derive(Clone)]
pub struct Settings {
    pub at: Position,
    pub chip: Target,
    /// An index into the chip's cores.
    pub core: usize,
    pub probe: Option<Snippet>,
    pub speed_khz: Option<u32>,
    pub protocol: Option<WireProtocol>,
    pub connect_under_reset: bool,
    pub flash: bool,
    pub allow_erase_all: bool,
    pub allow_option_bytes: bool,
    pub fast: bool,
    /// By how much a span of time may be too long.
    pub wait_tolerance: WaitTolerance,
    pub debug_bits: Vec<DebugBits>,
}

impl Settings {
    pub fn parse(mut table: Table) -> Result<Self> {
        let name = table.require("chip")?.text()?;
        let registry = table.get("chip_description", described)?;
        let chip = find_chip(&registry.unwrap_or_else(Registry::from_builtin_families), &name)?;
        let protocols = [("swd", WireProtocol::Swd), ("jtag", WireProtocol::Jtag)];
        let freeze_timers = table.get("freeze_timers", Item::boolean)?.unwrap_or(true);
        let mut debug_bits = debug_bits::of_chip(&chip.name, freeze_timers);
        debug_bits.extend(table.get_all("debug_bits", DebugBits::parse)?);
        let settings = Self {
            at: table.at.clone(),
            core: table.get("core", |item| find_core(&chip, item))?.unwrap_or(0),
            probe: table.get("probe", Item::text)?,
            speed_khz: table.get("speed", speed)?,
            protocol: table.get("protocol", |item| item.choice(&protocols))?,
            connect_under_reset: table.get("connect_under_reset", Item::boolean)?.unwrap_or(false),
            flash: table.get("flash", Item::boolean)?.unwrap_or(true),
            allow_erase_all: table.get("allow_erase_all", Item::boolean)?.unwrap_or(false),
            allow_option_bytes: table.get("allow_option_bytes", Item::boolean)?.unwrap_or(false),
            fast: table.get("fast", Item::boolean)?.unwrap_or(true),
            wait_tolerance: WaitTolerance::read(&mut table)?,
            debug_bits,
            chip,
        };
        table.finish()?;
        Ok(settings)
    }

    pub fn core_type(&self) -> CoreType {
        self.chip.cores[self.core].core_type
    }

    pub fn check_architecture(&self, image: &Image) -> Result<()> {
        let core = self.core_type();
        let runs = match image.architecture {
            Architecture::CortexM => core.is_cortex_m(),
            Architecture::RiscV32 => core == CoreType::Riscv,
            Architecture::RiscV64 => core == CoreType::Riscv64,
            Architecture::X86_64 | Architecture::Aarch64 => false,
        };
        if runs {
            return Ok(());
        }
        let (built_for, chip) = (image.architecture, &self.chip.name);
        let message = format!("the firmware is for {built_for:?}, but {chip} has a {core:?} core");
        Err(self.at.error(message).help("check `elf` and `chip`"))
    }
}

/// Holds only the file's chips, so that none of them is taken for a built-in one.
fn described(item: Item) -> Result<Registry> {
    // It is the bench's file, and so lies outside a remote job's upload.
    let (at, path) = (item.at.clone(), item.path()?);
    let text = std::fs::read_to_string(&path)
        .map_err(|cause| at.error(format!("cannot read {}: {cause}", path.display())))?;
    let source = Source::new(&path.display().to_string(), text.trim_start_matches('\u{feff}'));
    let mut registry = Registry::new();
    let Err(error) = registry.add_target_family_from_yaml(source.text()) else {
        return Ok(registry);
    };
    let mut at = Position::whole(source.name());
    if let RegistryError::Yaml(error) = &error
        && let Some(place) = error.location()
    {
        at = source.position(place.index());
    }
    Err(at.error(format!("this is no probe-rs chip description: {}", describe(&error))))
}

fn find_chip(registry: &Registry, name: &Snippet) -> Result<Target> {
    registry.get_target_by_name(&name.text).map_err(|error| {
        if let RegistryError::ChipNotUnique(_, chips) = error {
            let chips: Vec<_> = chips.split(", ").take(MAX_CHIPS_LISTED).collect();
            let error = name.error(format!("several chips start with `{}`", name.text));
            return error.help(format!("give the full name, such as {}", chips.join(", ")));
        }
        let chips = registry.families().iter().flat_map(|family| family.variants());
        name.error(format!("unknown chip `{}`", name.text))
            .help("use a name from `probe-rs chip list`, or from the file in `chip_description`")
            .suggest(&name.text, chips.map(|chip| chip.name.as_str()))
    })
}

fn find_core(chip: &Target, item: Item) -> Result<usize> {
    let names = chip.cores.iter().map(|core| core.name.as_str());
    item.choice(&names.zip(0..).collect::<Vec<_>>())
}

fn speed(item: Item) -> Result<u32> {
    let error = item.expected("the probe's clock in kHz, such as 4000");
    item.integer().ok().filter(|khz| SPEEDS_KHZ.contains(khz)).ok_or(error)
}
