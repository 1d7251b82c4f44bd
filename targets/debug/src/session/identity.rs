//! Tells when the firmware is in a state that it was in before.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3;

use super::Session;
use super::stack::shown;
use crate::{Architecture, PortError, PortResult, Register};

/// Reading more after each step would cost more than it saves.
const MAX_BYTES: u64 = 256 << 10;
/// SysTick's current value. While that runs, no state comes twice.
const SYST_CVR: u64 = 0xe000_e018;
/// The most that is read above the stack pointer, if the top of the stack is not known.
const STACK: u64 = 4096;

impl Session {
    pub(super) fn digest(&mut self) -> PortResult<Option<u64>> {
        let architecture = self.plan.firmware.architecture();
        let memory = match self.port.digest_memory()? {
            _ if self.port.may_be_physical() => None,
            None if !architecture.is_host() => self.digest_ram()?,
            memory => memory,
        };
        let Some(memory) = memory else { return Ok(None) };
        let mut hasher = Xxh3::with_seed(memory);
        let others = [Register::Pc, Register::Status, Register::ProcessStack];
        for register in architecture.general_registers().chain(others) {
            shown(self.port.register(register))?.hash(&mut hasher);
        }
        format!("{:?}", self.state.results).hash(&mut hasher);
        Ok(Some(hasher.finish()))
    }

    /// The variables and the live part of the stack.
    fn digest_ram(&mut self) -> PortResult<Option<u64>> {
        let (pointer, firmware) = (self.stack_pointer()?, &self.plan.firmware);
        let writable = firmware.layout.sections.iter().filter(|section| section.writable);
        let mut ranges = Vec::from_iter(writable.map(|section| section.range.clone()));
        if firmware.layout.has_heap()
            || ranges.iter().map(|it| it.end - it.start).sum::<u64>() > MAX_BYTES
        {
            return Ok(None);
        }
        ranges.extend(
            (firmware.architecture() == Architecture::CortexM).then_some(SYST_CVR..SYST_CVR + 4),
        );
        let mut buffers =
            Vec::from_iter(ranges.iter().map(|it| vec![0; (it.end - it.start) as usize]));
        let starts = ranges.iter().map(|range| range.start);
        match self
            .port
            .read(&mut Vec::from_iter(starts.zip(buffers.iter_mut().map(Vec::as_mut_slice))))
        {
            Err(PortError::NoMemory(_)) => return Ok(None),
            read => read?,
        }
        if ranges.iter().all(|range| !range.contains(&pointer)) {
            let Some(stack) = self.live_stack(pointer)? else { return Ok(None) };
            buffers.push(stack);
        }
        Ok(Some(xxhash_rust::xxh3::xxh3_64(&buffers.concat())))
    }

    fn live_stack(&mut self, pointer: u64) -> PortResult<Option<Vec<u8>>> {
        let top = self.stack_top.filter(|top| (pointer..=pointer + MAX_BYTES).contains(top));
        let mut bytes = vec![0; top.map_or(STACK, |top| top - pointer) as usize];
        match self.port.read(&mut [(pointer, &mut bytes)]) {
            Err(PortError::NoMemory(_)) => Ok(None),
            read => read.map(|()| Some(bytes)),
        }
    }
}
