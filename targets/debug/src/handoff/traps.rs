//! The breakpoints and watchpoints that GDB asks for.

use std::ops::Range;

use gdbstub::target::TargetResult;
use gdbstub::target::ext::breakpoints::*;

use super::session::{Session, answer};
use crate::DebugPort;

/// Each is here once for each time that GDB asked for it.
#[derive(Default)]
pub struct Traps {
    breakpoints: Vec<u64>,
    watched: Vec<Range<u64>>,
}

impl Traps {
    pub fn armed(&self) -> Vec<u64> {
        let mut addresses = self.breakpoints.clone();
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    /// What the watched ranges hold, as far as it can be read.
    pub fn contents(&self, port: &mut dyn DebugPort) -> Vec<Option<Vec<u8>>> {
        let read = |range: &Range<u64>| {
            let mut bytes = vec![0; range.clone().count()];
            port.read(&mut [(range.start, &mut bytes)]).ok().map(|()| bytes)
        };
        self.watched.iter().map(read).collect()
    }

    /// GDB must be told which watchpoint fired, and a port does not say.
    pub fn written(&self, before: &[Option<Vec<u8>>], port: &mut dyn DebugPort) -> u64 {
        let changed = self.contents(port).iter().zip(before).position(|(new, old)| new != old);
        self.watched.get(changed.unwrap_or(0)).map_or(0, |range| range.start)
    }

    fn disjoint_ranges(&self) -> Vec<Range<u64>> {
        let mut ranges = self.watched.clone();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        ranges
    }
}

fn remove<T: PartialEq>(list: &mut Vec<T>, item: &T) -> bool {
    list.iter().position(|other| other == item).map(|index| list.swap_remove(index)).is_some()
}

impl Breakpoints for Session<'_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Session<'_> {
    fn add_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        let breakpoints = &mut self.traps.breakpoints;
        let has_room = self.port.breakpoint_limit().is_none_or(|limit| breakpoints.len() < limit);
        breakpoints.extend(has_room.then_some(address));
        Ok(has_room)
    }

    fn remove_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        Ok(remove(&mut self.traps.breakpoints, &address))
    }
}

/// The port chooses the kind.
impl HwBreakpoint for Session<'_> {
    fn add_hw_breakpoint(&mut self, address: u64, kind: usize) -> TargetResult<bool, Self> {
        self.add_sw_breakpoint(address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u64, kind: usize) -> TargetResult<bool, Self> {
        self.remove_sw_breakpoint(address, kind)
    }
}

impl HwWatchpoint for Session<'_> {
    fn add_hw_watchpoint(
        &mut self,
        at: u64,
        size: u64,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        if kind != WatchKind::Write {
            return Ok(false);
        }
        self.traps.watched.push(at..at.saturating_add(size));
        let result = self.port.watch(&self.traps.disjoint_ranges());
        answer(result.inspect_err(|_| _ = self.traps.watched.pop())).map(|()| true)
    }

    fn remove_hw_watchpoint(
        &mut self,
        at: u64,
        size: u64,
        _: WatchKind,
    ) -> TargetResult<bool, Self> {
        let was_there = remove(&mut self.traps.watched, &(at..at.saturating_add(size)));
        answer(self.port.watch(&self.traps.disjoint_ranges())).map(|()| was_there)
    }
}
