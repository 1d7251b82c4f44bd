//! A diagram as Promela. A region is a variable, and a step takes an event and runs to completion.

mod events;
mod passage;

use std::collections::HashSet;

use mutrig_input::Result;
use mutrig_sdk::File;
use mutrig_sdk::views::chart::{Chart, Kind, RegionId, StateId, Trigger};
use mutrig_vdm::promela::{Process, all, announcement, any, repetition};

use crate::behaviour::{Gauge, Machine, Way};
use crate::hierarchy::Hierarchy;

struct Writer<'a> {
    machine: &'a Machine,
    chart: &'a Chart,
    process: Process<'a>,
    /// The constant of each state. No state is 0.
    states: Vec<String>,
    /// The variable of each region, and that with the state that it was left in.
    regions: Vec<(String, Option<String>)>,
    /// Those of the event that is being answered.
    arguments: Vec<String>,
    /// The points on the way to what is being written.
    points: Vec<StateId>,
}

pub fn promela(machine: &Machine) -> Result<File> {
    let (chart, mut process) = (&machine.chart, Process::new(&machine.program, &machine.position)?);
    if let Some(signal) = chart.events.iter().find(|event| event.signal) {
        return Err(machine
            .position
            .error(format!("the raised event `{}` cannot be exported to Promela", signal.name)));
    } else if machine.has_options {
        return Err(machine
            .position
            .error("edges without a name, and shared states, cannot be exported to Promela"));
    }
    let words = Vec::from_iter(machine.gauges.words());
    // States that share a name need constants of their own.
    let mut named = HashSet::new();
    let constant =
        |word| if named.insert(word) { process.quote(word) } else { process.constant(word) };
    let states = words[..chart.states.len()].iter().copied().map(constant).collect();
    let (regions, arguments, points) = Default::default();
    let mut writer = Writer { machine, chart, process, states, regions, arguments, points };
    writer.declare_regions();
    let is_read = writer.process.reads_supplied();
    for (_, gauge) in machine.gauges.all.iter().filter(|_| is_read) {
        let supplied = match gauge {
            Gauge::States(states) => any(states.iter().map(|&it| writer.is_in(it))),
            &Gauge::Region(region) => writer.shown(region, &words, words[words.len() - 1]),
        };
        writer.process.supplied.push(supplied);
    }

    let mut start = Vec::new();
    for region in chart.regions_of(None).filter(|_| machine.boot.is_some()) {
        start.extend(writer.enter(region, Way::Default)?);
    }
    let mut steps = writer.steps()?;
    let finals = |region| {
        any(chart
            .states_of(region)
            .filter(|&it| chart.states[it].kind == Kind::Final)
            .map(|it| writer.is_in(it)))
    };
    if chart.regions_of(None).all(|region| finals(region) != "false") {
        // To have finished is no deadlock.
        steps.push((
            all(chart.regions_of(None).map(finals)),
            vec![announcement("", "finished", &[])],
        ));
    }
    writer.arguments.clear();
    let eventless =
        writer.selections(Trigger::Eventless, &writer.candidates(Trigger::Eventless))?;
    let settle = Vec::from_iter((!eventless.is_empty()).then(|| repetition(eventless)));
    Ok(writer.process.finish(start, steps, settle))
}

impl Writer<'_> {
    fn variable(&self, state: StateId) -> &str {
        &self.regions[self.chart.states[state].region].0
    }

    fn is_in(&self, state: StateId) -> String {
        format!("{} == {}", self.variable(state), self.states[state])
    }

    fn declare_regions(&mut self) {
        let (chart, mut first) = (self.chart, vec![None; self.chart.regions.len()]);
        for region in chart.regions_of(None).filter(|_| self.machine.boot.is_none()) {
            self.start_quietly(region, None, &mut first);
        }
        for (id, compiled) in self.machine.regions.iter().enumerate() {
            let name = chart.region_name(id);
            let variable = self.process.declare(
                "int",
                "region",
                name,
                first[id].map_or("0", |it: StateId| &self.states[it]),
            );
            let last = compiled.remembers.then(|| self.process.declare("int", "left", name, "0"));
            self.regions.push((variable, last));
        }
    }

    /// Finds the first states of a diagram in which nothing happens on the way to them.
    fn start_quietly(
        &self,
        region: RegionId,
        target: Option<StateId>,
        first: &mut [Option<StateId>],
    ) {
        let initial = self.machine.regions[region].initial;
        let within = |target| self.chart.holder_in(region, target);
        let by_default = || self.arrows(initial?, Trigger::Eventless).first()?.target;
        let target = target.filter(|&it| within(it).is_some()).or_else(by_default);
        first[region] = target.and_then(within).or(initial);
        for &inner in first[region]
            .iter()
            .flat_map(|&state| &self.machine.nodes[state].regions)
            .collect::<Vec<_>>()
        {
            self.start_quietly(inner, target, first);
        }
    }

    /// The name of the region's innermost state, as its gauge reads it.
    fn shown(&mut self, region: RegionId, words: &[&str], inactive: &str) -> String {
        let (mut heads, mut count) = (String::new(), 0);
        for state in self.chart.states_of(region) {
            let name = match self.machine.nodes[state].regions[..] {
                [inner] => self.shown(inner, words, words[state]),
                _ => self.process.quote(words[state]),
            };
            heads += &format!("({} -> {name} : ", self.is_in(state));
            count += 1;
        }
        format!("{heads}{}{}", self.process.quote(inactive), ")".repeat(count))
    }
}
