//! A campaign's bindings, resolved in the firmware. Whatever can be refused is refused here.

mod action;
mod findings;
mod observed;
mod traps;
mod trigger;

use std::collections::BTreeMap;

use mutrig_input::{Diagnostic, Result, Snippet};
use mutrig_target::Bindings;
use mutrig_target::bindings::{Location, Sign};

pub use action::Action;
pub use observed::Readings;
pub use traps::Trap;
pub use trigger::{Args, Scoped, Trigger};

use crate::firmware::Firmware;

/// An index into [`Plan::triggers`].
pub type TriggerId = usize;

pub struct Plan {
    pub firmware: Firmware,
    pub bindings: Bindings,
    /// The outputs come first, in the order of their bindings.
    pub triggers: Vec<Trigger>,
    pub input: Option<TriggerId>,
    pub settled: Option<TriggerId>,
    pub actions: Vec<Action>,
    /// For each place where a step can end.
    pub readings: BTreeMap<TriggerId, Scoped<Readings>>,
    pub traps: Vec<(u64, Trap)>,
}

impl Plan {
    pub fn new(firmware: Firmware, bindings: &Bindings) -> Result<Self> {
        let is_plain = |it: &mutrig_target::bindings::Input| {
            (it.call.is_none() && it.irq.is_none())
                && (it.wait, it.reset, it.repeat) == (None, None, 1)
        };
        if !bindings.inputs.iter().all(is_plain)
            || bindings.outputs.iter().any(|it| !it.args.is_empty())
            || !bindings.crash.is_empty()
            || !bindings.watched.is_empty()
        {
            return Err(bindings
                .at
                .error("of the kinds of input and output, only `set` and `at` are served"));
        }
        let outputs = bindings.outputs.iter().map(|output| match &output.sign {
            Sign::Arrival(location) => Trigger::new(&firmware, location, &[]),
            Sign::Reply(pattern) => Err(needs_serial(pattern)),
        });
        let mut plan = Self {
            triggers: outputs.collect::<Result<_>>()?,
            traps: traps::find(&firmware),
            firmware,
            bindings: bindings.clone(),
            input: None,
            settled: None,
            actions: Vec::new(),
            readings: BTreeMap::new(),
        };
        plan.input = plan.add_location(&bindings.input)?;
        plan.settled = plan.add_location(&bindings.settled)?;
        for input in &bindings.inputs {
            let action = Action::new(input, &mut plan)?;
            plan.actions.push(action);
        }
        let is_empty = bindings.outputs.is_empty() && bindings.observed.is_empty();
        if plan.rest().is_none() && !is_empty {
            let error = bindings.at.error("nothing says where a step ends");
            return Err(error.help("add `input` or `settled` to [bind]"));
        }
        for end in plan.actions.iter().map(|action| action.end).chain(plan.rest()) {
            if !plan.readings.contains_key(&end) {
                plan.readings.insert(end, plan.readings_at(end)?);
            }
        }
        // A boot may also end there, if the observed values can be read.
        if let Some(input) = plan.input
            && let Ok(readings) = plan.readings_at(input)
        {
            plan.readings.insert(input, readings);
        }
        Ok(plan)
    }

    /// Where a step ends that has no input of ours, such as the boot.
    pub fn rest(&self) -> Option<TriggerId> {
        let first = self.actions.first().map(|action| action.input.unwrap_or(action.end));
        self.settled.or(self.input).or(first)
    }

    pub fn outputs(&self) -> std::ops::Range<TriggerId> {
        0..self.bindings.outputs.len()
    }

    /// What is watched on the way to a goal.
    pub fn watched(&self, goal: TriggerId) -> impl Iterator<Item = TriggerId> + use<> {
        self.outputs().chain((!self.outputs().contains(&goal)).then_some(goal))
    }

    fn add_location(&mut self, location: &Option<Location>) -> Result<Option<TriggerId>> {
        let Some(location) = location else { return Ok(None) };
        self.triggers.push(Trigger::new(&self.firmware, location, &[])?);
        Ok(Some(self.triggers.len() - 1))
    }

    fn readings_at(&self, end: TriggerId) -> Result<Scoped<Readings>> {
        self.triggers[end].compile(&self.firmware, |it| Readings::new(&self.bindings.observed, it))
    }
}

fn needs_serial(pattern: &Snippet) -> Diagnostic {
    pattern.error("`reply` needs a serial port").help("use `kind = \"serial\"`")
}
