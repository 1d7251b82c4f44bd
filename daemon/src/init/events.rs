//! Finds the constants that name a model's actions, and what carries them in the firmware.

use mutrig_debug::survey::{Family, Function, Holds, Slot, Survey};
use mutrig_target::pieces;

use super::likeness::{Choice, assign, count_settled, mentions};
use super::needs::Action;

/// A plain number may carry events if its name has one of these.
pub const EVENT: [&str; 17] = [
    "event", "ev", "evt", "command", "cmd", "message", "msg", "signal", "sig", "request", "req",
    "input", "output", "out", "key", "op", "opcode",
];
/// What only keeps a record of events, and carries none.
const RECORD: [&str; 11] =
    ["last", "prev", "previous", "old", "state", "log", "trace", "name", "str", "string", "count"];
const HANDLER: [&str; 7] = ["dispatch", "handle", "handler", "process", "step", "on", "feed"];
/// A constant that stands for no event.
const PLACEHOLDER: [&str; 9] =
    ["none", "no", "nothing", "null", "invalid", "count", "max", "num", "last"];

pub struct Events<'a> {
    family: &'a Family,
    /// For each action, its name in the family.
    names: Vec<Choice<usize>>,
    /// The likeliest first, and then those that are as good.
    pub routes: Vec<Route<'a>>,
}

#[derive(Clone, Copy)]
pub enum Route<'a> {
    Variable(&'a Slot),
    Parameter(&'a Function, &'a Slot),
    Result(&'a Function),
}

impl<'a> Events<'a> {
    /// The family that names most of the actions, of those that have a route with a `rank`.
    pub fn find(
        actions: &[Action],
        survey: &'a Survey,
        rank: impl Fn(Route) -> Option<u8>,
    ) -> Option<Self> {
        let words = Vec::from_iter(actions.iter().map(|it| it.word.as_str()));
        let (mut found, mut best) = (None::<Self>, Default::default());
        for (index, family) in survey.families.iter().enumerate() {
            let names = assign(&words, &Vec::from_iter(family.names.iter().map(String::as_str)));
            let settled = count_settled(&names);
            if settled < words.len().clamp(1, 2) {
                continue;
            }
            for (route, is_typed) in routes(survey, index) {
                let Some(merit) = rank(route).map(|rank| (settled, is_typed, rank)) else {
                    continue;
                };
                if merit > best {
                    (found, best) =
                        (Some(Self { family, names: names.clone(), routes: vec![route] }), merit);
                } else if let Some(found) = found.as_mut().filter(|_| merit == best) {
                    found.routes.push(route);
                }
            }
        }
        let mut found = found?;
        // The routes of a rival family stay behind those of the one that is written.
        let own = found.routes[0].holds();
        found.routes.sort_by_key(|it| (it.holds() != own, !mentions(&it.name(), &HANDLER)));
        Some(found)
    }

    pub fn settled(&self) -> usize {
        count_settled(&self.names)
    }

    /// Whether any constant is named like the action.
    pub fn is_near(&self, action: usize) -> bool {
        self.names[action] != Choice::Open(Vec::new())
    }

    /// An action's constant. Those that no action has are candidates too.
    pub fn constant(&self, action: usize) -> Choice<String> {
        let names = &self.family.names;
        let stem =
            |name: usize| names[name].split('_').next().filter(|_| names[name].contains('_'));
        let stems =
            Vec::from_iter(self.names.iter().filter_map(Choice::settled).map(|&it| stem(it)));
        let is_spare = |&name: &usize| {
            stems.contains(&stem(name))
                && !self.names.contains(&Choice::Settled(name))
                && !mentions(&names[name], &PLACEHOLDER)
        };
        let choice = match self.names[action].clone() {
            Choice::Open(near) if near.is_empty() => {
                Choice::Open((0..names.len()).filter(is_spare).collect())
            }
            choice => choice,
        };
        choice.map(|name| format!("{}{}", self.family.qualifier, names[name]))
    }

    pub fn route_names(&self) -> Vec<String> {
        self.routes.iter().map(Route::name).collect()
    }
}

/// Each with whether its type is the family's.
fn routes<'a>(survey: &'a Survey, family: usize) -> impl Iterator<Item = (Route<'a>, bool)> {
    let of_function = |function: &'a Function| {
        let slots = function.parameters.iter().flat_map(|it| &it.slots);
        slots.map(move |slot| Route::Parameter(function, slot)).chain([Route::Result(function)])
    };
    let all = survey
        .slots
        .iter()
        .map(Route::Variable)
        .chain(survey.functions.iter().flat_map(of_function));
    all.filter_map(move |route| {
        let is_typed = route.holds() == Some(Holds::Enumerator(family));
        let (is_named, is_record) = match route {
            Route::Variable(slot) => (is_event(slot), mentions(slot.name(), &RECORD)),
            Route::Parameter(function, slot) => (
                is_event(slot),
                mentions(&function.name, &RECORD) || mentions(slot.name(), &RECORD),
            ),
            Route::Result(_) => (false, false),
        };
        ((is_typed || is_named) && !is_record).then_some((route, is_typed))
    })
}

/// By the end of its name, as in `rx_cmd` and `message.type`, and not in `message_size`.
fn is_event(slot: &Slot) -> bool {
    let mut name = pieces(&slot.expression());
    name.pop_if(|last| ["type", "kind", "id", "code"].contains(&last.as_str()));
    slot.holds == Holds::Number && name.last().is_some_and(|last| EVENT.contains(&last.as_str()))
}

impl Route<'_> {
    fn holds(&self) -> Option<Holds> {
        match self {
            Self::Variable(slot) | Self::Parameter(_, slot) => Some(slot.holds),
            Self::Result(function) => function.result,
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Variable(slot) => slot.expression(),
            Self::Parameter(function, _) | Self::Result(function) => format!("{}()", function.name),
        }
    }
}
