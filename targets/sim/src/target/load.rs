//! Puts an ELF file on a new board, or says why it cannot run there.

use mutrig_debug::{Architecture, Image, Segment};
use mutrig_input::{Diagnostic, Position, Result};

use super::attributes::foreign_architecture;
use super::config::Config;
use crate::{Board, NoMemory, Register};

pub const REBUILD: &str = "build it with `-mcpu=cortex-m0 -mthumb` (in Rust, for \
                           `thumbv6m-none-eabi`), or use `kind = \"qemu\"`";

/// The board is before its first instruction.
pub fn board(config: &Config, image: &Image) -> Result<Board> {
    refuse_other_cores(image)?;
    let mut board = Board::new(config.map.clone());
    let first = image.segments.iter().filter(|segment| !segment.bytes.is_empty());
    let flash = config.map.flash;
    if !first.clone().any(|segment| holds(segment, flash.start)) {
        let lowest = first.map(|segment| segment.load_address).min().unwrap_or_default();
        let message = format!(
            "the firmware has no vector table at {:#010x}, where flash starts",
            flash.start
        );
        return Err(config
            .at
            .error(message)
            .help(format!("set `flash = {{ start = {lowest:#010x} }}`")));
    }
    for segment in &image.segments {
        place(&mut board, segment).map_err(|NoMemory(address)| {
            let kind = if segment.writable { "ram" } else { "rom" };
            lacks_memory(config, "the firmware uses", address, kind)
        })?;
    }
    // Some emulated boards have RAM at address 0, and firmware for them keeps variables there.
    let is_data_in_flash = |segment: &Segment| {
        segment.writable
            && segment.size > 0
            && flash.contains(segment.address as u32)
            && (!segment.executable || segment.size > segment.bytes.len() as u64)
    };
    let flash_is_ram = image.segments.iter().any(is_data_in_flash);
    board.set_flash_writable(flash_is_ram);
    board.reset();
    let stack = board.register(Register::SP).wrapping_sub(4);
    let mut rams = config.map.rams().chain(flash_is_ram.then_some(flash));
    if !rams.any(|ram| ram.contains(stack)) {
        return Err(lacks_memory(
            config,
            "the firmware's vector table starts the stack at",
            stack,
            "ram",
        ));
    }
    Ok(board)
}

fn refuse_other_cores(image: &Image) -> Result<()> {
    let built_for = match image.architecture {
        Architecture::CortexM => foreign_architecture(&image.bytes).map(str::to_owned),
        other => Some(format!("{other:?}")),
    };
    built_for.map_or(Ok(()), |built_for| {
        let message = format!(
            "the firmware is built for {built_for}, but the built-in board is a Cortex-M0 (ARMv6-M)"
        );
        Err(Position::whole(image.path.display()).error(message).help(REBUILD))
    })
}

fn holds(segment: &Segment, address: u32) -> bool {
    u64::from(address).wrapping_sub(segment.load_address) < segment.bytes.len() as u64
}

/// Writes a segment's bytes, and checks that there is memory where it will be used.
fn place(board: &mut Board, segment: &Segment) -> std::result::Result<(), NoMemory> {
    board.write(segment.load_address as u32, &segment.bytes)?;
    let Some(last) = segment.size.checked_sub(1) else { return Ok(()) };
    [0, last]
        .into_iter()
        .try_for_each(|offset| board.read((segment.address + offset) as u32, &mut [0]))
}

fn lacks_memory(config: &Config, use_of: &str, address: u32, kind: &str) -> Diagnostic {
    let (flash, ram) = (config.map.flash, config.map.ram);
    let message = format!("{use_of} {address:#010x}, but flash is {flash} and RAM is {ram}");
    config.at.error(message).help(format!(
        "give `flash` and `ram` the `start` and `size` of the linker script, or add {}",
        region_key(address, kind)
    ))
}

/// A line for `[target]` that maps the 64 KiB around an address.
pub fn region_key(address: u32, kind: &str) -> String {
    let start = address & !0xFFFF;
    format!("`regions = [{{ start = {start:#010x}, size = \"64K\", kind = \"{kind}\" }}]`")
}
