//! Joins `[bind.observe]` to the model's observables.

use std::collections::{BTreeSet, VecDeque};

use mutrig_input::{Position, Result, Snippet};
use mutrig_sdk::Oracle;
use mutrig_target::bindings::{Observed, Reading};
use mutrig_target::{Rig, Value};

/// A model that has no observable of this name can spread it over its places.
const STATE: &str = "state";
/// The most states to search for a token in a place that the firmware has no name for.
const MAX_SEARCHED: usize = 1000;

/// The observables that a campaign watches, in order.
#[derive(Default)]
pub struct Readings {
    /// For each, the index of the binding that tells it.
    pub bindings: Vec<usize>,
    /// The last few, which `state` tells: the one that it names is 1, and the others are 0.
    states: Vec<String>,
    /// The binding of `state`, if it is spread.
    spread: Option<(usize, Position)>,
    /// The letters with which the firmware starts the name of each state.
    prefix: String,
}

impl Readings {
    /// Also gives the index of each observable.
    pub fn new(observed: &[Observed], names: &[String]) -> Result<(Self, Vec<u32>)> {
        let has_state = names.iter().any(|name| name == STATE);
        let spread = observed.iter().position(|it| it.name.text == STATE).filter(|_| !has_state);
        let mut bindings: Vec<_> = (0..observed.len()).filter(|&it| Some(it) != spread).collect();
        let each = bindings.iter().map(|&binding| index(&observed[binding].name, names));
        let mut indices = each.collect::<Result<Vec<_>>>()?;
        let mut states = Vec::new();
        if let Some(spread) = spread {
            let places = match &observed[spread].reading {
                Reading::Cases(cases) => {
                    cases.iter().map(|case| index(&case.name, names)).collect::<Result<_>>()?
                }
                _ => Vec::from_iter((0..names.len() as u32).filter(|it| !indices.contains(it))),
            };
            states.extend(places.iter().map(|&place| names[place as usize].clone()));
            bindings.extend(places.iter().map(|_| spread));
            indices.extend(places);
        }
        let spread = spread.map(|binding| (binding, observed[binding].name.at.clone()));
        Ok((Self { bindings, states, spread, prefix: String::new() }, indices))
    }

    /// Finds the one prefix under which the firmware has a name for every state. Only a place that
    /// is empty between steps needs none.
    pub fn resolve_states(
        &mut self,
        rig: &dyn Rig,
        oracle: &mut dyn Oracle,
    ) -> crate::error::Result<()> {
        let Some((binding, at)) = &self.spread else { return Ok(()) };
        let Some(names) = rig.names(*binding) else { return Ok(()) };
        if names.is_empty() {
            let error = at.error("`state` is a plain number, and so names no place");
            return Err(error
                .help("give the `prefix` of its constants, or a table of conditions")
                .into());
        }
        let known: BTreeSet<_> = names.iter().map(|name| letters(name)).collect();
        let states: Vec<_> = self.states.iter().map(|state| letters(state)).collect();
        let lacks = |prefix: &str, state: &str| !known.contains(&format!("{prefix}{state}"));
        let prefixes =
            known.iter().flat_map(|name| states.iter().filter_map(|it| name.strip_suffix(it)));
        let prefix = BTreeSet::from_iter(prefixes)
            .into_iter()
            .min_by_key(|it| (states.iter().filter(|state| lacks(it, state)).count(), it.len()))
            .unwrap_or_default();
        let first = self.bindings.len() - states.len();
        let unnamed = (0..states.len()).filter(|&it| lacks(prefix, &states[it]));
        if let Some(marked) = ever_marked(oracle, &Vec::from_iter(unnamed.map(|it| first + it)))? {
            let (place, names) = (&self.states[marked - first], names.join(", "));
            let error =
                at.error(format!("`state` stands for `{place}` too, but can only be {names}"));
            return Err(error
                .help("observe that place by itself, or give a table of conditions")
                .into());
        }
        self.prefix = prefix.into();
        Ok(())
    }

    /// From one value for each binding to one for each observable.
    pub fn spread(&self, mut values: Vec<Value>) -> Vec<Value> {
        let Some((spread, _)) = self.spread else { return values };
        let state = values.remove(spread);
        let (first, named) = (values.len(), self.named(&state));
        values.extend((0..self.states.len()).map(|it| Value::Int((Some(it) == named).into())));
        if let (None, Some(value)) = (named, values.get_mut(first)) {
            *value = Value::Unreadable(format!("the state {state} is none of the model's"));
        }
        values
    }

    /// The state with this very name, or else the only one with its letters after the prefix.
    fn named(&self, state: &Value) -> Option<usize> {
        let (Value::Text(name) | Value::Enumerator { name, .. }) = state else { return None };
        self.states.iter().position(|state| state == name).or_else(|| {
            let name = letters(name);
            let name = name.strip_prefix(&self.prefix)?;
            let mut alike = (0..self.states.len()).filter(|&it| letters(&self.states[it]) == name);
            alike.next().filter(|_| alike.next().is_none())
        })
    }
}

/// One of these observed values that is not always 0.
fn ever_marked(oracle: &mut dyn Oracle, values: &[usize]) -> mutrig_sdk::Result<Option<usize>> {
    let (mut queue, mut searched) = (VecDeque::from(oracle.boot()?), BTreeSet::new());
    while let Some(reaction) = queue.pop_front().filter(|_| !values.is_empty()) {
        let is_marked = |&it: &usize| reaction.observation.values[it] != mutrig_sdk::Value::Int(0);
        if let Some(marked) = values.iter().copied().find(is_marked) {
            return Ok(Some(marked));
        }
        if searched.len() < MAX_SEARCHED && searched.insert(reaction.state) {
            for input in oracle.inputs(reaction.state)? {
                queue.extend(oracle.react(reaction.state, &input)?);
            }
        }
    }
    Ok(None)
}

fn letters(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn index(name: &Snippet, names: &[String]) -> Result<u32> {
    names.iter().position(|known| *known == name.text).map(|index| index as u32).ok_or_else(|| {
        let error = name.error(format!("the model has nothing named `{}` to observe", name.text));
        error.suggest(&name.text, names.iter().map(String::as_str))
    })
}
