//! A core behind a stub: its memory, registers and breakpoints, and running it.

mod breakpoints;
mod code;
mod emulated;
mod registers;
mod run;

use std::collections::VecDeque;

use mutrig_debug::{Architecture, Image, PortError, PortResult, Register};

use crate::remote::{Description, Signal, Stub};
use crate::time::Clock;
use breakpoints::Breakpoints;
pub use code::Code;
use registers::Registers;

pub struct Core {
    pub stub: Stub,
    pub description: Description,
    pub code: Code,
    pub breakpoints: Breakpoints,
    pub clock: Clock,
    pub progress: Progress,
    registers: Registers,
    thread: Option<String>,
    /// Signals for the program that it has yet to get, each with its thread.
    signals: VecDeque<(Option<String>, Signal)>,
}

/// What is needed, besides the machine's own state, to report each arrival exactly once.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The breakpoint that was reported, but whose instruction has yet to run.
    reported: Option<u64>,
    /// A reported instruction that sleeps, and the one after it, which holds its breakpoint until
    /// the core gets there. A single step would never wake, since it masks interrupts.
    sleep: Option<(u64, u64)>,
}

impl Core {
    pub fn new(mut stub: Stub, image: &Image, clock: Clock) -> PortResult<Self> {
        let description = Description::read(&mut stub)?;
        Ok(Self {
            registers: Registers::new(image.architecture, &description),
            stub,
            description,
            code: Code::of(image),
            breakpoints: Breakpoints::default(),
            clock,
            progress: Progress::default(),
            thread: None,
            signals: VecDeque::new(),
        })
    }

    /// Forgets what was known of the halted core, after its state was replaced.
    pub fn renew(&mut self, progress: Progress) {
        self.registers.renew(Vec::new());
        self.progress = progress;
        self.thread = None;
        self.signals.clear();
    }

    pub fn register(&mut self, register: Register) -> PortResult<u64> {
        let is_emulated = self.stub.is_qemu && self.code.architecture == Architecture::CortexM;
        match self.registers.get(&mut self.stub, register) {
            Err(PortError::NoRegister(Register::ProcessStack)) if is_emulated => {
                self.fetch_process_stack()
            }
            value => value,
        }
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()> {
        if self.stub.is_qemu {
            return self.write_emulated(address, bytes);
        }
        self.stub.write(address, bytes);
        Ok(())
    }

    pub fn set_register(&mut self, register: Register, value: u64) -> PortResult<()> {
        self.registers.set(&mut self.stub, register, value)
    }

    pub fn insert_only(&mut self, addresses: &[u64]) -> PortResult<()> {
        self.breakpoints.insert_only(addresses, &mut self.stub, &self.code, &self.description)
    }
}
