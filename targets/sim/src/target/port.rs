//! The board behind the debug port.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use mutrig_debug::{self as debug, DebugPort, Image, PortError, PortResult, Stop};
use mutrig_target::{Error, Permit, SnapshotId, Snapshots};

use super::blame::Blame;
use super::config::Config;
use super::load;
use crate::board::LONGEST_RUN;
use crate::{Board, Halt, IRQ_COUNT, NoMemory, Register, Snapshot};

const NANOSECONDS: u128 = 1_000_000_000;
/// The cycles between two looks at the permit. They double while they take hardly any real time.
const FIRST_SLICE: u64 = 1 << 22;
const QUICK_SLICE: Duration = Duration::from_millis(5);

pub struct SimPort {
    board: Board,
    clock: u64,
    blame: Blame,
    permit: Permit,
    /// The address of the last stop, if the instruction there is not to be reported again.
    reported: Option<u32>,
    power_on: Snapshot,
    saved: HashMap<u32, (Snapshot, Option<u32>)>,
}

impl SimPort {
    pub fn new(config: &Config, image: &Image) -> mutrig_input::Result<Self> {
        let mut board = load::board(config, image)?;
        let (power_on, blame) = (board.snapshot(), Blame::new(config, image));
        Ok(Self {
            board,
            clock: config.clock,
            blame,
            permit: Permit::default(),
            reported: None,
            power_on,
            saved: HashMap::new(),
        })
    }

    fn cycles_in(&self, time: Duration) -> u64 {
        let cycles = (time.as_nanos() * u128::from(self.clock)).div_ceil(NANOSECONDS);
        cycles.try_into().unwrap_or(u64::MAX)
    }

    fn time_of(&self, cycles: u64) -> Duration {
        Duration::from_nanos_u128(u128::from(cycles) * NANOSECONDS / u128::from(self.clock))
    }

    fn stop(&mut self, halt: Halt) -> PortResult<Stop> {
        let pc = self.board.pc();
        self.reported = (halt == Halt::Breakpoint).then_some(pc);
        let crash = |cause| Ok(Stop::Crashed { cause, pc: Some(pc.into()) });
        let stop = match halt {
            Halt::Paused | Halt::Reset => Ok(Stop::Paused(pc.into())),
            Halt::Breakpoint => Ok(Stop::Breakpoint(pc.into())),
            Halt::Watched => Ok(Stop::Watched(pc.into())),
            Halt::Bkpt(number) => crash(format!("the firmware ran `bkpt {number}`")),
            Halt::Exit(status) => crash(format!("the firmware exited with status {status}")),
            Halt::Fault(fault) => self.blame.assign("HardFault", fault, &self.board),
            Halt::Lockup(fault) => self.blame.assign("lock-up", fault, &self.board),
        };
        Ok(stop.map_err(Error::from)?)
    }
}

impl DebugPort for SimPort {
    fn may_be_physical(&self) -> bool {
        false
    }

    fn reset(&mut self) -> PortResult<()> {
        self.board.restore(&self.power_on);
        self.reported = None;
        Ok(())
    }

    fn warm_reset(&mut self) -> PortResult<()> {
        self.board.reset();
        self.reported = None;
        Ok(())
    }

    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        reads
            .iter_mut()
            .try_for_each(|(address, buffer)| Ok(self.board.read(narrow(*address)?, buffer)?))
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()> {
        Ok(self.board.write(narrow(address)?, bytes)?)
    }

    fn register(&mut self, register: debug::Register) -> PortResult<u64> {
        Ok(self.board.register(core_register(register)?).into())
    }

    fn set_register(&mut self, register: debug::Register, value: u64) -> PortResult<()> {
        self.board.set_register(core_register(register)?, value as u32);
        Ok(())
    }

    fn arm(&mut self, addresses: &[u64]) -> PortResult<()> {
        self.board.arm(addresses.iter().filter_map(|&address| narrow(address).ok()));
        Ok(())
    }

    fn resume(&mut self, timeout: Duration) -> PortResult<Stop> {
        let deadline = self.board.cycles() + self.cycles_in(timeout).min(LONGEST_RUN);
        // Interrupts wait for that one instruction, or the core would come back to it after them.
        let mut halt = if self.reported == Some(self.board.pc()) {
            self.board.step_masked()
        } else {
            Halt::Paused
        };
        let mut slice = FIRST_SLICE;
        while matches!(halt, Halt::Paused | Halt::Reset) {
            let start = Instant::now();
            halt = self.board.run(deadline.saturating_sub(self.board.cycles()).min(slice));
            if halt == Halt::Paused && self.board.cycles() >= deadline || self.permit.has_ended() {
                break;
            } else if halt == Halt::Paused && start.elapsed() < QUICK_SLICE {
                slice = slice.saturating_mul(2);
            }
        }
        self.stop(halt)
    }

    fn step(&mut self) -> PortResult<Stop> {
        let halt = self.board.step();
        self.stop(halt)
    }

    fn run_for(&mut self, span: &mut Duration) -> PortResult<Stop> {
        let start = self.board.cycles();
        let stop = self.resume(*span);
        *span = span.saturating_sub(self.time_of(self.board.cycles() - start));
        stop
    }

    fn now(&mut self) -> PortResult<Option<Duration>> {
        Ok(Some(self.time_of(self.board.cycles())))
    }

    fn set_permit(&mut self, permit: Permit) {
        self.permit = permit;
    }

    fn pend_interrupt(&mut self, number: u32) -> PortResult<()> {
        let lacking = || PortError::unable(format!("raise interrupt {number}: it has {IRQ_COUNT}"));
        let irq = u8::try_from(number).ok().filter(|&irq| irq < IRQ_COUNT).ok_or_else(lacking)?;
        self.board.pend_irq(irq);
        Ok(())
    }

    fn watch(&mut self, ranges: &[Range<u64>]) -> PortResult<()> {
        self.board.watch(ranges);
        Ok(())
    }

    fn console(&mut self) -> String {
        String::from_utf8_lossy(&self.board.take_output()).into_owned()
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        Some(self)
    }
}

impl Snapshots for SimPort {
    fn cost_in_steps(&self) -> usize {
        1
    }

    fn save(&mut self, id: SnapshotId) -> Result<(), Error> {
        self.saved.insert(id.0, (self.board.snapshot(), self.reported));
        Ok(())
    }

    fn restore(&mut self, id: SnapshotId) -> Result<(), Error> {
        let missing = || Error::Fatal(format!("snapshot {} was never saved", id.0));
        let (snapshot, reported) = self.saved.get(&id.0).ok_or_else(missing)?;
        self.board.restore(snapshot);
        self.reported = *reported;
        Ok(())
    }
}

impl From<NoMemory> for PortError {
    fn from(NoMemory(address): NoMemory) -> Self {
        Self::NoMemory(address.into())
    }
}

fn narrow(address: u64) -> PortResult<u32> {
    address.try_into().map_err(|_| PortError::NoMemory(address))
}

fn core_register(register: debug::Register) -> PortResult<Register> {
    match register {
        debug::Register::Pc => Ok(Register::PC),
        debug::Register::Dwarf(number @ 0..16) => Ok(Register::R(number as u8)),
        debug::Register::Dwarf(_)
        | debug::Register::FloatStatus
        | debug::Register::UpperHalf(_) => Err(PortError::NoRegister(register)),
        debug::Register::Status => Ok(Register::Xpsr),
        debug::Register::ProcessStack => Ok(Register::Psp),
    }
}
