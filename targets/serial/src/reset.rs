//! The ways to restart a board that has no debugger.

use std::thread;
use std::time::Duration;

use mutrig_input::{Data, Item};
use mutrig_target::{Error, Finding, Program, Result};

use crate::port::Port;
use crate::protocol::{Protocol, time};
use crate::template;

const PULSE: Duration = Duration::from_millis(100);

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
                let timeout = table.get("timeout", time)?;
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
        Some(program.examine())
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
