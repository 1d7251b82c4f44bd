//! GDB's requests, carried out on a debug port.

use std::time::Duration;

use gdbstub::common::Signal;
use gdbstub::conn::ConnectionExt;
use gdbstub::stub::SingleThreadStopReason;
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::target::ext::base::single_register_access::*;
use gdbstub::target::ext::base::{BaseOps, singlethread::*};
use gdbstub::target::ext::{
    breakpoints::*, monitor_cmd::*, section_offsets::*, target_description_xml_override::*,
};
use gdbstub::target::{Target, TargetError, TargetResult};
use mutrig_target::{Error, Result};

use super::client::Client;
use super::layout::{AnyArchitecture, Block, Layout, Number};
use super::traps::Traps;
use crate::{DebugPort, Image, PortError, PortResult, Register, Stop};

/// How long the core runs between two looks for a Ctrl-C.
const SLICE: Duration = Duration::from_millis(50);

type StopReason = SingleThreadStopReason<u64>;

pub struct Session<'a> {
    pub port: &'a mut dyn DebugPort,
    image: &'a Image,
    layout: Layout,
    pub traps: Traps,
    stepping: bool,
}

impl<'a> Session<'a> {
    pub fn new(port: &'a mut dyn DebugPort, image: &'a Image) -> Self {
        let layout = Layout::of(image.architecture);
        Self { port, image, layout, traps: Traps::default(), stepping: false }
    }

    /// Runs for a while, and gives the reason to stop, if any, and what to show the user.
    fn advance(&mut self) -> Result<(Option<StopReason>, String)> {
        let before = self.traps.contents(self.port);
        let stop = self.port.arm(&self.traps.armed()).and_then(|()| match self.stepping {
            true => self.port.step(),
            false => self.port.resume(SLICE),
        });
        let printed = self.port.console();
        let (reason, cause) = match stop {
            Ok(Stop::Breakpoint(_)) => return Ok((Some(StopReason::SwBreak(())), printed)),
            Ok(Stop::Watched(_)) => {
                let addr = self.traps.written(&before, self.port);
                let reason = StopReason::Watch { tid: (), kind: WatchKind::Write, addr };
                return Ok((Some(reason), printed));
            }
            Ok(Stop::Paused(_)) => {
                return Ok((self.stepping.then_some(StopReason::DoneStep), printed));
            }
            Ok(Stop::Crashed { cause, .. }) => match self.port.register(Register::Pc) {
                Ok(_) => (StopReason::Signal(Signal::SIGABRT), cause),
                Err(_) => (StopReason::Terminated(Signal::SIGABRT), cause),
            },
            Err(PortError::Rig(error)) => return Err(error),
            Err(refusal) => (StopReason::Signal(Signal::SIGTRAP), refusal.to_string()),
        };
        Ok((Some(reason), format!("{printed}mutrig: {cause}\n")))
    }

    /// A register's bytes, unless the port hides it.
    fn bytes(&mut self, number: usize) -> TargetResult<Option<Vec<u8>>, Self> {
        let slot = self.layout.slots.get(number).ok_or(())?;
        match slot.register.map(|register| self.port.register(register)) {
            None | Some(Err(PortError::NoRegister(_))) => Ok(None),
            Some(value) => Ok(Some(answer(value)?.to_le_bytes()[..slot.size].into())),
        }
    }

    /// A port may hold a write back, but GDB wants to know now whether it worked.
    fn confirm(&mut self, write: PortResult<()>) -> TargetResult<(), Self> {
        answer(write.and_then(|()| self.port.read(&mut [])))
    }
}

/// Only a failure of the rig ends the session.
pub fn answer<T>(result: PortResult<T>) -> std::result::Result<T, TargetError<Error>> {
    result.map_err(|error| match error {
        PortError::Rig(error) => TargetError::Fatal(error),
        PortError::NoMemory(_) | PortError::NoRegister(_) | PortError::Unable(_) => {
            TargetError::NonFatal
        }
    })
}

impl BlockingEventLoop for Session<'_> {
    type Target = Self;
    type Connection = Client;
    type StopReason = StopReason;

    fn wait_for_stop_reason(
        session: &mut Self,
        client: &mut Client,
    ) -> std::result::Result<Event<StopReason>, WaitForStopReasonError<Error, std::io::Error>> {
        use WaitForStopReasonError::{Connection, Target};
        while client.peek().map_err(Connection)?.is_none() {
            let (reason, text) = session.advance().map_err(Target)?;
            client.print(&text).map_err(Connection)?;
            if let Some(reason) = reason {
                return Ok(Event::TargetStopped(reason));
            }
        }
        client.read().map(Event::IncomingData).map_err(Connection)
    }

    fn on_interrupt(_: &mut Self) -> Result<Option<StopReason>> {
        Ok(Some(StopReason::Signal(Signal::SIGINT)))
    }
}

impl Target for Session<'_> {
    type Arch = AnyArchitecture;
    type Error = Error;

    fn base_ops(&mut self) -> BaseOps<'_, AnyArchitecture, Error> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }

    fn support_section_offsets(&mut self) -> Option<SectionOffsetsOps<'_, Self>> {
        (self.port.load_bias() != 0).then_some(self)
    }

    fn support_target_description_xml_override(
        &mut self,
    ) -> Option<TargetDescriptionXmlOverrideOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for Session<'_> {
    fn read_registers(&mut self, block: &mut Block) -> TargetResult<(), Self> {
        for number in 0..self.layout.slots.len() {
            let bytes = self.bytes(number)?;
            let each = 0..self.layout.slots[number].size;
            block.bytes.extend(each.map(|index| bytes.as_ref().map(|bytes| bytes[index])));
        }
        block.pc = self.port.register(Register::Pc).unwrap_or_default();
        Ok(())
    }

    fn write_registers(&mut self, block: &Block) -> TargetResult<(), Self> {
        let mut given = block.bytes.iter().flatten().copied();
        for number in 0..self.layout.slots.len() {
            let new: Vec<_> = given.by_ref().take(self.layout.slots[number].size).collect();
            if self.bytes(number)?.is_some_and(|old| old.len() == new.len() && old != new) {
                self.write_register((), Number(number), &new)?;
            }
        }
        Ok(())
    }

    fn read_addrs(&mut self, address: u64, bytes: &mut [u8]) -> TargetResult<usize, Self> {
        answer(self.port.read(&mut [(address, bytes)])).map(|()| bytes.len())
    }

    fn write_addrs(&mut self, address: u64, bytes: &[u8]) -> TargetResult<(), Self> {
        let write = self.port.write(address, bytes);
        self.confirm(write)
    }

    fn support_single_register_access(&mut self) -> Option<SingleRegisterAccessOps<'_, (), Self>> {
        Some(self)
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleRegisterAccess<()> for Session<'_> {
    fn read_register(&mut self, (): (), id: Number, out: &mut [u8]) -> TargetResult<usize, Self> {
        let bytes = self.bytes(id.0)?.unwrap_or_default();
        out[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }

    fn write_register(&mut self, (): (), id: Number, bytes: &[u8]) -> TargetResult<(), Self> {
        let register = self.layout.slots.get(id.0).and_then(|slot| slot.register).ok_or(())?;
        let value = bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
        let write = self.port.set_register(register, value);
        self.confirm(write)
    }
}

impl SingleThreadResume for Session<'_> {
    fn resume(&mut self, _: Option<Signal>) -> Result<()> {
        self.stepping = false;
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Session<'_> {
    fn step(&mut self, _: Option<Signal>) -> Result<()> {
        self.stepping = true;
        Ok(())
    }
}

impl MonitorCmd for Session<'_> {
    fn handle_monitor_cmd(&mut self, command: &[u8], mut out: ConsoleOutput<'_>) -> Result<()> {
        if command.starts_with(b"reset") {
            return Ok(self.port.reset()?);
        }
        out.write_raw(b"mutrig knows only `monitor reset`\n");
        Ok(())
    }
}

impl SectionOffsets for Session<'_> {
    fn get_section_offsets(&mut self) -> Result<Offsets<u64>> {
        let first = self.image.segments.first().map_or(0, |segment| segment.address);
        Ok(Offsets::Segments { text_seg: first + self.port.load_bias(), data_seg: None })
    }
}

impl TargetDescriptionXmlOverride for Session<'_> {
    fn target_description_xml(
        &self,
        _annex: &[u8],
        offset: u64,
        length: usize,
        out: &mut [u8],
    ) -> TargetResult<usize, Self> {
        let xml = self.layout.xml();
        let rest = xml.as_bytes().get(offset as usize..).unwrap_or_default();
        let count = rest.len().min(length).min(out.len());
        out[..count].copy_from_slice(&rest[..count]);
        Ok(count)
    }
}
