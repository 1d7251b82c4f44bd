//! Joins `[bind.observe]` to the model's observables.

use mutrig_input::{Result, Snippet};
use mutrig_target::Value;
use mutrig_target::bindings::{Observed, Reading};

/// A model that has no observable of this name can spread it over its places.
const STATE: &str = "state";

/// The observables that a campaign watches, in order.
#[derive(Default)]
pub struct Readings {
    /// For each, the index of the binding that tells it.
    pub bindings: Vec<usize>,
    /// The last few, which `state` tells: the one that it names is 1, and the others are 0.
    states: Vec<String>,
    /// The binding of `state`, if it is spread.
    spread: Option<usize>,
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
        Ok((Self { bindings, states, spread }, indices))
    }

    /// From one value for each binding to one for each observable.
    pub fn spread(&self, mut values: Vec<Value>) -> Vec<Value> {
        let Some(spread) = self.spread else { return values };
        let state = values.remove(spread);
        let (first, named) = (values.len(), self.named(&state));
        values.extend((0..self.states.len()).map(|it| Value::Int((Some(it) == named).into())));
        if let (None, Some(value)) = (named, values.get_mut(first)) {
            *value = Value::Unreadable(format!("the state {state} is none of the model's"));
        }
        values
    }

    /// The state with this very name, or else the only one that differs in case and separators.
    fn named(&self, state: &Value) -> Option<usize> {
        let (Value::Text(name) | Value::Enumerator { name, .. }) = state else { return None };
        let alike = |&index: &usize| letters(&self.states[index]).eq(letters(name));
        let mut alike = (0..self.states.len()).filter(alike);
        let exact = self.states.iter().position(|state| state == name);
        exact.or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase)
}

fn index(name: &Snippet, names: &[String]) -> Result<u32> {
    names.iter().position(|known| *known == name.text).map(|index| index as u32).ok_or_else(|| {
        let error = name.error(format!("the model has nothing named `{}` to observe", name.text));
        error.suggest(&name.text, names.iter().map(String::as_str))
    })
}
