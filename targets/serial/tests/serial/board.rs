use std::io::{ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mutrig_input::{Source, Table};
use mutrig_target::{Bindings, Event, Observation, Outcome, Result, Rig, Target, Value};
use serialport::{SerialPort, TTYPort};

/// Generous times, since only a test that expects a hang ever waits them out.
pub const CONSOLE: &str = "prompt = '> '\nbanner = '^ready$'\nboot_timeout = '60s'\n";
pub const PATIENT: &str = "timeout = '60s'\n";
pub const IMPATIENT: &str = "timeout = '100ms'\n";
pub const REBOOT: &str = "reset = { send = 'reboot' }\n";

/// The far end of a port. It answers `reboot` with a banner and a prompt.
pub struct Board {
    pub path: String,
    wire: TTYPort,
    unplugged: Arc<AtomicBool>,
    firmware: Option<JoinHandle<()>>,
}

impl Board {
    pub fn new(mut answer: impl FnMut(&str) -> String + Send + 'static) -> Self {
        let (wire, device) = TTYPort::pair().unwrap();
        let path = device.name().unwrap();
        let (mut uart, unplugged) = (wire.try_clone_native().unwrap(), Arc::default());
        let gone: Arc<AtomicBool> = Arc::clone(&unplugged);
        let firmware = thread::spawn(move || {
            // While this end is open, the other sees no hang-up between two connections.
            let _device = device;
            let (mut line, mut byte) = (String::new(), [0]);
            while !gone.load(Ordering::Relaxed) {
                uart.set_timeout(Duration::from_millis(20)).unwrap();
                let text = match uart.read_exact(&mut byte) {
                    Err(error) if error.kind() == ErrorKind::TimedOut => continue,
                    Err(error) => panic!("{error}"),
                    Ok(()) if byte != *b"\n" => {
                        line.push(byte[0].into());
                        continue;
                    }
                    Ok(()) if line == "reboot" => "\0\r\nready\r\n> ".into(),
                    Ok(()) => answer(&line),
                };
                line.clear();
                uart.set_timeout(Duration::from_secs(60)).unwrap();
                uart.write_all(text.as_bytes()).unwrap();
            }
        });
        Self { path, wire, unplugged, firmware: Some(firmware) }
    }

    /// Answers every line in the same way.
    pub fn answering(text: &'static str) -> Self {
        Self::new(move |_| text.into())
    }

    pub fn say(&mut self, text: &str) {
        self.wire.write_all(text.as_bytes()).unwrap();
    }

    pub fn connect(&self, bind: &str, target: &[&str]) -> Box<dyn Target> {
        let target = format!("port = '{}'\n{}", self.path, target.concat());
        prepare(bind, &target).unwrap().connect().unwrap()
    }

    /// A target that has been reset with `reboot`, and has settled.
    pub fn boot(&self, bind: &str, target: &[&str]) -> Box<dyn Target> {
        let mut target = self.connect(bind, &[&[CONSOLE, REBOOT], target].concat());
        target.reset().unwrap();
        values(target.observe().unwrap());
        target
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.unplugged.store(true, Ordering::Relaxed);
        self.firmware.take().map(JoinHandle::join);
    }
}

pub fn table(text: &str) -> Table {
    Table::parse(&Source::new("campaign.toml", text)).unwrap()
}

pub fn prepare(bind: &str, target: &str) -> Result<Box<dyn Rig>> {
    let no_debugger = |_, _: &Bindings| panic!("the debug target was prepared");
    mutrig_serial::prepare(table(target), &Bindings::parse(table(bind))?, no_debugger)
}

pub fn event(binding: usize) -> Event {
    Event { binding, args: Vec::new() }
}

pub fn step(target: &mut dyn Target, input: usize) -> Result<Observation> {
    target.send(&event(input))?;
    target.observe()
}

#[track_caller]
pub fn values(observation: Observation) -> Vec<Value> {
    let Outcome::Settled(values) = observation.outcome else { panic!("{observation:?}") };
    values
}

#[track_caller]
pub fn hang(observation: Result<Observation>) -> String {
    let Ok(Observation { outcome: Outcome::Hung { cause, .. }, .. }) = observation else {
        panic!("{observation:?}")
    };
    cause
}
