//! The keys of `[target]` that describe the board.

use mutrig_input::{Data, Item, Position, Result, Table};

use crate::{Contents, IRQ_COUNT, MemoryMap, Region, UartWiring};

const DEFAULT_CLOCK: u64 = 16_000_000;
const MAX_CLOCK: u64 = 1_000_000_000;
const MAX_MEMORY: u32 = 256 << 20;
const MAX_REGIONS: usize = 64;

const BYTES: Units = Units {
    example: "a number of bytes, or a size such as \"64K\" or \"2M\"",
    factors: &[
        ("K", 1 << 10),
        ("KB", 1 << 10),
        ("KiB", 1 << 10),
        ("M", 1 << 20),
        ("MB", 1 << 20),
        ("MiB", 1 << 20),
    ],
};
const HERTZ: Units = Units {
    example: "a number of hertz, or a frequency such as \"48MHz\"",
    factors: &[("Hz", 1), ("kHz", 1_000), ("MHz", 1_000_000)],
};

#[derive(Clone)]
pub struct Config {
    /// Where a missing key belongs.
    pub at: Position,
    pub map: MemoryMap,
    /// In hertz.
    pub clock: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self { at: Position::whole("[target]"), map: MemoryMap::default(), clock: DEFAULT_CLOCK }
    }
}

impl Config {
    pub fn read(table: &mut Table) -> Result<Self> {
        let default = MemoryMap::default();
        let map = MemoryMap {
            flash: table.get("flash", |item| memory(item, default.flash))?.unwrap_or(default.flash),
            ram: table.get("ram", |item| memory(item, default.ram))?.unwrap_or(default.ram),
            regions: table.get_all("regions", further_region)?,
            uart: table.get("uart", |item| uart(item, default.uart))?.unwrap_or(default.uart),
        };
        if map.regions.len() > MAX_REGIONS {
            return Err(table.at.error(format!("there are more than {MAX_REGIONS} regions")));
        }
        refuse_overlaps(&map, &table.at)?;
        let clock = table.get("clock", clock)?.unwrap_or(DEFAULT_CLOCK);
        Ok(Self { at: table.at.clone(), map, clock })
    }
}

fn memory(item: Item, default: Region) -> Result<Region> {
    let mut table = item.table()?;
    let start = table.get("start", address)?.unwrap_or(default.start);
    let size = table.get("size", size)?.unwrap_or(default.size);
    finish_region(table, start, size, MAX_MEMORY)
}

fn further_region(item: Item) -> Result<(Region, Contents)> {
    let kinds = [("ram", Contents::Ram), ("rom", Contents::Rom), ("stub", Contents::Constant(0))];
    let mut table = item.table()?;
    let (start, size) = (address(table.require("start")?)?, size(table.require("size")?)?);
    let (contents, limit) = match table.require("kind")?.choice(&kinds)? {
        Contents::Constant(zero) => {
            (Contents::Constant(table.get("value", Item::integer)?.unwrap_or(zero)), u32::MAX)
        }
        memory => (memory, MAX_MEMORY),
    };
    Ok((finish_region(table, start, size, limit)?, contents))
}

fn finish_region(table: Table, start: u32, size: u32, limit: u32) -> Result<Region> {
    if size > limit {
        return Err(table.at.error(format!("a memory can hold at most {} MiB", limit >> 20)));
    }
    if start.checked_add(size - 1).is_none() {
        return Err(table.at.error("the region ends past address 0xffffffff"));
    }
    table.finish()?;
    Ok(Region { start, size })
}

fn uart(item: Item, default: UartWiring) -> Result<UartWiring> {
    let mut table = item.table()?;
    let uart = UartWiring {
        start: table.get("start", address)?.unwrap_or(default.start),
        receive_irq: table.get("receive_irq", irq)?.unwrap_or(default.receive_irq),
        transmit_irq: table.get("transmit_irq", irq)?.unwrap_or(default.transmit_irq),
    };
    table.finish()?;
    Ok(uart)
}

/// Stubs may overlap anything: they fill what is left.
fn refuse_overlaps(map: &MemoryMap, at: &Position) -> Result<()> {
    let further =
        map.regions.iter().filter(|(_, contents)| !matches!(contents, Contents::Constant(_)));
    let parts: Vec<_> = [
        ("flash", map.flash),
        ("RAM", map.ram),
        ("the UART", map.uart.region()),
        ("the system control space", Region::SYSTEM),
    ]
    .into_iter()
    .chain(further.map(|&(region, _)| ("a region", region)))
    .collect();
    for (index, (name, part)) in parts.iter().enumerate() {
        let overlaps =
            |(_, other): &&(_, Region)| part.contains(other.start) || other.contains(part.start);
        if let Some((other_name, other)) = parts[..index].iter().find(overlaps) {
            let error = at.error(format!("{name} ({part}) overlaps {other_name} ({other})"));
            return Err(error.help("change the `start` or the `size` of one of them"));
        }
    }
    Ok(())
}

fn address(item: Item) -> Result<u32> {
    let error = item.expected("a multiple of 4");
    Some(item.integer::<u32>()?).filter(|address| address.is_multiple_of(4)).ok_or(error)
}

fn size(item: Item) -> Result<u32> {
    let size = u32::try_from(BYTES.read(&item)?).ok();
    size.filter(|&size| size > 0 && size.is_multiple_of(4))
        .ok_or_else(|| item.expected("a positive multiple of 4, below 4 GiB"))
}

fn irq(item: Item) -> Result<u8> {
    let error = item.expected(&format!("below {IRQ_COUNT}"));
    Some(item.integer()?).filter(|&irq| irq < IRQ_COUNT).ok_or(error)
}

fn clock(item: Item) -> Result<u64> {
    Some(HERTZ.read(&item)?)
        .filter(|clock| (1..=MAX_CLOCK).contains(clock))
        .ok_or_else(|| item.expected("between 1 Hz and 1000 MHz"))
}

struct Units {
    example: &'static str,
    factors: &'static [(&'static str, u64)],
}

impl Units {
    fn read(&self, item: &Item) -> Result<u64> {
        let quantity = match &item.data {
            Data::Integer(number) => u64::try_from(*number).ok(),
            Data::Text(text) => self.parse(text.text.trim()),
            _ => None,
        };
        quantity.ok_or_else(|| item.expected(self.example))
    }

    fn parse(&self, text: &str) -> Option<u64> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
        let (_, factor) = self.factors.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
        Some((number.trim().parse::<f64>().ok()? * *factor as f64).round() as u64)
    }
}
