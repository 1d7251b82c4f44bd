//! A plan at work on a core: the [`Target`] of every debug port.

mod abilities;
mod after;
mod breakpoints;
mod call;
mod identity;
mod lines;
mod mishap;
mod run;
mod sleep;
mod stack;
mod step;
mod stopwatch;
mod trace;
mod verify;
mod watch;

use std::collections::{BTreeMap, HashMap};
use std::net::TcpStream;
use std::rc::Rc;

use mutrig_target::bindings::ResetKind;
use mutrig_target::{
    Debugger, Error, Event, Frame, FreeRun, Lines, Observation, Origins, Outcome, Permit, Result,
    SnapshotId, Snapshots, Target, Value,
};

use crate::expression::Failure;
use crate::plan::{Plan, TriggerId};
use crate::{DebugPort, PortError, PortResult, Stop};
use after::Running;
use breakpoints::Breakpoints;
use step::Delivered;
use trace::Trace;
use watch::Watch;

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
    /// The input of the current step, or what the firmware did instead of taking it.
    delivery: Option<std::result::Result<Delivered, Outcome>>,
    watch: Option<Watch>,
    outputs: Vec<Event>,
    trace: Option<Trace>,
    /// Sleeps of which the first that is reached ends at once.
    wakes: Vec<u64>,
    permit: Permit,
    /// Those that pointers at bound lines were given.
    strings: Vec<String>,
    /// The stack pointer after a reset.
    stack_top: Option<u64>,
}

/// What belongs in a snapshot beside the machine.
#[derive(Clone, Default)]
struct State {
    /// Absent while the firmware boots.
    standing: Option<Standing>,
    /// The bound line that has just run.
    line: Option<Standing>,
    running: Vec<Running>,
    /// The outputs, with their sites, that share the address of `standing` and come after it.
    ahead: Vec<(TriggerId, usize)>,
    /// What calls have returned, by the index of the observed value.
    results: BTreeMap<usize, Value>,
}

/// Where a trigger has fired.
#[derive(Clone, Copy)]
struct Standing {
    /// Without the load bias.
    pc: u64,
    trigger: TriggerId,
    /// For [`crate::plan::Scoped::at`].
    point: Option<u64>,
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
        let mut session = Self {
            watch: Watch::new(&plan)?,
            breakpoints: Breakpoints::new(&plan, &*port)?,
            is_checked: vec![false; plan.actions.len()],
            plan: Rc::clone(&plan),
            port,
            state: State::default(),
            saved: HashMap::new(),
            snapshot_cost: usize::MAX,
            boot_end: None,
            is_verified: false,
            delivery: None,
            outputs: Vec::new(),
            trace: None,
            wakes: Vec::new(),
            permit: Permit::default(),
            strings: Vec::new(),
            stack_top: None,
        };
        session.try_abilities(&plan)?;
        Ok(session)
    }

    fn start_test(&mut self) -> PortResult<()> {
        let plan = Rc::clone(&self.plan);
        self.forget_step();
        plan.reset.command.iter().try_for_each(|command| command.run())?;
        match self.restart(plan.reset.kind) {
            // A command that cuts the power also drops the connection.
            Err(PortError::Rig(Error::Transient(_))) if plan.reset.command.is_some() => {
                self.restart(plan.reset.kind)?
            }
            result => result?,
        }
        if !self.is_verified {
            verify::verify(&mut *self.port, &plan.firmware)?;
            self.is_verified = true;
            self.stack_top = stack::shown(self.stack_pointer())?;
        }
        let Some(clear) = &plan.reset.clear else { return Ok(()) };
        clear.perform(&mut *self.port, &plan.firmware, &[], true).map_err(|failure| match failure {
            Failure::Port(error) => error,
            Failure::NoValue(cause) => {
                Error::from(plan.reset.at.error(format!("`clear` meets {cause}"))).into()
            }
        })
    }

    fn forget_step(&mut self) {
        self.delivery = None;
        self.outputs.clear();
        self.wakes.clear();
        self.watch.iter_mut().for_each(|watch| watch.samples.clear());
    }

    /// Leaves nothing armed, for someone else to run the core.
    fn let_go(&mut self) -> PortResult<()> {
        self.breakpoints.armed.clear();
        self.port.arm(&[])?;
        self.watch.iter_mut().try_for_each(|watch| watch.disarm(&mut *self.port))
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
        Ok(self.start_test()?)
    }

    fn send(&mut self, input: &Event) -> Result<()> {
        self.delivery = Some(match self.deliver(&Rc::clone(&self.plan), input.clone()) {
            Ok(delivered) => Ok(delivered),
            Err(interruption) => Err(interruption.outcome()?),
        });
        Ok(())
    }

    fn observe(&mut self) -> Result<Observation> {
        let outcome = match self.delivery.take().transpose() {
            Ok(delivered) => {
                self.settle(delivered).map(Outcome::Settled).or_else(Interruption::outcome)?
            }
            Err(outcome) => outcome,
        };
        let samples = self.watch.as_mut().map(|watch| std::mem::take(&mut watch.samples));
        Ok(Observation {
            outputs: std::mem::take(&mut self.outputs),
            outcome,
            samples: samples.unwrap_or_default(),
        })
    }

    fn set_permit(&mut self, permit: Permit) {
        self.port.set_permit(permit.clone());
        self.permit = permit;
    }

    fn console(&mut self) -> String {
        self.port.console()
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        // What one test leaves in RAM is meant to reach the next, and a snapshot would undo it.
        if self.plan.reset.kind == Some(ResetKind::Warm) && self.plan.reset.clear.is_none() {
            return None;
        }
        self.snapshot_cost = self.port.snapshots()?.cost_in_steps();
        Some(self)
    }

    fn debugger(&mut self) -> Option<&mut dyn Debugger> {
        Some(self)
    }

    fn free_run(&mut self) -> Option<&mut dyn FreeRun> {
        Some(self)
    }

    fn lines(&mut self) -> Option<&mut dyn Lines> {
        Some(self)
    }

    fn identity(&mut self) -> Result<Option<u64>> {
        Ok(self.digest()?)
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
        self.state = self.saved.get(&id.0).cloned().unwrap_or_default();
        self.forget_step();
        Ok(())
    }
}

impl Debugger for Session {
    fn observe_closely(&mut self) -> Result<(Observation, Origins)> {
        let reported = self.state.standing.map(|it| it.pc.wrapping_add(self.port.load_bias()));
        let mut trace = Trace::new(&self.plan, reported);
        trace.origins.outputs.resize(self.outputs.len(), None);
        self.trace = Some(trace);
        let observation = self.observe();
        let origins = self.trace.take().map(|trace| trace.origins).unwrap_or_default();
        Ok((observation?, origins))
    }

    fn serve_gdb(&mut self, connection: TcpStream) -> Result<()> {
        self.let_go()?;
        crate::handoff::serve(&mut *self.port, &self.plan.firmware.image, connection)
    }
}

impl FreeRun for Session {
    fn release(&mut self) -> Result<()> {
        self.let_go()?;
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
