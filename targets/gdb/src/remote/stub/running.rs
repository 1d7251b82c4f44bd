//! The commands that are answered only when the target stops.

use std::time::{Duration, Instant};

use mutrig_debug::PortResult;

use super::{Stub, output, refusal};
use crate::remote::{PATIENCE, Signal, StopReply, broken, unexpected};

impl Stub {
    /// Lets all threads run, and passes a signal to the one that stopped.
    pub fn resume(&mut self, thread: Option<&str>, signal: Signal) -> PortResult<()> {
        self.start(match (self.has_vcont, thread, signal.0) {
            (true, _, 0) => "vCont;c".into(),
            (true, Some(thread), signal) => format!("vCont;C{signal:02x}:{thread};c"),
            (false, _, 0) => "c".into(),
            (_, _, signal) => format!("C{signal:02x}"),
        })
    }

    /// Lets one thread run one instruction.
    pub fn step(&mut self, thread: Option<&str>) -> PortResult<()> {
        self.start(match (self.has_vcont, thread) {
            (true, Some(thread)) => format!("vCont;s:{thread}"),
            (true, None) => "vCont;s".into(),
            (false, _) => "s".into(),
        })
    }

    /// Sends a request that is answered by a stop. Nothing may follow it, since QEMU takes any
    /// byte for an interrupt.
    pub fn start(&mut self, request: String) -> PortResult<()> {
        self.foreseen.clear();
        self.is_interrupting = false;
        if self.held.len() >= self.depth {
            self.flush()?;
        }
        let held = std::mem::take(&mut self.held);
        self.link.send(held.iter().map(|(held, _)| held.as_slice()).chain([request.as_bytes()]))?;
        let replies = held.iter().map(|_| self.reply()).collect::<PortResult<Vec<_>>>()?;
        let Some(refusal) = refusal(held, &replies) else { return Ok(()) };
        self.interrupt()?;
        self.stopped()?;
        Err(refusal)
    }

    pub fn interrupt(&mut self) -> PortResult<()> {
        self.is_interrupting = true;
        self.link.interrupt()
    }

    /// Waits for the target to stop, for at most that long.
    pub fn wait(&mut self, time: Duration) -> PortResult<Option<StopReply>> {
        let deadline = Instant::now() + time;
        while let Some(reply) = self.link.receive(deadline)? {
            if let Some(text) = output(&reply) {
                self.console.push(&text);
            } else if let Some(call) = reply.strip_prefix(b"F") {
                self.serve_call(call)?;
            } else {
                let stop = StopReply::parse(&reply);
                return stop.map(Some).ok_or_else(|| unexpected(&reply, "a stop"));
            }
            if Instant::now() > deadline {
                break;
            }
        }
        Ok(None)
    }

    /// Waits for a stop that must come.
    pub fn stopped(&mut self) -> PortResult<StopReply> {
        self.wait(PATIENCE)?.ok_or_else(|| broken("cannot halt its target"))
    }
}
