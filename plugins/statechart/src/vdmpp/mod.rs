//! A diagram as a VDM++ class. A region is a variable, and an event is an operation that runs to
//! completion and says whether anything fired. Of transitions that compete, the first fires.

mod events;
mod passage;

use mutrig_input::Result;
use mutrig_sdk::File;
use mutrig_sdk::views::chart::{Chart, Event, Kind, RegionId, StateId, Trigger};
use mutrig_vdm::vdmpp::{Class, Parameters, cases};

use crate::behaviour::{Gauge, Machine, Way};
use crate::hierarchy::Hierarchy;
use crate::listing::{Scope, scopes};
use crate::names::distinct;

struct Writer<'a> {
    machine: &'a Machine,
    chart: &'a Chart,
    class: Class<'a>,
    /// The quote of each state, and last that of no state.
    quotes: Vec<String>,
    regions: Vec<Region>,
    /// The operation of each point that is left at once.
    points: Vec<Option<(String, Parameters)>>,
    /// The operation that takes eventless transitions and signals, if there are any.
    settle: Option<String>,
}

struct Region {
    variable: String,
    /// The variable with the state that it was left in.
    last: Option<String>,
    /// The operation that leaves it, if that takes more than an assignment.
    leave: Option<String>,
}

pub fn vdmpp(machine: &Machine, name: &str) -> Result<File> {
    let (chart, mut class) = (&machine.chart, Class::new(&machine.program));
    let events = Vec::from_iter(chart.events.iter().map(|it| class.member(&it.name)));
    class.raised.extend(chart.events.iter().filter(|it| it.signal).map(|it| it.name.clone()));
    let (words, state_type) = (Vec::from_iter(machine.gauges.words()), class.member("State"));
    // States that share a name need quotes of their own, and none may take that of no state.
    let own = distinct(
        words.iter().rev().take(1).chain(&words[..chart.states.len()]).map(|it| it.to_string()),
    );
    let mut quotes = Vec::from_iter(own.iter().map(|it| class.quote(it)));
    class.add_type(&state_type, &quotes.join(" | "));
    quotes.rotate_left(1);

    let (regions, points, settle) = Default::default();
    let mut writer = Writer { machine, chart, class, quotes, regions, points, settle };
    writer.declare_regions(&state_type);
    writer.declare_gauges(&state_type, &words);
    writer.declare_points();
    let automatic =
        !writer.candidates(Trigger::Eventless).is_empty() || !writer.class.raised.is_empty();
    writer.settle = automatic.then(|| writer.class.member("settle"));

    writer.write_events(&events)?;
    writer.write_passages();
    let none = Parameters::default();
    let mut start =
        Vec::from_iter(chart.regions_of(None).flat_map(|it| writer.enter(it, Way::Default, &none)));
    start.extend(writer.settle.iter().map(|it| format!("{it}()")));
    Ok(writer.class.finish(name, start))
}

impl Writer<'_> {
    fn none(&self) -> &str {
        &self.quotes[self.chart.states.len()]
    }

    fn is_in(&self, state: StateId) -> String {
        format!(
            "{} = {}",
            self.regions[self.chart.states[state].region].variable, self.quotes[state]
        )
    }

    fn declare_regions(&mut self, state_type: &str) {
        let (chart, none) = (self.chart, self.none().to_owned());
        for (id, compiled) in self.machine.regions.iter().enumerate() {
            let name = chart.region_name(id);
            let mut member = |verb: &str| self.class.member(&format!("{verb}_{name}"));
            let remembers = compiled.remembers;
            let busy = |it: StateId| {
                !chart.states[it].exit.is_empty() || !self.machine.nodes[it].regions.is_empty()
            };
            let (variable, last) = (member("in"), remembers.then(|| member("last")));
            let leave = (remembers || chart.states_of(id).any(busy)).then(|| member("leave"));
            last.iter()
                .chain([&variable])
                .for_each(|it| self.class.add_variable(it, state_type, &none));
            self.regions.push(Region { variable, last, leave });
        }
    }

    fn declare_gauges(&mut self, state_type: &str, words: &[&str]) {
        for (name, gauge) in &self.machine.gauges.all {
            let supplied = match gauge {
                Gauge::States(states) => {
                    format!(
                        "({})",
                        Vec::from_iter(states.iter().map(|&it| self.is_in(it))).join(" or ")
                    )
                }
                &Gauge::Region(region) => {
                    let name = self.class.member(name);
                    let body = format!("return {}", self.shown(region, words));
                    self.class.add_operation(
                        "public pure",
                        &name,
                        &Parameters::default(),
                        state_type,
                        &body,
                    );
                    format!("{name}()")
                }
            };
            self.class.supplied.push(supplied);
        }
    }

    /// The name of the region's innermost state, as its gauge reads it.
    fn shown(&mut self, region: RegionId, words: &[&str]) -> String {
        let mut alternatives = Vec::new();
        for state in self.chart.states_of(region) {
            let mut shown = self.class.quote(words[state]);
            if let [inner] = self.machine.nodes[state].regions[..] {
                let deeper = self.shown(inner, words);
                shown = format!(
                    "if {} = {} then {shown} else {deeper}",
                    self.regions[inner].variable,
                    self.none()
                );
            }
            alternatives
                .extend((shown != self.quotes[state]).then(|| (self.quotes[state].clone(), shown)));
        }
        let variable = self.regions[region].variable.clone();
        if alternatives.is_empty() {
            return variable;
        }
        alternatives.push(("others".into(), variable.clone()));
        cases(&variable, alternatives)
    }

    fn declare_points(&mut self) {
        let scopes = scopes(self.chart);
        for (state, scope) in self.chart.states.iter().zip(scopes) {
            let shared = |it: &Event| matches!(scope, Scope::Parameters(code) if code.text == it.parameters.text);
            let event = self.chart.events.iter().position(shared);
            let parameters = event.map(|it| self.parameters(it)).unwrap_or_default();
            let name = if state.kind == Kind::Initial { "initial" } else { &state.name };
            let point = (!state.kind.is_proper())
                .then(|| (self.class.member(&format!("from_{name}")), parameters));
            self.points.push(point);
        }
    }
}
