//! The parts of a chart, in words.

use std::collections::HashMap;

use mutrig_sdk::views::chart::{Chart, Guard, Kind, Site, StateId, Statement, Transition, Trigger};

/// Names that tell the states apart, and the transitions. They do not change when another part of
/// the file does.
pub struct Names {
    pub states: Vec<String>,
    pub transitions: Vec<String>,
}

impl Names {
    pub fn of(chart: &Chart) -> Self {
        let states = distinct((0..chart.states.len()).map(|state| state_name(chart, state)));
        let transition = |it: &Transition| {
            let ends = match it.target {
                Some(target) => format!("{} --> {}", states[it.source], states[target]),
                None => states[it.source].clone(),
            };
            let event = it.trigger.event().map_or("", |event| &chart.events[event].name);
            match words([event.into(), guard(&it.guard)]).as_str() {
                "" => ends,
                label => format!("{ends} : {label}"),
            }
        };
        Self { transitions: distinct(chart.transitions.iter().map(transition)), states }
    }

    pub fn site(&self, site: Site) -> String {
        match site {
            Site::Effect(transition) => self.transitions[transition].clone(),
            Site::Entry(state) => format!("{} : entry", self.states[state]),
            Site::Exit(state) => format!("{} : exit", self.states[state]),
        }
    }
}

fn state_name(chart: &Chart, id: StateId) -> String {
    let state = &chart.states[id];
    let (own, shared) = match (state.name.as_str(), state.kind) {
        ("", Kind::History) => ("[H]", true),
        ("", Kind::DeepHistory) => ("[H*]", true),
        ("", Kind::Initial) => ("[*]", true),
        ("", _) => ("unnamed", true),
        (name, kind) => (name, kind == Kind::Final && name == "final"),
    };
    match chart.regions[state.region].parent.filter(|_| shared) {
        Some(parent) => format!("{}.{own}", chart.states[parent].name),
        None if state.shared.is_some() && !state.model.is_empty() => {
            format!("{}.{own}", state.model)
        }
        None => own.into(),
    }
}

/// Numbers each repetition of a name.
pub fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut uses = HashMap::<String, u32>::new();
    let numbered = |name: String| {
        let mut candidate = name.clone();
        while uses.contains_key(&candidate) {
            let count = uses.entry(name.clone()).or_default();
            *count += 1;
            candidate = format!("{name}_{count}");
        }
        uses.insert(candidate.clone(), 1);
        candidate
    };
    names.into_iter().map(numbered).collect()
}

/// `event(p: nat) [guard] / action`
pub fn label(chart: &Chart, transition: &Transition) -> String {
    let trigger = match transition.trigger {
        Trigger::Event(event) => match &chart.events[event] {
            event if event.parameters.text.is_empty() => event.name.clone(),
            event => format!("{}({})", event.name, event.parameters.text),
        },
        Trigger::Eventless | Trigger::Optional => String::new(),
    };
    let effect = match action(&transition.effect).as_str() {
        "" if transition.target.is_none() => "/ -".into(),
        "" => String::new(),
        action => format!("/ {action}"),
    };
    words([trigger, guard(&transition.guard), effect])
}

/// What a state does without being left, a line for each.
pub fn behaviours(chart: &Chart, id: StateId) -> Vec<String> {
    let state = &chart.states[id];
    let actions = [("entry", &state.entry), ("exit", &state.exit)].into_iter();
    let actions = actions.filter(|it| !it.1.is_empty());
    let internal = chart.transitions.iter().filter(|it| it.source == id && it.target.is_none());
    let actions = actions.map(|(when, statements)| format!("{when} / {}", action(statements)));
    actions.chain(internal.map(|transition| label(chart, transition))).collect()
}

fn guard(guard: &Guard) -> String {
    match guard {
        Guard::None => String::new(),
        Guard::When(code) => format!("[{}]", code.text),
        Guard::Else => "[else]".into(),
    }
}

fn action(statements: &[Statement]) -> String {
    let texts = statements.iter().map(|statement| match statement {
        Statement::Emit(name) => name.as_str(),
        Statement::Code(code) => &code.text,
    });
    Vec::from_iter(texts).join("; ")
}

/// The parts on one line.
fn words<const N: usize>(parts: [String; N]) -> String {
    Vec::from_iter(parts.iter().flat_map(|part| part.split_whitespace())).join(" ")
}
