use std::net::TcpStream;
use std::path::PathBuf;
use std::time::Duration;

use mutrig_input::{Snippet, Table};

use crate::{Bindings, Event, Finding, Frame, Observation, Permit, Result, Value};

/// Reads the rest of a campaign's `[target]` table, and checks the bindings against the firmware.
pub type Prepare = fn(Table, &Bindings) -> Result<Box<dyn Rig>>;

/// A target that is set up but not yet running.
pub trait Rig {
    /// Starts or attaches to the target. Dropping the result stops all that was started.
    fn connect(&self) -> Result<Box<dyn Target>>;
    /// The tools, devices and bindings that the rig depends on. Changes nothing on a board.
    fn examine(&self) -> Vec<Finding>;

    /// Names each device that has one user at a time.
    fn devices(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether a suite ends sooner on several such targets at once, with the same verdicts.
    fn gains_from_copies(&self) -> bool {
        false
    }

    /// The value of the firmware's enumerator or macro, if that can be told. It is an error if the
    /// firmware is known to lack the name.
    fn constant(&self, _name: &Snippet) -> Result<Option<Value>> {
        Ok(None)
    }

    /// The names that one of [`Bindings::observed`] can take, if that can be told.
    fn names(&self, _observed: usize) -> Option<Vec<&str>> {
        None
    }

    /// The names that an argument of one of [`Bindings::outputs`] can take.
    fn argument_names(&self, _output: usize, _argument: usize) -> Vec<&str> {
        Vec::new()
    }

    /// Gives an emulated UART a serial port on this computer, in place of the console.
    fn expose_uart(&mut self) -> Result<Option<PathBuf>> {
        Ok(None)
    }
}

/// A test is `reset`, `observe`, and then `send`, `observe` for each input.
pub trait Target {
    /// Whether wrong firmware could move or damage something real.
    fn may_be_physical(&self) -> bool;
    /// Restarts the firmware. After a transient error it first connects again.
    fn reset(&mut self) -> Result<()>;
    /// Delivers an input to a target that has settled.
    fn send(&mut self, input: &Event) -> Result<()>;
    /// Runs until the target settles, crashes or runs out of time.
    fn observe(&mut self) -> Result<Observation>;

    /// Long steps give [`crate::Error::Abandoned`] soon after this ends.
    fn set_permit(&mut self, _permit: Permit) {}

    /// Takes what the firmware has printed since this was last called.
    fn console(&mut self) -> String {
        String::new()
    }

    /// Present where a restored state behaves exactly as a replayed one.
    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        None
    }

    fn debugger(&mut self) -> Option<&mut dyn Debugger> {
        None
    }

    fn free_run(&mut self) -> Option<&mut dyn FreeRun> {
        None
    }

    fn lines(&mut self) -> Option<&mut dyn Lines> {
        None
    }

    /// The same whenever the halted target's state is, where its state can be known.
    fn identity(&mut self) -> Result<Option<u64>> {
        Ok(None)
    }
}

/// A program that stops at each of [`Bindings::lines`] after a reset, in place of all steps.
pub trait Lines {
    /// Runs until a bound line has run, for about this much of its own time at most.
    fn advance(&mut self, time: Duration) -> Result<Arrival>;
    /// The variable of the line at which it stands.
    fn read(&mut self) -> Result<Value>;
    fn write(&mut self, value: &Value) -> Result<()>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    #[default]
    Running,
    /// An index into [`Bindings::lines`].
    At(usize),
    /// It has exited with success.
    Ended,
    Crashed {
        cause: String,
        frames: Vec<Frame>,
    },
}

/// Firmware that runs unwatched after a reset, in place of all steps, to be tested from outside.
pub trait FreeRun {
    /// Returns at once. Only [`FreeRun::halt`] may follow.
    fn release(&mut self) -> Result<()>;
    /// Gives where the firmware was, innermost frame first.
    fn halt(&mut self) -> Result<Vec<Frame>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SnapshotId(pub u32);

/// Saved states of a settled target. They outlive resets.
pub trait Snapshots {
    /// About how many steps could run in the time of one save.
    fn cost_in_steps(&self) -> usize;
    /// Saves the state under `id`, in place of any that had it.
    fn save(&mut self, id: SnapshotId) -> Result<()>;
    fn restore(&mut self, id: SnapshotId) -> Result<()>;
}

/// What can be done with a target whose code is visible.
pub trait Debugger {
    /// Takes the place of [`Target::observe`], and also finds where the firmware performed each
    /// output and last changed each observed value. It may be far slower.
    fn observe_closely(&mut self) -> Result<(Observation, Origins)>;
    /// Lets a GDB on the other end control the halted target, until it leaves.
    fn serve_gdb(&mut self, connection: TcpStream) -> Result<()>;
}

/// The source lines behind an observation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origins {
    /// For each output, its caller.
    pub outputs: Vec<Option<Frame>>,
    /// For each observed value that changed in this step, the line that last changed it.
    pub values: Vec<Option<Frame>>,
    /// The lines that the step ran, in order and without repeats, as far as they were followed.
    pub path: Vec<Frame>,
}
