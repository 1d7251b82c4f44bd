//! What is armed on the way to each location.

use mutrig_input::Result;

use crate::plan::{Plan, Trap, TriggerId};
use crate::{DebugPort, PortResult};

pub struct Breakpoints {
    /// For each trigger as the goal: the addresses, and the one that shows a reset if it fits.
    sets: Vec<(Vec<u64>, Option<u64>)>,
    /// Both have the load bias.
    pub armed: Vec<u64>,
    wanted: Vec<u64>,
}

impl Breakpoints {
    pub fn new(plan: &Plan, port: &dyn DebugPort) -> Result<Self> {
        let limit = port.breakpoint_limit().unwrap_or(usize::MAX);
        let set = |goal: TriggerId| {
            let triggers = || plan.watched(goal).map(|id| &plan.triggers[id]);
            let mut set: Vec<_> =
                triggers().flat_map(|it| &it.sites).map(|it| it.address).collect();
            set.sort_unstable();
            set.dedup();
            let needed = set.len() + triggers().map(|it| it.breakpoints_to_end()).sum::<usize>();
            let Some(mut spare) = limit.checked_sub(needed) else {
                let text = &plan.triggers[goal].text;
                let message = format!(
                    "watching `{}` and the outputs takes {needed} breakpoints, and the core has {limit}",
                    text.text
                );
                return Err(text.error(message).help(
                    "bind one shared function that is not inlined, and tell the outputs apart with `if`",
                ));
            };
            let mut reset = None;
            for &(address, trap) in &plan.traps {
                match trap {
                    _ if spare == 0 || set.contains(&address) => continue,
                    Trap::Fault if port.catches_faults() => continue,
                    Trap::Fault => set.push(address),
                    Trap::Reset => reset = Some(address),
                }
                spare -= 1;
            }
            Ok((set, reset))
        };
        // The goals come last, and make the better place for an error.
        let mut sets = (0..plan.triggers.len()).rev().map(set).collect::<Result<Vec<_>>>()?;
        sets.reverse();
        Ok(Self { sets, armed: Vec::new(), wanted: Vec::new() })
    }

    pub fn arm(
        &mut self,
        port: &mut dyn DebugPort,
        goal: TriggerId,
        is_booting: bool,
        ends: impl Iterator<Item = u64>,
    ) -> PortResult<()> {
        let ((set, reset), bias) = (&self.sets[goal], port.load_bias());
        let addresses = set.iter().copied().chain(reset.filter(|_| !is_booting)).chain(ends);
        self.wanted.clear();
        self.wanted.extend(addresses.map(|address| address.wrapping_add(bias)));
        self.wanted.sort_unstable();
        self.wanted.dedup();
        if self.wanted != self.armed {
            self.armed.clear();
            port.arm(&self.wanted)?;
            std::mem::swap(&mut self.armed, &mut self.wanted);
        }
        Ok(())
    }
}
