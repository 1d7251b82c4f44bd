//! A plan at work on a core: the [`Target`] of every debug port.

mod breakpoints;
mod mishap;
mod run;
mod stack;
mod step;
mod trace;
mod verify;

use std::collections::HashMap;
use std::net::TcpStream;
use std::rc::Rc;

use mutrig_target::{
    Debugger, Error, Event, Frame, FreeRun, Observation, Origins, Outcome, Result, SnapshotId,
    Snapshots, Target,
};

use crate::plan::{Plan, TriggerId};
use crate::{DebugPort, PortError, PortResult, Stop};
use breakpoints::Breakpoints;
use run::{Running, Standing};
use trace::Trace;

pub struct Session {
    plan: Rc<Plan>,
    port: Box<dyn DebugPort>,
    breakpoints: Breakpoints,
    state: State,
    saved: HashMap<u32, State>,
    snapshot_cost: usize,
    /// Where a boot ends, once one has.
    boot_end: Option<TriggerId>,
    is_verified: bool,
    /// For each action, whether its writes have been read back.
    is_checked: Vec<bool>,
    /// The input of the current step, and how its delivery went.
    delivery: Option<(Event, Option<Outcome>)>,
    outputs: Vec<Event>,
    trace: Option<Trace>,
}

/// What belongs in a snapshot beside the machine.
#[derive(Clone, Default)]
struct State {
    /// Absent while the firmware boots.
    standing: Option<Standing>,
    running: Vec<Running>,
}

/// What ends a step early.
enum Interruption {
    Firmware(Outcome),
    Rig(PortError),
}

type Run<T> = std::result::Result<T, Interruption>;

impl From<PortError> for Interruption {
    fn from(error: PortError) -> Self {
        Self::Rig(error)
    }
}

impl From<PortResult<Outcome>> for Interruption {
    fn from(outcome: PortResult<Outcome>) -> Self {
        outcome.map_or_else(Self::Rig, Self::Firmware)
    }
}

impl Interruption {
    fn outcome(self) -> Result<Outcome> {
        match self {
            Self::Firmware(outcome) => Ok(outcome),
            Self::Rig(error) => Err(error.into()),
        }
    }
}

impl Session {
    pub fn new(plan: Rc<Plan>, port: Box<dyn DebugPort>) -> Result<Self> {
        Ok(Self {
            breakpoints: Breakpoints::new(&plan, &*port)?,
            is_checked: vec![false; plan.actions.len()],
            plan,
            port,
            state: State::default(),
            saved: HashMap::new(),
            snapshot_cost: usize::MAX,
            boot_end: None,
            is_verified: false,
            delivery: None,
            outputs: Vec::new(),
            trace: None,
        })
    }

    fn enter(&mut self, state: State) {
        (self.state, self.delivery) = (state, None);
        self.outputs.clear();
    }

    fn port_snapshots(&mut self) -> Result<&mut dyn Snapshots> {
        self.port.snapshots().ok_or(Error::Fatal("this target has no snapshots".into()))
    }
}

impl Target for Session {
    fn may_be_physical(&self) -> bool {
        self.port.may_be_physical()
    }

    fn reset(&mut self) -> Result<()> {
        self.enter(State::default());
        self.port.reset()?;
        if !self.is_verified {
            verify::verify(&mut *self.port, &self.plan.firmware)?;
            self.is_verified = true;
        }
        Ok(())
    }

    fn send(&mut self, input: &Event) -> Result<()> {
        let mishap = self.deliver(input).err().map(Interruption::outcome).transpose()?;
        self.delivery = Some((input.clone(), mishap));
        Ok(())
    }

    fn observe(&mut self) -> Result<Observation> {
        let outcome = match self.delivery.take() {
            Some((_, Some(mishap))) => mishap,
            delivery => match self.settle(delivery.map(|(input, _)| input)) {
                Ok(values) => Outcome::Settled(values),
                Err(interruption) => interruption.outcome()?,
            },
        };
        Ok(Observation { outputs: std::mem::take(&mut self.outputs), outcome, samples: Vec::new() })
    }

    fn console(&mut self) -> String {
        self.port.console()
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        self.snapshot_cost = self.port.snapshots()?.cost_in_steps();
        Some(self)
    }

    fn debugger(&mut self) -> Option<&mut dyn Debugger> {
        Some(self)
    }

    fn free_run(&mut self) -> Option<&mut dyn FreeRun> {
        Some(self)
    }
}

impl Snapshots for Session {
    fn cost_in_steps(&self) -> usize {
        self.snapshot_cost
    }

    fn save(&mut self, id: SnapshotId) -> Result<()> {
        self.port_snapshots()?.save(id)?;
        self.saved.insert(id.0, self.state.clone());
        Ok(())
    }

    fn restore(&mut self, id: SnapshotId) -> Result<()> {
        self.port_snapshots()?.restore(id)?;
        self.enter(self.saved.get(&id.0).cloned().unwrap_or_default());
        Ok(())
    }
}

impl Debugger for Session {
    fn observe_closely(&mut self) -> Result<(Observation, Origins)> {
        let mut trace = Trace::new(&mut *self.port, &self.plan, self.state.standing.is_some())?;
        trace.origins.outputs.resize(self.outputs.len(), None);
        self.trace = Some(trace);
        let observation = self.observe();
        let origins = self.trace.take().map(|trace| trace.origins).unwrap_or_default();
        Ok((observation?, origins))
    }

    fn serve_gdb(&mut self, connection: TcpStream) -> Result<()> {
        self.breakpoints.armed.clear();
        crate::handoff::serve(&mut *self.port, &self.plan.firmware.image, connection)
    }
}

impl FreeRun for Session {
    fn release(&mut self) -> Result<()> {
        self.breakpoints.armed.clear();
        self.port.arm(&[])?;
        Ok(self.port.release()?)
    }

    fn halt(&mut self) -> Result<Vec<Frame>> {
        match self.port.halt()? {
            Stop::Breakpoint(pc)
            | Stop::Paused(pc)
            | Stop::Watched(pc)
            | Stop::Crashed { pc: Some(pc), .. } => {
                Ok(self.frames(pc.wrapping_sub(self.port.load_bias()))?)
            }
            Stop::Crashed { pc: None, .. } => Ok(Vec::new()),
        }
    }
}
