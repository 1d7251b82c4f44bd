//! How stubs differ in taking hold of a core and in resetting it.

use mutrig_debug::{Architecture, Image, PortResult};
use mutrig_target::Error;

use crate::core::Core;
use crate::remote::{StopReply, Stub};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Qemu,
    /// It starts with no core attached, and its `monitor reset` lets go of the core.
    BlackMagic,
    /// That of OpenOCD, pyOCD, J-Link and probe-rs.
    Common,
}

impl Dialect {
    /// Halts the core.
    pub fn attach(stub: &mut Stub, image: &Image) -> PortResult<Self> {
        // Some stubs halt it only when asked why it stopped.
        stub.start("?".into())?;
        let has_core = matches!(stub.stopped()?, StopReply::Halted(_));
        if stub.is_qemu {
            return Ok(Self::Qemu);
        } else if has_core {
            if image.architecture == Architecture::CortexM && is_openocd(stub) {
                // It would run the pending handlers within a step.
                stub.monitor("cortex_m maskisr steponly")?;
            }
            return Ok(Self::Common);
        }
        let found = stub.monitor("swdp_scan")?;
        halted_by(stub, "vAttach;00000001", &format!("finds no core: {}", found.trim()))?;
        Ok(Self::BlackMagic)
    }

    /// Gives what the stub printed.
    pub fn reset(self, core: &mut Core, image: &Image) -> PortResult<String> {
        let stub = &mut core.stub;
        match self {
            Self::Qemu => core.reset_keeping_ram(image),
            Self::BlackMagic => halted_by(stub, "vRun;", "cannot reset").map(|()| String::new()),
            Self::Common => stub.monitor("reset halt"),
        }
    }
}

/// Others may refuse the question.
fn is_openocd(stub: &mut Stub) -> bool {
    stub.monitor("version").is_ok_and(|version| version.contains("Open On-Chip Debugger"))
}

fn halted_by(stub: &mut Stub, request: &str, failure: &str) -> PortResult<()> {
    match StopReply::parse(&stub.ask(request)?) {
        Some(StopReply::Halted(_)) => Ok(()),
        _ => Err(Error::Fatal(format!("the GDB stub {failure}")).into()),
    }
}
