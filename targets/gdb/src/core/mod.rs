//! A core behind a stub: its registers and breakpoints, and running it from stop to stop.

mod breakpoints;
mod clock;
mod code;
mod registers;

use std::collections::VecDeque;
use std::time::Duration;

use mutrig_debug::{Image, PortResult, Register, Stop};
use rustix::process::{Pid, kill_process};

use crate::remote::{Description, PATIENCE, Signal, StopReply, Stub};
use breakpoints::Breakpoints;
use clock::Clock;
pub use code::Code;
use registers::Registers;

pub struct Core {
    pub stub: Stub,
    pub description: Description,
    pub code: Code,
    pub breakpoints: Breakpoints,
    /// The process on this host that runs the code, if there is one.
    pub process: Option<u32>,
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
    pub fn new(mut stub: Stub, image: &Image) -> PortResult<Self> {
        let description = Description::read(&mut stub)?;
        Ok(Self {
            registers: Registers::new(image.architecture, &description),
            stub,
            description,
            code: Code::of(image),
            breakpoints: Breakpoints::default(),
            process: None,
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
        self.registers.get(&mut self.stub, register)
    }

    pub fn set_register(&mut self, register: Register, value: u64) -> PortResult<()> {
        self.registers.set(&mut self.stub, register, value)
    }

    pub fn insert_only(&mut self, addresses: &[u64]) -> PortResult<()> {
        self.breakpoints.insert_only(addresses, &mut self.stub, &self.code, &self.description)
    }

    pub fn resume(&mut self, armed: &[u64], timeout: Duration) -> PortResult<Stop> {
        let mut clock = Clock::start(self.process);
        let pc = self.register(Register::Pc)?;
        if self.progress.reported.take() == Some(pc) {
            if let Some(next) = self.code.after_sleep(pc) {
                self.progress.sleep = Some((pc, next));
            } else if let crash @ Stop::Crashed { .. } = self.step(armed)? {
                return Ok(crash);
            }
        }
        loop {
            let mut wanted = armed.to_vec();
            if let Some((sleep, next)) = self.progress.sleep {
                wanted.retain(|&address| address != sleep);
                wanted.push(next);
            }
            self.insert_only(&wanted)?;
            let (thread, signal) = self.signals.pop_front().unwrap_or((None, Signal::NONE));
            self.stub.resume(thread.as_deref(), signal)?;
            if !self.signals.is_empty() {
                // Each needs a resumption of its own.
                self.interrupt()?;
            }
            let (signal, timed_out) = match self.halt(&mut clock, timeout)? {
                Ok(halt) => halt,
                Err(end) => return Ok(end),
            };
            let pc = self.register(Register::Pc)?;
            if signal == Signal::TRAP && wanted.contains(&pc) {
                self.progress.sleep.take_if(|(_, next)| *next == pc);
                if armed.contains(&pc) {
                    self.progress.reported = Some(pc);
                    return Ok(Stop::Breakpoint(pc));
                }
            } else if signal.is_fault() && !(timed_out && signal == Signal::TRAP) {
                return Ok(crash(signal, pc));
            } else if timed_out || clock.has_passed(timeout) {
                return Ok(Stop::Paused(pc));
            }
        }
    }

    pub fn step(&mut self, armed: &[u64]) -> PortResult<Stop> {
        let pc = self.register(Register::Pc)?;
        self.progress.reported = None;
        if let Some(next) = self.code.after_sleep(pc) {
            // The architectures allow a sleep to end at once.
            self.set_register(Register::Pc, next)?;
            return Ok(Stop::Paused(next));
        }
        if !self.stub.is_qemu {
            let others: Vec<_> = armed.iter().copied().filter(|&address| address != pc).collect();
            self.insert_only(&others)?;
        }
        let mut clock = Clock::start(self.process);
        loop {
            self.stub.step(self.thread.as_deref())?;
            match self.halt(&mut clock, PATIENCE)? {
                Ok((Signal::TRAP, _) | (_, true)) => {
                    return self.register(Register::Pc).map(Stop::Paused);
                }
                Ok((signal, _)) if signal.is_fault() => return Ok(crash(signal, pc)),
                // A signal came before the instruction, and now waits until that has run.
                Ok(_) => {}
                Err(end) => return Ok(end),
            }
        }
    }

    /// The process of a host program, as opposed to an emulator's.
    fn program(&self) -> Option<Pid> {
        Pid::from_raw(self.process.filter(|_| !self.stub.is_qemu)?.try_into().ok()?)
    }

    fn interrupt(&mut self) -> PortResult<()> {
        let Some(program) = self.program() else { return self.stub.interrupt() };
        // gdbserver would send SIGINT, which a program can block. If this fails, it has ended.
        let _ = kill_process(program, rustix::process::Signal::STOP);
        Ok(())
    }

    pub fn release(&mut self) -> PortResult<()> {
        self.insert_only(&[])?;
        self.stub.resume(self.thread.as_deref(), Signal::NONE)
    }

    /// Halts a core that was released.
    pub fn catch(&mut self) -> PortResult<Stop> {
        match self.halt(&mut Clock::start(self.process), Duration::ZERO)? {
            Ok(_) => self.register(Register::Pc).map(Stop::Paused),
            Err(end) => Ok(end),
        }
    }

    /// Waits for the core to halt, and halts it when the time is up. Gives the signal and whether
    /// the time was up, or else how the program ended.
    fn halt(
        &mut self,
        clock: &mut Clock,
        timeout: Duration,
    ) -> PortResult<Result<(Signal, bool), Stop>> {
        let (reply, timed_out) = loop {
            if let Some(reply) = self.stub.wait(Clock::PERIOD.min(timeout))? {
                break (reply, false);
            } else if clock.has_passed(timeout) {
                self.interrupt()?;
                break (self.stub.stopped()?, true);
            }
        };
        let cause = match reply {
            StopReply::Halted(halt) => {
                self.registers.renew(halt.registers);
                self.thread = halt.thread;
                let signal = (self.thread.clone(), halt.signal);
                let is_harmless = !halt.signal.is_fault() && halt.signal != Signal::STOP;
                if is_harmless && self.program().is_some() && !self.signals.contains(&signal) {
                    self.signals.push_back(signal);
                }
                return Ok(Ok((halt.signal, timed_out)));
            }
            StopReply::Exited(status) => format!("the program exited with status {status}"),
            StopReply::Killed(signal) => format!("the program was killed by {signal}"),
        };
        Ok(Err(Stop::Crashed { cause, pc: None }))
    }
}

fn crash(signal: Signal, pc: u64) -> Stop {
    let cause = match signal {
        Signal::TRAP => "the program ran a breakpoint instruction of its own".into(),
        _ => format!("the program got {signal}"),
    };
    Stop::Crashed { cause, pc: Some(pc) }
}
