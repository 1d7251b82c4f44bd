//! PlantUML and Mermaid.

use mutrig_sdk::views::chart::{Chart, Kind, RegionId, StateId, Transition, Trigger};

use crate::Format;
use crate::names::{behaviours, label};

pub fn lines(chart: &Chart, format: Format) -> Vec<String> {
    let mut writer = Writer { chart, mermaid: format == Format::Mermaid, lines: Vec::new() };
    for region in chart.regions_of(None) {
        writer.diagram(region);
    }
    writer.lines
}

struct Writer<'a> {
    chart: &'a Chart,
    mermaid: bool,
    lines: Vec<String>,
}

impl Writer<'_> {
    fn diagram(&mut self, region: RegionId) {
        let (chart, first) = (self.chart, self.lines.is_empty());
        match (self.mermaid, chart.regions[region].name.as_str()) {
            (true, "") => self.lines.push("stateDiagram-v2".into()),
            (true, name) => self.lines.push(format!("---\ntitle: {name}\n---\nstateDiagram-v2")),
            (false, name) => self.lines.push(format!("@startuml {name}").trim_end().into()),
        }
        self.region(region, "");
        let arrows = chart.transitions.iter().filter(|it| chart.diagram(it.source) == region);
        for transition in arrows.filter(|it| self.home(it).is_none()).collect::<Vec<_>>() {
            self.arrow(transition, "");
        }
        if first {
            self.notes(region);
        }
        self.lines.extend((!self.mermaid).then(|| "@enduml".into()));
    }

    fn notes(&mut self, region: RegionId) {
        let chart = self.chart;
        if chart.declarations.span != Default::default() {
            self.note("variables", chart.declarations.text.trim_matches('\n'), region);
        }
        // This note also keeps a reader from guessing at what the drawing means.
        let waits = |it: &&Transition| it.trigger != Trigger::Eventless;
        let mut sources = chart.transitions.iter().filter(waits).map(|it| it.source).peekable();
        if sources.peek().is_none()
            || sources.any(|source| chart.states[source].kind == Kind::Initial)
            || chart.regions.iter().any(|it| chart.regions_of(it.parent).count() > 1)
        {
            let signals = chart.events.iter().filter(|it| it.signal).map(|it| it.name.as_str());
            self.note("signals", &format!("  {}", Vec::from_iter(signals).join(", ")), region);
        }
    }

    fn note(&mut self, name: &str, text: &str, region: RegionId) {
        let named = self.chart.states_of(region).find(|&it| !self.is_star(it));
        self.lines.push(match named.filter(|_| self.mermaid) {
            Some(state) => format!("note right of {}\n  {name}", self.name(state)),
            None => format!("note as {name}"),
        });
        self.lines.extend([text.trim_end().into(), "end note".into()]);
    }

    fn region(&mut self, region: RegionId, indent: &str) {
        let chart = self.chart;
        for state in chart.states_of(region) {
            if !self.is_star(state) {
                self.state(state, indent);
            }
        }
        for transition in &chart.transitions {
            if self.home(transition) == Some(region) {
                self.arrow(transition, indent);
            }
        }
    }

    fn state(&mut self, state: StateId, indent: &str) {
        let name = self.name(state);
        let stereotype = match self.chart.states[state].kind {
            Kind::Plain => "",
            Kind::Initial => " <<start>>",
            Kind::Final => " <<end>>",
            Kind::Choice => " <<choice>>",
            Kind::History => " <<history>>",
            Kind::DeepHistory => " <<history*>>",
        };
        let regions = Vec::from_iter(self.chart.regions_of(Some(state)));
        let brace = if regions.is_empty() { "" } else { " {" };
        self.lines.push(format!("{indent}state {name}{stereotype}{brace}"));
        for (index, &region) in regions.iter().enumerate() {
            self.region(region, &format!("{indent}  "));
            let last = index + 1 == regions.len();
            self.lines.push(format!("{indent}{}", if last { "}" } else { "  --" }));
        }
        for line in behaviours(self.chart, state) {
            self.lines.push(format!("{indent}{name} : {}", self.escaped(&line)));
        }
    }

    fn arrow(&mut self, transition: &Transition, indent: &str) {
        let Some(target) = transition.target else { return };
        let ends = format!("{indent}{} --> {}", self.name(transition.source), self.name(target));
        self.lines.push(match label(self.chart, transition).as_str() {
            "" => ends,
            label => format!("{ends} : {}", self.escaped(label)),
        });
    }

    fn escaped(&self, label: &str) -> String {
        if self.mermaid { label.replace(';', "#59;") } else { label.into() }
    }

    /// The region in which the arrow must be written, because of a `[*]` at one end.
    fn home(&self, transition: &Transition) -> Option<RegionId> {
        let mut ends = [Some(transition.source), transition.target].into_iter().flatten();
        ends.find(|&end| self.is_star(end)).map(|end| self.chart.states[end].region)
    }

    fn is_star(&self, state: StateId) -> bool {
        let state = &self.chart.states[state];
        matches!((state.kind, state.name.as_str()), (Kind::Initial, "") | (Kind::Final, "final"))
    }

    fn name(&self, state: StateId) -> String {
        match self.chart.states[state].name.as_str() {
            _ if self.is_star(state) => "[*]".into(),
            "" => format!("history_{state}"),
            name if pattern!(r"^[\w.]+$").is_match(name) => name.into(),
            name => format!("\"{name}\""),
        }
    }
}
