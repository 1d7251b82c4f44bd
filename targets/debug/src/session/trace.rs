//! Follows a step instruction by instruction, for the source lines behind what it shows.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use mutrig_target::{Origins, Value};

use crate::plan::{Plan, Readings};
use crate::{DebugPort, PortResult, Register, Stop};

/// The rest of a longer step runs at full speed.
const MAX_INSTRUCTIONS: u32 = 200_000;
const MAX_TIME: Duration = Duration::from_secs(5);

pub struct Trace {
    pub origins: Origins,
    readings: Readings,
    lines: HashSet<(PathBuf, u32)>,
    instructions: u32,
    start: Instant,
    /// The breakpoint that was reported last, until the core leaves it.
    reported: Option<u64>,
}

impl Trace {
    pub fn new(plan: &Plan, reported: Option<u64>) -> Self {
        let observed = &plan.bindings.observed;
        Self {
            origins: Origins { values: vec![None; observed.len()], ..Origins::default() },
            readings: Readings::anywhere(observed, &plan.firmware),
            lines: HashSet::new(),
            instructions: 0,
            start: Instant::now(),
            reported,
        }
    }

    /// Takes the place of [`DebugPort::resume`].
    pub fn follow(
        &mut self,
        port: &mut dyn DebugPort,
        plan: &Plan,
        armed: &[u64],
        timeout: Duration,
    ) -> PortResult<Stop> {
        let (mut pc, mut values) = (port.register(Register::Pc)?, self.readings.read(port)?);
        while (self.reported.take() == Some(pc) || !armed.contains(&pc))
            && self.instructions < MAX_INSTRUCTIONS
            && self.start.elapsed() < MAX_TIME
        {
            let stop = port.step()?;
            values = self.note(port, plan, pc, &values)?;
            let Stop::Paused(next) = stop else { return Ok(stop) };
            pc = next;
        }
        let stop = port.resume(timeout)?;
        self.reported = if let Stop::Breakpoint(pc) = stop { Some(pc) } else { None };
        Ok(stop)
    }

    /// Notes what the instruction at `pc` has done, and gives the new values.
    fn note(
        &mut self,
        port: &mut dyn DebugPort,
        plan: &Plan,
        pc: u64,
        old: &[Value],
    ) -> PortResult<Vec<Value>> {
        let frame = plan.firmware.frames_at(pc.wrapping_sub(port.load_bias())).swap_remove(0);
        let new = self.readings.read(port)?;
        for ((old, new), origin) in old.iter().zip(&new).zip(&mut self.origins.values) {
            if old != new {
                *origin = Some(frame.clone());
            }
        }
        if frame.line.clone().is_some_and(|line| self.lines.insert(line)) {
            self.origins.path.push(frame);
        }
        self.instructions += 1;
        Ok(new)
    }
}
