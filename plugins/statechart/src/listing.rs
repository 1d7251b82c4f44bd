//! A chart's code, as the language wants it.

use mutrig_input::{Position, Snippet};
use mutrig_sdk::Span;
use mutrig_sdk::views::chart::{
    Chart, Code, EventId, Kind, Site, State, Statement, Transition, TransitionId,
};
use mutrig_vdm::{Declarations, Listing, RuleText, Type, quote};

use crate::names::Names;

type Supplied = Vec<(String, Type)>;
type Locator<'a> = &'a dyn Fn(Span) -> Position;

/// The most branches after choice points that are looked at for one transition's arguments.
const MAX_BRANCHES: usize = 256;

/// What a rule of the listing is for. Every part has one, blank if it has no code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The event's parameters alone.
    Event(EventId),
    Guard(TransitionId),
    Action(Site),
    /// A transition with the choices after it. It never runs, but its arguments are solved for.
    Compound(TransitionId),
}

impl Part {
    /// The transitions come last, so that adding one moves no other rule.
    pub fn rule(self, chart: &Chart) -> usize {
        let states = chart.events.len();
        let transitions = chart.events.len() + 2 * chart.states.len();
        match self {
            Self::Event(event) => event,
            Self::Action(Site::Entry(state)) => states + 2 * state,
            Self::Action(Site::Exit(state)) => states + 2 * state + 1,
            Self::Guard(id) => transitions + 3 * id,
            Self::Action(Site::Effect(id)) => transitions + 3 * id + 1,
            Self::Compound(id) => transitions + 3 * id + 2,
        }
    }

    /// Where its code stands, if it is a rule that runs.
    pub fn site(self) -> Option<Site> {
        match self {
            Self::Guard(id) => Some(Site::Effect(id)),
            Self::Action(site) => Some(site),
            Self::Event(_) | Self::Compound(_) => None,
        }
    }

    /// In the order of their rules.
    pub fn all(chart: &Chart) -> impl Iterator<Item = Self> + use<> {
        let state = |id| [Site::Entry(id), Site::Exit(id)].map(Self::Action);
        let transition = |id| [Self::Guard(id), Self::Action(Site::Effect(id)), Self::Compound(id)];
        let states = (0..chart.states.len()).flat_map(state);
        let events = (0..chart.events.len()).map(Self::Event);
        events.chain(states).chain((0..chart.transitions.len()).flat_map(transition))
    }
}

/// The code as it is written, for what people read of it. Its compound rules are blank.
pub fn named_listing(chart: &Chart, supplied: Supplied, locate: Locator) -> Listing {
    let (mut listing, names) = (listing(chart, supplied, locate), Names::of(chart));
    for (rule, part) in listing.rules.iter_mut().zip(Part::all(chart)) {
        match part.site() {
            Some(site) => rule.name = format!("`{}`", names.site(site)),
            None => *rule = RuleText::default(),
        }
    }
    listing
}

pub fn listing(chart: &Chart, supplied: Supplied, locate: Locator) -> Listing {
    let snippet = |code: &Code| Snippet { text: code.text.clone(), at: locate(code.span) };
    let part = |code: Option<&Code>| {
        code.filter(|it| !it.text.is_empty()).map(snippet).unwrap_or_default()
    };
    let scopes = scopes(chart);
    let rule = |it: Part| {
        let scope = |id: TransitionId| scope(chart, &scopes, &chart.transitions[id]);
        // The branches of a choice that nothing leads to have no parameters to be compiled with.
        if it.site().is_some_and(|site| scopes[chart.owner(site)] == Scope::Unreachable) {
            return RuleText::default();
        }
        let guard = |id: TransitionId| chart.transitions[id].guard.code();
        let (parameters, guard, action) = match it {
            Part::Event(event) => (Some(&chart.events[event].parameters), None, None),
            Part::Guard(id) => (guard(id).and(scope(id)), guard(id), None),
            Part::Action(site @ Site::Effect(id)) => {
                let action = action(chart.statements(site));
                (scope(id).filter(|_| action.is_some()), None, action)
            }
            Part::Action(site) => (None, None, action(chart.statements(site))),
            Part::Compound(id)
                if scope(id).is_some() && chart.transitions[id].trigger.event().is_some() =>
            {
                let text = compound(chart, &chart.transitions[id], MAX_BRANCHES);
                (scope(id), guard(id), Some(Code { text, span: chart.transitions[id].span }))
            }
            Part::Compound(_) => (None, None, None),
        };
        let [parameters, guard, action] = [parameters, guard, action.as_ref()].map(part);
        RuleText { name: String::new(), parameters, guard, action }
    };
    Listing {
        declarations: vec![Declarations { variable: None, text: snippet(&chart.declarations) }],
        supplied,
        rules: Part::all(chart).map(rule).collect(),
    }
}

/// The statements as one action, if any of them is code.
pub fn action(statements: &[Statement]) -> Option<Code> {
    let span = statements.iter().find_map(Statement::code)?.span;
    let texts = statements.iter().map(|statement| match statement {
        Statement::Emit(name) => quote(name),
        Statement::Code(code) => code.text.clone(),
    });
    Some(Code { text: Vec::from_iter(texts).join("; "), span })
}

fn compound(chart: &Chart, transition: &Transition, budget: usize) -> String {
    let mut text =
        action(&transition.effect).map_or("skip".into(), |code| format!("({})", code.text));
    let choice = transition.target.filter(|&it| chart.states[it].kind == Kind::Choice);
    let mut branches =
        Vec::from_iter(chart.transitions.iter().filter(|it| Some(it.source) == choice));
    branches.sort_by_key(|it| it.guard.code().is_none());
    branches.truncate(budget);
    // A small share each also keeps a cycle of choices from nesting deeply.
    let share = budget / branches.len().max(2);
    for (index, branch) in branches.into_iter().enumerate() {
        let condition = branch.guard.code().map_or("true", |code| &code.text);
        let keyword = if index == 0 { "; if" } else { " elseif" };
        text += &format!("{keyword} {condition} then ({})", compound(chart, branch, share));
    }
    text
}

/// The parameters that a transition's code can name, if there are any.
fn scope<'a>(chart: &'a Chart, scopes: &[Scope<'a>], it: &Transition) -> Option<&'a Code> {
    let parameters = match (it.trigger.event(), scopes[it.source]) {
        (Some(event), _) => &chart.events[event].parameters,
        (None, Scope::Parameters(parameters)) => parameters,
        (None, Scope::Empty | Scope::Unreachable) => return None,
    };
    (!parameters.text.is_empty()).then_some(parameters)
}

/// What the eventless transitions of a state see.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope<'a> {
    Unreachable,
    /// Those that all ways to a choice share.
    Parameters(&'a Code),
    Empty,
}

pub fn scopes(chart: &Chart) -> Vec<Scope<'_>> {
    let first =
        |it: &State| if it.kind == Kind::Choice { Scope::Unreachable } else { Scope::Empty };
    let mut scopes = Vec::from_iter(chart.states.iter().map(first));
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (it, target) in chart.transitions.iter().filter_map(|it| Some((it, it.target?))) {
            let own =
                it.trigger.event().map(|event| Scope::Parameters(&chart.events[event].parameters));
            let merged = match (scopes[target], own.unwrap_or(scopes[it.source])) {
                (Scope::Unreachable, other) | (other, Scope::Unreachable) => other,
                (Scope::Parameters(old), Scope::Parameters(new)) if old.text == new.text => {
                    continue;
                }
                _ => Scope::Empty,
            };
            changed |= std::mem::replace(&mut scopes[target], merged) != merged;
        }
    }
    scopes
}
