use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Text(String),
}

/// One occurrence of an action.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Event {
    pub action: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Value>,
}

impl Event {
    pub fn plain(action: u32) -> Self {
        Self { action, args: Vec::new() }
    }
}

/// What a step shows: its outputs in order, and the observed values once the target has settled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Observation {
    pub outputs: Vec<Event>,
    pub values: Vec<Value>,
}

/// A settled state of the model. Within one oracle, equal states have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StateId(pub u32);

/// One way in which the model can boot, or answer an input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reaction {
    pub observation: Observation,
    pub state: StateId,
}

/// What a target was sent and what it showed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub inputs: Vec<Event>,
    /// The boot's, then one for each input. The last is missing if the target never settled.
    ///
    /// `Bool(true)` stands for any count above zero: the firmware could not have shown more.
    pub observations: Vec<Observation>,
}
