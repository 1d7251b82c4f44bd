//! The ways to restart a board that has no debugger.

use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use mutrig_input::{Data, Item, Snippet};
use mutrig_target::{Error, Finding, Health, Result};

use crate::port::Port;
use crate::protocol::{Protocol, time};
use crate::template;

const PULSE: Duration = Duration::from_millis(100);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
const COMMAND_POLL: Duration = Duration::from_millis(2);

#[derive(Clone, Debug)]
pub enum Reset {
    /// Asserts one modem line for a moment, while the other is not asserted.
    Pulse(ModemLine),
    Command(Program),
    /// A line that makes the firmware restart itself.
    Send(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModemLine {
    Dtr,
    Rts,
}

impl Reset {
    pub fn parse(item: Item, protocol: &Protocol) -> mutrig_input::Result<Self> {
        let Data::Table(mut table) = item.data else {
            let lines = [("dtr", ModemLine::Dtr), ("rts", ModemLine::Rts)];
            return item.choice(&lines).map(Self::Pulse);
        };
        let reset = match (table.take("command"), table.take("send")) {
            (Some(command), None) => {
                let timeout = table.get("timeout", time)?.unwrap_or(COMMAND_TIMEOUT);
                Ok(Self::Command(Program::parse(command, timeout)?))
            }
            (None, Some(line)) if protocol.banner.is_some() => {
                Ok(Self::Send(protocol.terminated(&template::fixed(&line.text()?)?)))
            }
            (None, Some(line)) => Err(line
                .key
                .error("nothing would show that this reset worked")
                .help("set `banner` to a line that the firmware prints when it starts")),
            _ => Err(item.at.error("`reset` needs either `command` or `send`")),
        };
        table.finish().and(reset)
    }

    pub fn examine(&self) -> Option<Finding> {
        let Self::Command(program) = self else { return None };
        Some(match program.find() {
            Ok(path) => Health::Good.of("reset command", path.display().to_string()),
            Err(error) => Health::Problem.of("reset command", error.to_string()),
        })
    }

    pub fn perform(&self, port: &mut Port) -> Result<()> {
        match self {
            Self::Pulse(line) => {
                port.set_lines(*line == ModemLine::Dtr, *line == ModemLine::Rts).map_err(
                    |error| {
                        Error::Fatal(format!(
                            "{error}; it may have no DTR and RTS lines to reset with"
                        ))
                    },
                )?;
                thread::sleep(PULSE);
                port.set_lines(false, false)
            }
            Self::Command(program) => program.run(),
            Self::Send(line) => port.write(line),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Program {
    name: Snippet,
    args: Vec<String>,
    /// The campaign's directory.
    directory: PathBuf,
    timeout: Duration,
}

impl Program {
    fn parse(item: Item, timeout: Duration) -> mutrig_input::Result<Self> {
        let error = item.expected("a list of a program and its arguments, as no shell is used");
        let Data::List(words) = item.data else { return Err(error) };
        let mut words = words.into_iter().map(Item::text);
        let name = words.next().ok_or(error)??;
        let args = words.map(|word| Ok(word?.text)).collect::<mutrig_input::Result<_>>()?;
        let directory = Path::new(&*name.at.file).with_file_name(".");
        Ok(Self { name, args, directory, timeout })
    }

    /// The file that would run.
    fn find(&self) -> mutrig_input::Result<PathBuf> {
        let directory = std::path::absolute(&self.directory).unwrap_or_default();
        which::which_in(&self.name.text, std::env::var_os("PATH"), directory)
            .map_err(|_| self.name.error(format!("there is no program `{}`", self.name.text)))
    }

    fn run(&self) -> Result<()> {
        let program = self.find()?;
        let cause = match self.wait(&program) {
            Ok(Some(status)) if status.success() => return Ok(()),
            Ok(Some(status)) => status.to_string(),
            Ok(None) => format!("it did not end within {:?}", self.timeout),
            Err(error) => error.to_string(),
        };
        Err(Error::Transient(format!("the reset command `{}` failed: {cause}", self.name.text)))
    }

    fn wait(&self, program: &Path) -> io::Result<Option<ExitStatus>> {
        // Standard output is for mutrig's results.
        let output = io::stderr().as_fd().try_clone_to_owned()?;
        let mut command = Command::new(program);
        command.args(&self.args).current_dir(&self.directory).stdin(Stdio::null()).stdout(output);
        let (mut child, start) = (command.spawn()?, Instant::now());
        while start.elapsed() < self.timeout {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            thread::sleep(COMMAND_POLL);
        }
        child.kill()?;
        child.wait().map(|_| None)
    }
}
