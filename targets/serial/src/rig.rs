//! A campaign's `[target]` table, for `kind = "serial"`.

use std::path::PathBuf;

use mutrig_input::{Item, Table};
use mutrig_target::{Bindings, Finding, Health, Result, Rig, Target};

use crate::host::examine_port;
use crate::mixed::{Indices, Mixed, Split};
use crate::port::{Port, Settings};
use crate::protocol::Protocol;
use crate::reset::Reset;
use crate::target::{Control, SerialTarget};
use crate::unwatched::Unwatched;

struct SerialRig {
    path: PathBuf,
    settings: Settings,
    protocol: Protocol,
    plan: Plan,
}

/// What the [`Control`] will be.
enum Plan {
    Reset(Reset),
    DebugReset(Box<dyn Rig>),
    Mixed(Box<dyn Rig>, Indices),
}

/// Reads the rest of `[target]`. `debug` prepares a nested `[target.debug]`, whose `kind` is left
/// for it to take.
pub fn prepare(
    mut table: Table,
    bindings: &Bindings,
    debug: impl Fn(Table, &Bindings) -> Result<Box<dyn Rig>>,
) -> Result<Box<dyn Rig>> {
    let split = Split::new(bindings)?;
    let path = table.get("port", Item::path)?;
    let settings = Settings::take(&mut table)?;
    let protocol = Protocol::take(&mut table, split.serial.clone())?;
    let (reset, nested) = (table.take("reset"), table.get("debug", Item::table)?);
    table.finish()?;
    let mut plan = match (reset, nested, split.needs_debugger()) {
        (_, None, Some(binding)) => Err(binding
            .error(format!("`{}` needs a debugger", binding.text))
            .help("use `send` and `reply`, or add a `[target.debug]` table"))?,
        (None, None, None) => Err(protocol.at.error("there is no way to reset the target").help(
            "set `reset` to \"dtr\", \"rts\", { command = […] } or { send = \"…\" }, or add a \
             `[target.debug]` table",
        ))?,
        (Some(reset), Some(_), _) => {
            Err(reset.key.error("the debug target does the resetting").help("remove this `reset`"))?
        }
        (Some(reset), None, None) => Plan::Reset(Reset::parse(reset, &protocol)?),
        (None, Some(nested), None) => Plan::DebugReset(debug(nested, &split.debug)?),
        (None, Some(_), Some(_)) if protocol.sends() && bindings.settled.is_none() => {
            Err(bindings
                .at
                .error("a campaign that has both `send` and debug bindings needs `settled`")
                .help("give the place that the firmware reaches once it has answered a line"))?
        }
        (None, Some(nested), Some(_)) => Plan::Mixed(debug(nested, &split.debug)?, split.indices),
    };
    let path = match (path, &mut plan) {
        (None, Plan::DebugReset(rig) | Plan::Mixed(rig, _)) => rig.expose_uart()?,
        (path, _) => path,
    };
    let missing = protocol.at.error("the key `port` is missing");
    let path = path.ok_or(missing.help("`mutrig doctor` lists the serial ports"))?;
    Ok(Box::new(SerialRig { path, settings, protocol, plan }))
}

impl Rig for SerialRig {
    fn connect(&self) -> Result<Box<dyn Target>> {
        let control = match &self.plan {
            Plan::Reset(reset) => Control::Reset(reset.clone()),
            Plan::DebugReset(rig) => Control::DebugReset(Unwatched::new(rig.connect()?)),
            Plan::Mixed(rig, indices) => {
                let (target, indices) = (rig.connect()?, indices.clone());
                Control::Mixed(Mixed { target, indices, origins: None })
            }
        };
        let port = Port::open(&self.path, self.settings.clone())?;
        Ok(Box::new(SerialTarget::new(port, self.protocol.clone(), control)))
    }

    fn devices(&self) -> Vec<String> {
        let mut devices = match &self.plan {
            Plan::Reset(_) => Vec::new(),
            Plan::DebugReset(rig) | Plan::Mixed(rig, _) => rig.devices(),
        };
        devices.extend(self.path.canonicalize().map(|path| format!("the port {}", path.display())));
        devices
    }

    fn examine(&self) -> Vec<Finding> {
        let mut findings = vec![examine_port(&self.path, Health::Problem)];
        match &self.plan {
            Plan::Reset(reset) => findings.extend(reset.examine()),
            Plan::DebugReset(rig) | Plan::Mixed(rig, _) => findings.extend(rig.examine()),
        }
        findings
    }
}
