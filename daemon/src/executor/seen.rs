//! What a target showed, in the model's terms.

use mutrig_sdk::{Event, Observation, Value};
use mutrig_target as target;
use mutrig_target::Outcome;

use crate::campaign::Interface;

#[derive(Clone)]
pub struct Seen {
    pub outputs: Vec<Event>,
    pub outcome: Outcome,
}

impl Seen {
    pub fn new(observation: target::Observation, interface: &Interface) -> Self {
        let event = |output: &target::Event| Event {
            action: interface.outputs[output.binding],
            args: output.args.iter().map(|(_, value)| to_model(value)).collect(),
        };
        Self {
            outputs: observation.outputs.iter().map(event).collect(),
            outcome: observation.outcome,
        }
    }

    /// Missing if the target crashed or hung.
    pub fn values(&self) -> Option<&[target::Value]> {
        match &self.outcome {
            Outcome::Settled(values) => Some(values),
            Outcome::Crashed { .. } | Outcome::Hung { .. } => None,
        }
    }

    pub fn agrees(&self, outputs: &[Event], expected: &[Value]) -> bool {
        let agree = |seen: &[target::Value]| {
            seen.len() == expected.len()
                && expected.iter().zip(seen).all(|(expected, seen)| equal(expected, seen))
        };
        self.outputs == outputs && self.values().is_some_and(agree)
    }

    pub fn observation(&self) -> Observation {
        let values = self.values().unwrap_or_default().iter().map(to_model);
        Observation { outputs: self.outputs.clone(), values: values.collect() }
    }
}

pub fn equal(expected: &Value, seen: &target::Value) -> bool {
    use target::Value::{Bool, Enumerator, Int, Text, Unreadable};
    let number = match seen {
        Bool(value) => Some(i128::from(*value)),
        Int(value) | Enumerator { value, .. } => Some(*value),
        Text(_) | Unreadable(_) => None,
    };
    match (expected, seen) {
        (Value::Int(expected), _) => number == Some(i128::from(*expected)),
        (Value::Bool(expected), _) => number == Some(i128::from(*expected)),
        (Value::Text(expected), Text(name) | Enumerator { name, .. }) => expected == name,
        (Value::Text(_), _) => false,
    }
}

fn to_model(value: &target::Value) -> Value {
    match value {
        target::Value::Bool(value) => Value::Bool(*value),
        target::Value::Int(number) | target::Value::Enumerator { value: number, .. } => {
            i64::try_from(*number).map_or_else(|_| Value::Text(number.to_string()), Value::Int)
        }
        target::Value::Text(text) => Value::Text(text.clone()),
        target::Value::Unreadable(_) => Value::Text(value.to_string()),
    }
}

pub fn to_target(value: &Value) -> target::Value {
    match value {
        Value::Bool(value) => target::Value::Bool(*value),
        Value::Int(value) => target::Value::Int(i128::from(*value)),
        Value::Text(text) => target::Value::Text(text.clone()),
    }
}
