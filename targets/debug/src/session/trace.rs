//! Follows a step instruction by instruction, for the source lines behind what it shows.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use mutrig_target::{Origins, Value};

use crate::firmware::Scope;
use crate::plan::{Plan, Readings};
use crate::{DebugPort, PortResult, Register, Stop};

/// The rest of a longer step runs at full speed.
const MAX_INSTRUCTIONS: u32 = 200_000;
const MAX_TIME: Duration = Duration::from_secs(5);

pub struct Trace {
    pub origins: Origins,
    /// For each observed value that needs no locals: how to read it, and what it last was.
    watched: Vec<(usize, Readings, Vec<Value>)>,
    lines: HashSet<(PathBuf, u32)>,
    instructions: u32,
    start: Instant,
    /// Whether the core stands at a breakpoint that has been reported.
    is_reported: bool,
}

impl Trace {
    pub fn new(port: &mut dyn DebugPort, plan: &Plan, is_reported: bool) -> PortResult<Self> {
        let (observed, mut watched) = (&plan.bindings.observed, Vec::new());
        for (index, one) in observed.chunks(1).enumerate() {
            if let Ok(readings) = Readings::new(one, Scope::global(&plan.firmware)) {
                let values = readings.read(port)?;
                watched.push((index, readings, values));
            }
        }
        let origins = Origins { values: vec![None; observed.len()], ..Origins::default() };
        let (lines, start) = (HashSet::new(), Instant::now());
        Ok(Self { origins, watched, lines, instructions: 0, start, is_reported })
    }

    /// Takes the place of [`DebugPort::resume`].
    pub fn follow(
        &mut self,
        port: &mut dyn DebugPort,
        plan: &Plan,
        armed: &[u64],
        timeout: Duration,
    ) -> PortResult<Stop> {
        let mut pc = port.register(Register::Pc)?;
        while (self.is_reported || !armed.contains(&pc))
            && self.instructions < MAX_INSTRUCTIONS
            && self.start.elapsed() < MAX_TIME
        {
            let frame = plan.firmware.frames_at(pc.wrapping_sub(port.load_bias())).swap_remove(0);
            pc = match port.step()? {
                Stop::Paused(pc) => pc,
                stop => return Ok(stop),
            };
            (self.instructions, self.is_reported) = (self.instructions + 1, false);
            for (index, readings, last) in &mut self.watched {
                let values = readings.read(port)?;
                if values != *last {
                    (*last, self.origins.values[*index]) = (values, Some(frame.clone()));
                }
            }
            if frame.line.clone().is_some_and(|line| self.lines.insert(line)) {
                self.origins.path.push(frame);
            }
        }
        self.is_reported = true;
        port.resume(timeout)
    }
}
