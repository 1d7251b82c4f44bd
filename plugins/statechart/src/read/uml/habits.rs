//! What people mean by drawings that UML forbids, or leaves without a use.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use mutrig_input::Result;
use mutrig_sdk::views::chart::{
    Chart, Guard, Kind, RegionId, StateId, Statement, Transition, Trigger,
};

use crate::read::draft::Draft;

/// The indices of the items that have each key.
fn grouped<T, K: Eq + Hash>(items: &[T], key: impl Fn(&T) -> K) -> HashMap<K, Vec<usize>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    items
        .iter()
        .zip(0..)
        .for_each(|(item, index)| groups.entry(key(item)).or_default().push(index));
    groups
}

/// `[*] --> Off : power on` only names the start, unless the event has another use.
pub fn name_starts(chart: &mut Chart) {
    let leaving = grouped(&chart.transitions, |it| it.source);
    let uses = grouped(&chart.transitions, |it| it.trigger);
    for index in 0..chart.transitions.len() {
        let Transition { source, trigger, .. } = chart.transitions[index];
        if let Trigger::Event(event) = trigger
            && chart.states[source].kind == Kind::Initial
            && chart.events[event].parameters.text.is_empty()
            && leaving[&source].len() == 1
            && uses[&trigger].len() == 1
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
    let Chart { states, transitions, .. } = &draft.chart;
    let sources = transitions.iter().filter(|it| it.trigger != Trigger::Eventless);
    let waiting: HashSet<_> =
        sources.map(|it| it.source).filter(|&it| states[it].kind == Kind::Choice).collect();
    waiting.iter().for_each(|&state| draft.chart.states[state].kind = Kind::Plain);
    for index in 0..draft.chart.transitions.len() {
        let it = &draft.chart.transitions[index];
        let rest = it.trigger == Trigger::Eventless && !matches!(it.guard, Guard::When(_));
        if rest && waiting.contains(&it.source) {
            let trigger = Trigger::Event(draft.event("otherwise"));
            let it = &mut draft.chart.transitions[index];
            (it.trigger, it.guard) = (trigger, Guard::None);
        }
    }
}

/// A region with one state and no `[*]` starts there. With several, a diagram cannot start.
pub fn add_starts(draft: &mut Draft) -> Result<()> {
    let members = grouped(&draft.chart.states, |state| state.region);
    for region in 0..draft.chart.regions.len() {
        let Some(states) = members.get(&region) else { continue };
        let (chart, first) = (&draft.chart, states[0]);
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
    // One sender stands for all in its region.
    let mut senders = HashMap::<&str, HashMap<RegionId, StateId>>::new();
    for site in chart.sites() {
        for name in chart.statements(site).iter().flat_map(sent) {
            let sender = chart.owner(site);
            senders.entry(name).or_default().insert(chart.states[sender].region, sender);
        }
    }
    let received = |it: &Transition| {
        let event = it.trigger.event()?;
        let mut senders = senders.get(chart.events[event].name.as_str())?.values();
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
