//! The machine: a core, its memory and its devices. It knows nothing of campaigns or ELF files.

mod cpu;
mod devices;
mod halt;
mod memory;
mod run;
mod semihosting;

use std::collections::VecDeque;
use std::ops::Range;

pub use cpu::Register;
use cpu::{Activity, Code, Cpu, PC};
pub use devices::nvic::IRQ_COUNT;
use devices::{Nvic, SysTick, SystemControl, Uart};
pub use halt::{Access, Fault, Halt};
pub use memory::{Contents, MemoryMap, Region, UartWiring};
use memory::{Memory, Pages};
pub(crate) use run::LONGEST_RUN;

/// How many of the latest bytes of output are kept until they are taken.
const OUTPUT_LIMIT: usize = 1 << 20;

/// Time is counted in cycles, and passes only while it runs or steps.
pub struct Board {
    state: State,
    /// The cycle at which the present burst of instructions ends.
    horizon: u64,
    code: Code,
    watched: Vec<Range<u64>>,
    memory: Memory,
    map: MemoryMap,
    output: VecDeque<u8>,
}

/// All that a snapshot holds besides memory.
#[derive(Clone, Default)]
struct State {
    now: u64,
    /// A write to a watched range has yet to be reported.
    wrote_watched: bool,
    cpu: Cpu,
    nvic: Nvic,
    control: SystemControl,
    systick: SysTick,
    uart: Uart,
}

/// The whole machine but its breakpoints, watchpoints and output. It suits only its own board.
#[derive(Clone)]
pub struct Snapshot {
    state: State,
    banks: Vec<Pages>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no memory at {0:#010x}")]
pub struct NoMemory(pub u32);

impl Board {
    /// All memory is zero. [`Board::write`] the firmware, and then [`Board::reset`].
    pub fn new(map: MemoryMap) -> Self {
        Self {
            state: State::default(),
            horizon: 0,
            code: Code::new(map.flash.start),
            watched: Vec::new(),
            memory: Memory::new(&map),
            map,
            output: VecDeque::new(),
        }
    }

    /// Restarts the core and the devices. Memory keeps its contents, as it does in silicon: for a
    /// cold start, restore a snapshot that was taken before the first run.
    pub fn reset(&mut self) {
        self.state = State { now: self.state.now, ..State::default() };
        self.state.control.vector_table = self.map.flash.start;
        let [stack, entry] = self.load_words(self.map.flash.start).unwrap_or_default();
        self.state.cpu.set(Register::SP, stack);
        self.state.cpu.set(Register::LR, u32::MAX);
        self.state.cpu.jump(entry);
    }

    /// Lets the core store to flash as to RAM. Otherwise that is a fault.
    pub fn set_flash_writable(&mut self, writable: bool) {
        self.memory.flash.writable = writable;
    }

    /// Makes these addresses the only breakpoints.
    pub fn arm(&mut self, addresses: impl IntoIterator<Item = u32>) {
        self.code.arm(addresses);
    }

    /// Makes these the only ranges in which a write by the core gives [`Halt::Watched`].
    pub fn watch(&mut self, ranges: &[Range<u64>]) {
        ranges.clone_into(&mut self.watched);
    }

    pub fn cycles(&self) -> u64 {
        self.state.now
    }

    pub fn pc(&self) -> u32 {
        self.state.cpu[PC]
    }

    /// Where the core last jumped to a computed address from, which explains a wild pc.
    pub fn last_jump(&self) -> u32 {
        self.state.cpu.last_jump
    }

    pub fn register(&self, register: Register) -> u32 {
        self.state.cpu.get(register)
    }

    /// A new pc ends a sleep or a lock-up.
    pub fn set_register(&mut self, register: Register, value: u32) {
        if register == Register::PC && value != self.pc() {
            self.state.cpu.activity = Activity::Running;
        }
        self.state.cpu.set(register, value);
    }

    /// Reads as a debugger does: device registers too, but without clearing any flag.
    pub fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), NoMemory> {
        accesses(address, buffer.len()).try_for_each(|(address, offset, size)| {
            let value = self.peek(address, size).ok_or(NoMemory(address))?;
            buffer[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
            Ok(())
        })
    }

    /// Writes as a debugger does: to device registers too, and straight into flash.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), NoMemory> {
        accesses(address, bytes.len()).try_for_each(|(address, offset, size)| {
            let mut word = [0; 4];
            word[..size].copy_from_slice(&bytes[offset..][..size]);
            self.poke(address, size, u32::from_le_bytes(word)).ok_or(NoMemory(address))
        })
    }

    /// Gives a pulse on an interrupt line. Lines from [`IRQ_COUNT`] up lead nowhere.
    pub fn pend_irq(&mut self, irq: u8) {
        if irq < IRQ_COUNT {
            self.state.nvic.pend(devices::nvic::FIRST_IRQ + irq);
        }
    }

    /// Queues bytes for the UART to receive.
    pub fn send(&mut self, bytes: &[u8]) {
        self.state.uart.receive(bytes, self.state.now);
    }

    /// Takes what the firmware has printed through the UART or semihosting.
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output).into()
    }

    fn print(&mut self, bytes: &[u8]) {
        self.output.extend(bytes);
        self.output.drain(..self.output.len().saturating_sub(OUTPUT_LIMIT));
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let banks = self.memory.banks().map(|bank| bank.save()).collect();
        Snapshot { state: self.state.clone(), banks }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.state.clone_from(&snapshot.state);
        for (bank, pages) in self.memory.banks().zip(&snapshot.banks) {
            if bank.restore(pages) && bank.start == self.map.flash.start {
                self.code.forget_all();
            }
        }
    }
}

/// Splits a range into the widest aligned accesses, each as address, offset and size.
fn accesses(start: u32, length: usize) -> impl Iterator<Item = (u32, usize, usize)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let address = start.wrapping_add(offset as u32);
        let fits = |&size: &usize| address.is_multiple_of(size as u32) && offset + size <= length;
        let size = [4, 2, 1].into_iter().find(fits)?;
        offset += size;
        Some((address, offset - size, size))
    })
}
