//! The serial port itself.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fmt, panic, thread};

use mutrig_input::{Item, Table};
use mutrig_target::{Error, Result};
use serialport::{DataBits, FlowControl, Parity, SerialPort, SerialPortBuilder, StopBits};

use crate::host::advice;
use crate::protocol::time;

/// The most that the firmware may say in one exchange, and the most of the console that is kept.
pub const MAX_BYTES: usize = 1 << 20;
const WRITE_TIMEOUT: Duration = Duration::from_secs(5);
pub const POLL: Duration = Duration::from_millis(1);
const REOPEN_PAUSE: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub struct Settings {
    line: SerialPortBuilder,
    byte_gap: Duration,
}

impl Settings {
    pub fn take(table: &mut Table) -> mutrig_input::Result<Self> {
        let flows = [
            ("none", FlowControl::None),
            ("hardware", FlowControl::Hardware),
            ("software", FlowControl::Software),
        ];
        let baud = table.get("baud", |item| {
            let zero = item.expected("more than zero");
            Some(item.integer()?).filter(|&baud| baud > 0).ok_or(zero)
        })?;
        let mut line = serialport::new("", baud.unwrap_or(115_200));
        if let Some((bits, parity, stop)) = table.get("framing", framing)? {
            line = line.data_bits(bits).parity(parity).stop_bits(stop);
        }
        if let Some(flow) = table.get("flow", |item| item.choice(&flows))? {
            line = line.flow_control(flow);
        }
        Ok(Self { line, byte_gap: table.get("byte_gap", time)?.unwrap_or_default() })
    }
}

fn framing(item: Item) -> mutrig_input::Result<(DataBits, Parity, StopBits)> {
    let error = item.expected("like \"8N1\": 5 to 8 data bits, parity N, E or O, 1 or 2 stop bits");
    let parse = |text: &[u8]| {
        let &[bits, parity, stop] = text else { return None };
        let parity = match parity.to_ascii_uppercase() {
            b'N' => Parity::None,
            b'E' => Parity::Even,
            b'O' => Parity::Odd,
            _ => return None,
        };
        let digit = |byte: u8| byte.wrapping_sub(b'0');
        Some((digit(bits).try_into().ok()?, parity, digit(stop).try_into().ok()?))
    };
    parse(item.text()?.text.as_bytes()).ok_or(error)
}

/// A port that closes when it fails, and can be opened again.
pub struct Port {
    path: PathBuf,
    settings: Settings,
    device: Option<Box<dyn SerialPort>>,
    /// What came in during [`Port::meanwhile`].
    held: Vec<u8>,
    console: VecDeque<u8>,
}

impl Port {
    pub fn open(path: &Path, settings: Settings) -> Result<Self> {
        let console = VecDeque::new();
        let mut port =
            Self { path: path.into(), settings, device: None, held: Vec::new(), console };
        port.reopen(Duration::ZERO).map(|()| port)
    }

    /// If the port has failed, waits for as long as `patience` for it to come back.
    pub fn reopen(&mut self, patience: Duration) -> Result<()> {
        let start = Instant::now();
        while self.device.is_none() {
            match self.settings.line.clone().path(self.path.to_string_lossy()).open() {
                Ok(device) => self.device = Some(device),
                Err(_) if start.elapsed() < patience => thread::sleep(REOPEN_PAUSE),
                Err(error) => {
                    let (path, advice) = (self.path.display(), advice(error.kind()));
                    let message = format!("cannot open the serial port {path}: {error}; {advice}");
                    return Err(Error::Fatal(message));
                }
            }
        }
        Ok(())
    }

    /// Gives nothing if the port stays silent for that long.
    pub fn read(&mut self, timeout: Duration) -> Result<Vec<u8>> {
        if !self.held.is_empty() {
            return Ok(std::mem::take(&mut self.held));
        }
        let mut buffer = [0; 4096];
        let count = self.with_device(|device| {
            device.set_timeout(timeout)?;
            loop {
                match device.read(&mut buffer) {
                    Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Err(error) if error.kind() == ErrorKind::TimedOut => return Ok(0),
                    result => return result,
                }
            }
        })?;
        self.console.extend(&buffer[..count]);
        self.console.drain(..self.console.len().saturating_sub(MAX_BYTES));
        Ok(buffer[..count].to_vec())
    }

    /// Reads until the port has been silent for `quiet`, but for no longer than `limit`.
    pub fn discard(&mut self, quiet: Duration, limit: Duration) -> Result<()> {
        let start = Instant::now();
        while !self.read(quiet)?.is_empty() && start.elapsed() < limit {}
        Ok(())
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        let gap = self.settings.byte_gap;
        self.with_device(|device| {
            device.set_timeout(WRITE_TIMEOUT)?;
            // The time-out covers only the wait for some room, so a longer write could block.
            for byte in text.bytes() {
                device.write_all(&[byte])?;
                thread::sleep(gap);
            }
            Ok(())
        })
    }

    /// Writes `text` after `delay` and keeps what comes in, all while `work` runs.
    pub fn meanwhile<T>(
        &mut self,
        text: &str,
        delay: Duration,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let done = AtomicBool::new(false);
        thread::scope(|scope| {
            let attendant = scope.spawn(|| {
                thread::sleep(delay);
                self.write(text)?;
                let mut said = Vec::new();
                while !done.load(Ordering::Relaxed) && said.len() <= MAX_BYTES {
                    said.extend(self.read(POLL)?);
                }
                self.held = said;
                Ok(())
            });
            let result = panic::catch_unwind(panic::AssertUnwindSafe(work));
            done.store(true, Ordering::Relaxed);
            let attended: Result<()> =
                attendant.join().unwrap_or_else(|it| panic::resume_unwind(it));
            let result = result.unwrap_or_else(|it| panic::resume_unwind(it))?;
            attended.map(|()| result)
        })
    }

    pub fn set_lines(&mut self, dtr: bool, rts: bool) -> Result<()> {
        self.with_device(|device| {
            device.write_data_terminal_ready(dtr)?;
            Ok(device.write_request_to_send(rts)?)
        })
    }

    pub fn take_console(&mut self) -> String {
        String::from_utf8_lossy(&Vec::from(std::mem::take(&mut self.console))).replace("\r\n", "\n")
    }

    fn with_device<T>(
        &mut self,
        action: impl FnOnce(&mut Box<dyn SerialPort>) -> io::Result<T>,
    ) -> Result<T> {
        let device = self.device.as_mut().ok_or(ErrorKind::NotConnected.into());
        device.and_then(action).map_err(|cause| self.lost(cause))
    }

    fn lost(&mut self, cause: impl fmt::Display) -> Error {
        self.device = None;
        Error::Transient(format!("the serial port {} failed: {cause}", self.path.display()))
    }
}
