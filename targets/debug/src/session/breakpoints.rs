//! What is armed on the way to each location.

use std::collections::BTreeMap;

use mutrig_input::Result;

use crate::plan::{Plan, Trap, TriggerId};
use crate::{DebugPort, PortResult};

pub struct Breakpoints {
    /// By the goal. A call and a wait have none.
    sets: BTreeMap<Option<TriggerId>, Set>,
    /// Both have the load bias.
    pub armed: Vec<u64>,
    wanted: Vec<u64>,
}

struct Set {
    addresses: Vec<u64>,
    /// Where a reset shows, if that fits too.
    reset: Option<u64>,
}

impl Breakpoints {
    pub fn new(plan: &Plan, port: &dyn DebugPort) -> Result<Self> {
        let goals = (plan.always_watched()..plan.triggers.len()).map(Some).chain([None]);
        let sets =
            goals.map(|goal| Ok((goal, Set::new(plan, port, goal)?))).collect::<Result<_>>()?;
        Ok(Self { sets, armed: Vec::new(), wanted: Vec::new() })
    }

    /// Those of `optional` are left out unless they fit.
    pub fn arm(
        &mut self,
        port: &mut dyn DebugPort,
        goal: Option<TriggerId>,
        is_booting: bool,
        ends: impl Iterator<Item = u64>,
        optional: &[u64],
    ) -> PortResult<()> {
        let (Set { addresses, reset }, bias) = (&self.sets[&goal], port.load_bias());
        let addresses = addresses.iter().copied().chain(reset.filter(|_| !is_booting)).chain(ends);
        self.wanted.clear();
        self.wanted.extend(addresses.map(|address| address.wrapping_add(bias)));
        let spare = port.breakpoint_limit().unwrap_or(usize::MAX).saturating_sub(self.wanted.len());
        self.wanted.extend(optional.iter().take(spare).map(|address| address.wrapping_add(bias)));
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

impl Set {
    fn new(plan: &Plan, port: &dyn DebugPort, goal: Option<TriggerId>) -> Result<Self> {
        let triggers = || plan.watched(goal).map(|id| &plan.triggers[id]);
        let mut addresses: Vec<_> =
            triggers().flat_map(|it| &it.sites).map(|it| it.address).collect();
        addresses.sort_unstable();
        addresses.dedup();
        let to_return = usize::from(
            goal.is_none() && plan.actions.iter().any(|it| it.call.is_some() || it.irq.is_some()),
        );
        let needed = addresses.len()
            + to_return
            + triggers().map(|it| it.breakpoints_to_end()).sum::<usize>();
        let limit = port.breakpoint_limit().unwrap_or(usize::MAX);
        let mut spare = limit.checked_sub(needed).ok_or_else(|| {
            let at = goal.map_or(&plan.bindings.at, |goal| &plan.triggers[goal].text.at);
            let message = format!("a step and its outputs take {needed} breakpoints, and the core has {limit}");
            at.error(message).help("bind one shared function that is not inlined, and tell the outputs apart with `if`")
        })?;
        let mut reset = None;
        for &(address, trap) in &plan.traps {
            match trap {
                _ if spare == 0 || addresses.contains(&address) => continue,
                Trap::Fault if port.catches_faults() => continue,
                Trap::Fault => addresses.push(address),
                Trap::Reset => reset = Some(address),
            }
            spare -= 1;
        }
        addresses.sort_unstable();
        Ok(Self { addresses, reset })
    }
}
