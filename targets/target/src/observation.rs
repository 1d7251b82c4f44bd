use std::fmt;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A `bool`, or the result of a comparison or a logical operator.
    Bool(bool),
    Int(i128),
    Enumerator {
        name: String,
        value: i128,
    },
    Text(String),
    /// The firmware's own state gives the expression no value, as a null pointer does.
    Unreadable(String),
}

/// One occurrence of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// An index into [`crate::Bindings::inputs`] or [`crate::Bindings::outputs`].
    pub binding: usize,
    /// The arguments, by name.
    pub args: Vec<(String, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// Every output since the input or the reset, in order.
    pub outputs: Vec<Event>,
    pub outcome: Outcome,
    /// Each state that [`crate::Bindings::watched`] passed through since the input, in order.
    pub samples: Vec<Sample>,
}

/// The state just after the firmware has changed a watched value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// One for each of [`crate::Bindings::observed`]. Those that take locals are unreadable.
    pub values: Vec<Value>,
    /// Where it was changed, innermost frame first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// One value for each of [`crate::Bindings::observed`].
    Settled(Vec<Value>),
    /// The firmware took a fault, reset itself or ended. The innermost frame comes first.
    Crashed { cause: String, frames: Vec<Frame> },
    /// The firmware did not settle in time.
    Hung { cause: String, frames: Vec<Frame> },
}

/// A place in the firmware, as far as it is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub address: u64,
    pub function: Option<String>,
    /// The source file and line.
    pub line: Option<(PathBuf, u32)>,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{}", u8::from(*value)),
            Self::Int(value) => write!(f, "{value}"),
            Self::Enumerator { name, .. } => write!(f, "{name}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Unreadable(cause) => write!(f, "<{cause}>"),
        }
    }
}
