//! What people mean by drawings that UML forbids, or leaves without a use.

use std::collections::HashMap;

use mutrig_input::Result;
use mutrig_sdk::views::chart::{Chart, Guard, Kind, StateId, Statement, Transition, Trigger};

use crate::read::draft::Draft;

fn leaving(chart: &Chart, state: StateId) -> impl Iterator<Item = &Transition> {
    chart.transitions.iter().filter(move |it| it.source == state)
}

/// `[*] --> Off : power on` only names the start, unless the event has another use.
pub fn name_starts(chart: &mut Chart) {
    for index in 0..chart.transitions.len() {
        let Transition { source, trigger, .. } = chart.transitions[index];
        if let Trigger::Event(event) = trigger
            && chart.states[source].kind == Kind::Initial
            && chart.events[event].parameters.text.is_empty()
            && leaving(chart, source).count() == 1
            && chart.transitions.iter().filter(|it| it.trigger == trigger).count() == 1
        {
            chart.transitions[index].trigger = Trigger::Eventless;
        }
    }
}

/// Without a single event nothing could be tested, so each bare arrow is an input.
pub fn name_bare_arrows(draft: &mut Draft) {
    let bare = |it: &Transition| it.trigger == Trigger::Eventless && it.guard == Guard::None;
    if !draft.chart.transitions.iter().all(bare) {
        return;
    }
    for index in 0..draft.chart.transitions.len() {
        let Transition { source, target, .. } = draft.chart.transitions[index];
        let [source, target] = [source, target.unwrap_or(source)].map(|it| &draft.chart.states[it]);
        if source.kind == Kind::Plain {
            let event = draft.event(&format!("{} to {}", source.name, target.name));
            draft.chart.transitions[index].trigger = Trigger::Event(event);
        }
    }
}

/// A choice whose branches are events, such as `yes` and `no`, waits for one of them.
pub fn let_choices_wait(draft: &mut Draft) {
    for state in 0..draft.chart.states.len() {
        if draft.chart.states[state].kind != Kind::Choice
            || leaving(&draft.chart, state).all(|it| it.trigger == Trigger::Eventless)
        {
            continue;
        }
        draft.chart.states[state].kind = Kind::Plain;
        for index in 0..draft.chart.transitions.len() {
            let it = &draft.chart.transitions[index];
            let rest = it.trigger == Trigger::Eventless && !matches!(it.guard, Guard::When(_));
            if it.source == state && rest {
                let trigger = Trigger::Event(draft.event("otherwise"));
                let it = &mut draft.chart.transitions[index];
                (it.trigger, it.guard) = (trigger, Guard::None);
            }
        }
    }
}

/// A region with one state and no `[*]` starts there. With several, a diagram cannot start.
pub fn add_starts(draft: &mut Draft) -> Result<()> {
    for region in 0..draft.chart.regions.len() {
        let chart = &draft.chart;
        let states = Vec::from_iter(chart.states_of(region));
        let Some(&first) = states.first() else { continue };
        let at = chart.states[first].span;
        if states.iter().any(|&state| chart.states[state].kind == Kind::Initial) {
            continue;
        } else if states.len() == 1 && chart.states[first].kind == Kind::Plain {
            draft.start(region, first, at);
        } else if chart.regions[region].parent.is_none() {
            let help = format!("add `[*] --> {}`, or another", chart.states[first].name);
            return Err(draft.error(at, "the diagram has no initial state").help(help));
        }
    }
    Ok(())
}

/// An event is a signal if an action names it, and a region that runs beside that action takes it.
pub fn find_signals(chart: &mut Chart) {
    if chart.regions.len() < 2 {
        return;
    }
    let mut senders = HashMap::<&str, Vec<StateId>>::new();
    for site in chart.sites() {
        for name in chart.statements(site).iter().flat_map(sent) {
            senders.entry(name).or_default().push(chart.owner(site));
        }
    }
    let received = |it: &Transition| {
        let event = it.trigger.event()?;
        let mut senders = senders.get(chart.events[event].name.as_str())?.iter();
        senders.any(|&sender| run_together(chart, sender, it.source)).then_some(event)
    };
    for event in Vec::from_iter(chart.transitions.iter().filter_map(received)) {
        chart.events[event].signal = true;
    }
}

/// The names that stand where a call could.
fn sent(statement: &Statement) -> Vec<&str> {
    match statement {
        Statement::Emit(name) => vec![name],
        Statement::Code(code) => {
            let calls = pattern!(r"(?:^|[;(){{}}]|->|\b(?:then|else|do|in)\b)[\s(]*(\w+)");
            let mut names = Vec::new();
            let mut rest = code.text.as_str();
            while let Some(name) =
                calls.captures_at(&code.text, code.text.len() - rest.len()).and_then(|it| it.get(1))
            {
                rest = &code.text[name.end()..];
                names.extend(
                    pattern!(r"^\s*($|[(;),}}]|else|end)").is_match(rest).then_some(name.as_str()),
                );
            }
            names
        }
    }
}

fn run_together(chart: &Chart, one: StateId, other: StateId) -> bool {
    let regions = |state| chart.ancestors(state).map(|it| chart.states[it].region);
    let beside = |a: usize, b: usize| a != b && chart.regions[a].parent == chart.regions[b].parent;
    regions(one).any(|a| regions(other).any(|b| beside(a, b)))
}
