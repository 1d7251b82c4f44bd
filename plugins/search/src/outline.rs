//! The parts of a model that criteria count, and that weights name.

/// A formalism fills in what it has. [`crate::Move`]s and [`crate::Note`]s refer to the parts by
/// index, and names are for people.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The states of a diagram. With none, the criterion `states` counts all settled states.
    pub states: Vec<Part>,
    pub transitions: Vec<Part>,
    /// For each transition, its line in the model's file, if transitions are statements.
    pub lines: Vec<u32>,
    pub statements: Vec<String>,
    pub decisions: Vec<Decision>,
    /// A model that has any may have no end of states, and is searched with that in mind.
    pub variables: Vec<String>,
}

/// A state or a transition.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub name: String,
    /// Passing it covers these requirements.
    pub requirements: Vec<String>,
    /// What the model's file gives it, unless the request names it.
    pub weight: Option<u32>,
}

impl Part {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// A guard, or the condition of a branch.
#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub name: String,
    /// The parts that `and`, `or` and `not` join, 64 at most.
    pub conditions: Vec<String>,
}
