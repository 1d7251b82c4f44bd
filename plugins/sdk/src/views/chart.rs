//! A state diagram, and the edits that can be made to it.

use serde::{Deserialize, Serialize};

use crate::{Span, View};

/// An index into [`Chart::regions`].
pub type RegionId = usize;
/// An index into [`Chart::states`].
pub type StateId = usize;
/// An index into [`Chart::transitions`].
pub type TransitionId = usize;
/// An index into [`Chart::events`].
pub type EventId = usize;

/// Regions hold states, and states can hold regions. The outermost regions run together, as do
/// the regions of an active state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub dialect: Dialect,
    /// Of variables, types, invariants and functions.
    pub declarations: Code,
    pub regions: Vec<Region>,
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
    pub events: Vec<Event>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    #[default]
    Uml,
    /// Flat and without code. A transition has at most one output, and states are hidden.
    Mealy,
    /// Flat, and without outputs.
    GraphWalker,
    /// Where transitions compete, the first in the file wins.
    Scxml,
}

/// Text in the guard and action language. Where the file has JavaScript, this is its translation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    /// Empty unless the file names it.
    pub name: String,
    pub parent: Option<StateId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// What a target shows. Several states can have one name, and a bare `[*]` has none.
    pub name: String,
    pub kind: Kind,
    pub region: RegionId,
    pub entry: Vec<Statement>,
    pub exit: Vec<Statement>,
    /// The GraphWalker model that it belongs to. No transition leaves its model.
    pub model: String,
    /// A walk can go on from any state of another model that has the same shared name.
    pub shared: Option<String>,
    /// Raised when all its regions have reached their final states.
    pub done: Option<EventId>,
    pub requirements: Vec<String>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Plain,
    /// Where its region starts. It is left at once, unless its transitions wait for events.
    Initial,
    Final,
    /// It is left at once, and its transitions see the arguments of the event that led to it.
    Choice,
    /// Stands for the state in which its region was left. Its own transition is the default.
    History,
    /// The same, down to the innermost states.
    DeepHistory,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    pub source: StateId,
    /// An internal transition has none: no state is left or entered.
    pub target: Option<StateId>,
    /// It does not leave its source, which contains its target.
    pub local: bool,
    pub trigger: Trigger,
    pub guard: Guard,
    pub effect: Vec<Statement>,
    pub requirements: Vec<String>,
    pub weight: Option<f64>,
    pub span: Span,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Trigger {
    /// It fires as soon as it can.
    #[default]
    Eventless,
    Event(EventId),
    /// It can fire on the way to the transition that takes the next input.
    Optional,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Guard {
    #[default]
    None,
    When(Code),
    /// No other transition with the same source and trigger is enabled.
    Else,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Statement {
    /// Raises the signal of this name or, if there is none, gives the output. It has no arguments.
    Emit(String),
    Code(Code),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub name: String,
    /// Such as `p: nat, q: bool`.
    pub parameters: Code,
    /// The diagram raises it itself, so it is no input.
    pub signal: bool,
}

/// A place that holds statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Site {
    Effect(TransitionId),
    Entry(StateId),
    Exit(StateId),
}

/// A mutant's edits apply in order, and their indices always mean the original chart's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    SetSource(TransitionId, StateId),
    SetTarget(TransitionId, StateId),
    SetEvent(TransitionId, EventId),
    SetGuard(TransitionId, Guard),
    SetStatements(Site, Vec<Statement>),
    /// The variables must keep their names and types.
    SetDeclarations(Code),
    RemoveTransition(TransitionId),
    AddTransition(Box<Transition>),
}

impl Chart {
    /// The state, and then the states around it from the inside out.
    pub fn ancestors(&self, state: StateId) -> impl Iterator<Item = StateId> + Clone {
        std::iter::successors(Some(state), |&state| self.regions[self.states[state].region].parent)
    }

    /// The outermost region that holds the state.
    pub fn diagram(&self, state: StateId) -> RegionId {
        self.states[self.ancestors(state).last().unwrap_or(state)].region
    }

    /// The regions of a state, or else the outermost ones.
    pub fn regions_of(&self, parent: Option<StateId>) -> impl Iterator<Item = RegionId> {
        (0..self.regions.len()).filter(move |&region| self.regions[region].parent == parent)
    }

    pub fn states_of(&self, region: RegionId) -> impl Iterator<Item = StateId> {
        (0..self.states.len()).filter(move |&state| self.states[state].region == region)
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> + use<> {
        let states = (0..self.states.len()).flat_map(|it| [Site::Entry(it), Site::Exit(it)]);
        (0..self.transitions.len()).map(Site::Effect).chain(states)
    }

    pub fn statements(&self, site: Site) -> &[Statement] {
        match site {
            Site::Effect(transition) => &self.transitions[transition].effect,
            Site::Entry(state) => &self.states[state].entry,
            Site::Exit(state) => &self.states[state].exit,
        }
    }

    /// The state that the site belongs to or, for a transition, its source.
    pub fn owner(&self, site: Site) -> StateId {
        match site {
            Site::Effect(transition) => self.transitions[transition].source,
            Site::Entry(state) | Site::Exit(state) => state,
        }
    }
}

impl Guard {
    pub fn code(&self) -> Option<&Code> {
        match self {
            Self::When(code) => Some(code),
            Self::None | Self::Else => None,
        }
    }
}

impl Statement {
    pub fn emitted(&self) -> Option<&str> {
        match self {
            Self::Emit(name) => Some(name),
            Self::Code(_) => None,
        }
    }

    pub fn code(&self) -> Option<&Code> {
        match self {
            Self::Code(code) => Some(code),
            Self::Emit(_) => None,
        }
    }
}

impl Trigger {
    pub fn event(self) -> Option<EventId> {
        match self {
            Self::Event(event) => Some(event),
            Self::Eventless | Self::Optional => None,
        }
    }
}

impl Kind {
    /// Whether it is a state in its own right, and not a point on the way to one.
    pub fn is_proper(self) -> bool {
        matches!(self, Self::Plain | Self::Final)
    }
}

impl View for Chart {
    const NAME: &'static str = "chart";
    const VERSION: u32 = 1;
    type Edit = Edit;
}
