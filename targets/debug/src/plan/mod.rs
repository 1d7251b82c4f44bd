//! A campaign's bindings, resolved in the firmware. Whatever can be refused is refused here.

mod action;
mod call;
mod convention;
mod findings;
mod line;
mod observed;
mod reset;
mod traps;
mod trigger;

use std::collections::BTreeMap;

use mutrig_input::{Diagnostic, Item, Result, Snippet};
use mutrig_target::bindings::{Location, Sign};
use mutrig_target::{Bindings, Value};

pub use action::Action;
pub use call::Call;
pub use line::{VALUE, Variable};
pub use observed::{Readings, compile as compile_observed};
pub use reset::Reset;
pub use traps::Trap;
pub use trigger::{Args, Scoped, Trigger};

use crate::firmware::{Firmware, Scope};

/// An index into [`Plan::triggers`].
pub type TriggerId = usize;

pub struct Plan {
    pub firmware: Firmware,
    pub bindings: Bindings,
    /// The outputs in the order of their bindings, then those of `crash`, the lines, and the goals.
    pub triggers: Vec<Trigger>,
    /// One for each of the lines.
    pub variables: Vec<Scoped<Variable>>,
    pub input: Option<TriggerId>,
    pub settled: Option<TriggerId>,
    pub actions: Vec<Action>,
    /// For each place where a step can end.
    pub readings: BTreeMap<TriggerId, Scoped<Readings>>,
    /// The observed values that calls give, each with what it is before the first.
    pub results: BTreeMap<usize, Value>,
    pub reset: Reset,
    /// The address and rank of each site, with its trigger and its index there. Sorted.
    sites: Vec<(u64, usize, TriggerId, usize)>,
    /// An instruction that only returns.
    pub empty_function: Option<u64>,
    pub traps: Vec<(u64, Trap)>,
}

impl Plan {
    pub fn new(mut firmware: Firmware, bindings: &Bindings, reset: Option<Item>) -> Result<Self> {
        firmware.lets = bindings.lets.clone();
        let outputs = bindings.outputs.iter().map(|output| match &output.sign {
            Sign::Arrival(location) => Trigger::output(&firmware, location, &output.args),
            Sign::Reply(pattern) => Err(needs_serial(pattern)),
        });
        let crashes = bindings.crash.iter().map(|location| Trigger::crash(&firmware, location));
        let lines = bindings.lines.iter().map(|place| line::resolve(&firmware, place));
        let (lines, variables): (Vec<_>, _) = lines.collect::<Result<_>>()?;
        let mut plan = Self {
            triggers: outputs
                .chain(crashes)
                .chain(lines.into_iter().map(Ok))
                .collect::<Result<_>>()?,
            variables,
            results: BTreeMap::new(),
            reset: reset.map(|item| Reset::new(item, &firmware)).transpose()?.unwrap_or_default(),
            traps: traps::find(&firmware),
            empty_function: call::empty_function(&firmware),
            firmware,
            bindings: bindings.clone(),
            sites: Vec::new(),
            input: None,
            settled: None,
            actions: Vec::new(),
            readings: BTreeMap::new(),
        };
        plan.input = plan.add_location(&bindings.input)?;
        plan.settled = plan.add_location(&bindings.settled)?;
        for input in &bindings.inputs {
            let action = Action::new(input, &mut plan)?;
            let results = action.call.iter().flat_map(|call| &call.first().results);
            plan.results.extend(results.map(|(index, result)| (*index, result.show(0))));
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
        for (id, trigger) in plan.triggers.iter().enumerate() {
            let sites = trigger.sites.iter().zip(0..);
            plan.sites.extend(sites.map(|(site, index)| (site.address, site.rank, id, index)));
        }
        plan.sites.sort_unstable();
        Ok(plan)
    }

    /// Where a step ends that has no input of ours, such as the boot.
    pub fn rest(&self) -> Option<TriggerId> {
        let first = self.actions.first().map(|action| action.input.unwrap_or(action.end));
        self.settled.or(self.input).or(first)
    }

    /// How many of the triggers are no goals.
    pub fn always_watched(&self) -> usize {
        self.first_line() + self.bindings.lines.len()
    }

    pub fn first_line(&self) -> TriggerId {
        self.bindings.outputs.len() + self.bindings.crash.len()
    }

    /// What is watched on the way to a goal.
    pub fn watched(&self, goal: Option<TriggerId>) -> impl Iterator<Item = TriggerId> + use<> {
        (0..self.always_watched()).chain(goal)
    }

    /// The watched triggers that have a site at an address, in order, each with that site's index.
    pub fn sites_at(
        &self,
        address: u64,
        goal: Option<TriggerId>,
    ) -> impl Iterator<Item = (TriggerId, usize)> {
        let from = &self.sites[self.sites.partition_point(|site| site.0 < address)..];
        let here = from
            .iter()
            .take_while(move |site| site.0 == address)
            .map(|&(.., id, index)| (id, index));
        here.filter(move |&(id, _)| id < self.always_watched() || Some(id) == goal)
    }

    /// Compiles for where a trigger fires, or else for anywhere.
    fn compile<T>(
        &self,
        at: Option<TriggerId>,
        compile: impl Fn(Scope<'_>) -> Result<T>,
    ) -> Result<Scoped<T>> {
        match at.map(|id| &self.triggers[id]) {
            Some(trigger) => Scoped::new(&self.firmware, &trigger.sites, trigger.after, compile),
            None => compile(Scope::global(&self.firmware)).map(Scoped::anywhere),
        }
    }

    fn add_location(&mut self, location: &Option<Location>) -> Result<Option<TriggerId>> {
        let Some(location) = location else { return Ok(None) };
        self.triggers.push(Trigger::goal(&self.firmware, location)?);
        Ok(Some(self.triggers.len() - 1))
    }

    fn readings_at(&self, end: TriggerId) -> Result<Scoped<Readings>> {
        self.compile(Some(end), |it| Readings::new(&self.bindings.observed, it))
    }
}

fn needs_serial(pattern: &Snippet) -> Diagnostic {
    pattern.error("`reply` needs a serial port").help("use `kind = \"serial\"`")
}
