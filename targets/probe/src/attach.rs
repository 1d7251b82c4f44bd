//! Opens a probe-rs session, without ever erasing a chip unasked.

use mutrig_target::Error;
use probe_rs::architecture::arm::ArmError;
use probe_rs::config::Registry;
use probe_rs::probe::{DebugProbeError, DebugProbeInfo, Probe};
use probe_rs::{Permissions, Session};

use crate::error::{describe, lost};
use crate::glasgow;
use crate::settings::Settings;

pub fn attach(probe: &DebugProbeInfo, settings: &Settings) -> Result<Session, Error> {
    let Settings { chip, at, .. } = settings;
    let probe = open(probe, settings).map_err(|error| match error {
        DebugProbeError::UnsupportedProtocol(_) | DebugProbeError::UnsupportedSpeed(_) => {
            at.error(describe(&error)).help("check `protocol` and `speed`").into()
        }
        _ => lost(error),
    })?;
    let permissions = match settings.allow_erase_all {
        true => Permissions::new().allow_erase_all(),
        false => Permissions::new(),
    };
    // The chip is known already, so the built-in ones need not be unpacked again.
    let (chip, registry) = (chip.clone(), Registry::new());
    let session = match settings.connect_under_reset {
        true => probe.attach_under_reset_with_registry(chip, permissions, &registry),
        false => probe.attach_with_registry(chip, permissions, &registry),
    };
    session.map_err(|error| match error {
        probe_rs::Error::Arm(ArmError::MissingPermissions(_))
        | probe_rs::Error::MissingPermissions(_) => at
            .error("the chip is locked, and unlocking it erases all that it holds")
            .help("if that is meant, set `allow_erase_all = true`")
            .into(),
        _ => lost(error),
    })
}

fn open(probe: &DebugProbeInfo, settings: &Settings) -> Result<Probe, DebugProbeError> {
    let mut probe = if glasgow::is_glasgow(probe) { glasgow::open(probe) } else { probe.open() }?;
    if let Some(protocol) = settings.protocol {
        probe.select_protocol(protocol)?;
    }
    if let Some(khz) = settings.speed_khz {
        probe.set_speed(khz)?;
    }
    Ok(probe)
}
