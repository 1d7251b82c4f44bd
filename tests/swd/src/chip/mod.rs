//! The built-in board as a chip: with debug registers, flash to program, and a vendor's quirks.

mod comparators;
mod core;
mod flash;

use mutrig_sim::{Board, Contents, MemoryMap, Region};

use self::core::Core;
use comparators::Comparators;
pub use flash::description;

const FLASH: Region = Region { start: 0, size: 512 << 10 };
const RAM: Region = Region { start: 0x2000_0000, size: 128 << 10 };
/// Programmable memory outside the main flash.
pub const OPTION_BYTES: u32 = 0x1FFF_F800;
const OPTIONS: Region = Region { start: OPTION_BYTES, size: flash::SECTOR_BYTES };

const MVFR0: Region = Region { start: 0xE000_EF40, size: 4 };
const AIRCR: u32 = 0xE000_ED0C;
const SYSRESETREQ: u32 = 0x05FA_0004;

/// The registers of an STM32F0 that concern a debugger.
const RCC_APB2ENR: Region = Region { start: 0x4002_1018, size: 4 };
const DBGMCU: Region = Region { start: 0x4001_5800, size: 16 };
const DBGMCU_APB1_FZ: u32 = DBGMCU.start + 8;
const DBGMCUEN: u32 = 1 << 22;
const DBG_IWDG_STOP: u32 = 1 << 12;

/// Each is a Cortex-M0 with four breakpoints and two watchpoints, which a reset clears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Plain,
    /// Its comparators are those of ARMv8-M, and it has floating-point registers that no
    /// instruction touches.
    Mainline,
    /// Unless it is frozen as an STM32F0's is, its watchdog resets it while it waits at a breakpoint.
    Watchdog,
    /// As [`Model::Watchdog`], under a name that tells nothing of how to freeze it.
    UnknownWatchdog,
    /// Its memory is closed, as an nRF52's can be, until it is erased.
    Locked,
    /// Its flash ignores all programming.
    WriteProtected,
    /// It has the errata of an early Cortex-M7. Now and then a tick comes first at a masked step or
    /// at a breakpoint, and the core halts in the handler.
    Erratic,
}

impl Model {
    /// probe-rs chooses a vendor's debug sequence by the start of the name.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Watchdog => "STM32F0-simulated",
            Self::Locked => "nRF52-simulated",
            _ => "simulated",
        }
    }
}

pub struct Chip {
    model: Model,
    board: Board,
    core: Core,
    comparators: Comparators,
    pub is_locked: bool,
    pub erases: u64,
}

impl Chip {
    pub fn new(model: Model) -> Self {
        let regions =
            [OPTIONS, MVFR0, RCC_APB2ENR, DBGMCU].map(|region| (region, Contents::Ram)).into();
        let board = Board::new(MemoryMap { flash: FLASH, ram: RAM, regions, ..Default::default() });
        let (core, comparators, is_locked) =
            (Core::new(), Comparators::default(), model == Model::Locked);
        let mut chip = Self { model, board, core, comparators, is_locked, erases: 0 };
        chip.fill(FLASH, 0xFF);
        chip.fill(OPTIONS, 0xFF);
        // RAM is not zero at power-on.
        chip.fill(RAM, 0xA5);
        if model == Model::Mainline {
            // A field that is not zero tells of a floating-point feature.
            chip.fill(MVFR0, 0x22);
        }
        chip.reset();
        chip
    }

    pub fn reset(&mut self) {
        self.board.reset();
        self.comparators = Comparators::new(self.model == Model::Mainline);
        self.fill(RCC_APB2ENR, 0);
        self.after_reset();
    }

    pub fn erase_all(&mut self) {
        self.fill(FLASH, 0xFF);
        self.is_locked = false;
        self.erases += 1;
    }

    /// An access from the memory port, with the data in its byte lanes. Gives nothing for a bus error.
    pub fn access(&mut self, address: u32, size: u32, write: Option<u32>) -> Option<u32> {
        if self.is_locked || size > 4 || !address.is_multiple_of(size) {
            return None;
        }
        if core::REGISTERS.contains(&address) || comparators::REGISTERS.contains(&address) {
            return (size == 4).then(|| self.debug_register(address, write));
        }
        let Some(value) = write else { return self.peek(address & !3) };
        if FLASH.contains(address) || OPTIONS.contains(address) {
            return None;
        }
        if (address, value) == (AIRCR, SYSRESETREQ) {
            self.reset();
        } else if !DBGMCU.contains(address) || self.peek(RCC_APB2ENR.start)? & DBGMCUEN != 0 {
            let bytes = &value.to_le_bytes()[address as usize % 4..][..size as usize];
            self.board.write(address, bytes).ok()?;
        }
        Some(0)
    }

    pub fn peek(&mut self, address: u32) -> Option<u32> {
        let mut word = [0; 4];
        self.board.read(address, &mut word).ok().map(|()| u32::from_le_bytes(word))
    }

    fn debug_register(&mut self, address: u32, write: Option<u32>) -> u32 {
        match core::REGISTERS.contains(&address) {
            true => self.core_register(address, write),
            false => self.comparators.access(address, write),
        }
    }

    /// The firmware is taken to start it, as soon as it has a breakpoint to run into.
    fn watchdog_runs(&mut self) -> bool {
        matches!(self.model, Model::Watchdog | Model::UnknownWatchdog)
            && self.comparators.breakpoints().contains(&self.board.pc())
            && self.peek(DBGMCU_APB1_FZ).is_some_and(|frozen| frozen & DBG_IWDG_STOP == 0)
    }

    fn fill(&mut self, region: Region, byte: u8) {
        let bytes = vec![byte; region.size as usize];
        self.board.write(region.start, &bytes).expect("the region is in the map");
    }
}
