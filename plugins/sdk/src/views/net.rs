//! A Petri net, and the edits that can be made to it.

use serde::{Deserialize, Serialize};

use crate::{Span, View};

/// An index into [`Net::places`].
pub type PlaceId = u32;
/// An index into [`Net::transitions`].
pub type TransitionId = u32;
/// An index into [`Net::actions`].
pub type ActionId = u32;

/// The largest initial marking of a place, capacity or weight.
pub const MAX_TOKENS: u32 = i32::MAX as u32;

/// A transition can fire when all its arcs allow it, no place would end up over its capacity, and
/// no transition of a higher priority can. Firing takes the inputs, empties the places of reset
/// arcs, and then adds the outputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Net {
    pub name: String,
    pub places: Vec<Place>,
    pub transitions: Vec<Transition>,
    /// Transitions with the same label share one action.
    pub actions: Vec<Action>,
    /// Whether the net's file format can hold an inhibitor arc.
    pub allows_inhibitors: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// Unique among the places: its label, or its id where the label is missing or shared.
    pub name: String,
    /// Its id in the file.
    pub id: String,
    pub tokens: u32,
    pub capacity: Option<u32>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transition {
    /// Unique among the transitions: its label, or its id where the label is missing or shared.
    pub name: String,
    /// Its id in the file.
    pub id: String,
    pub action: ActionId,
    /// At most one for each place and kind.
    pub arcs: Vec<Arc>,
    /// The transitions that have priority over this one, directly or not.
    pub yields_to: Vec<TransitionId>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    /// Unique among the actions.
    pub name: String,
    /// The file marks it as invisible.
    pub silent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arc {
    pub place: PlaceId,
    pub kind: ArcKind,
    /// At least 1, and exactly 1 on a reset arc.
    pub weight: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ArcKind {
    /// Needs `weight` tokens and takes them.
    Input,
    /// Adds `weight` tokens.
    Output,
    /// Needs `weight` tokens and leaves them.
    Read,
    /// Needs fewer than `weight` tokens.
    Inhibitor,
    /// Takes all tokens.
    Reset,
}

/// A mutant's edits apply in order, and their indices always mean the original net's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Edit {
    /// Adds or reweights an arc, or with weight 0 removes it.
    SetArc {
        transition: TransitionId,
        place: PlaceId,
        kind: ArcKind,
        weight: u32,
    },
    SetTokens {
        place: PlaceId,
        tokens: u32,
    },
    SetAction {
        transition: TransitionId,
        action: ActionId,
    },
    RemoveTransition {
        transition: TransitionId,
    },
}

impl Transition {
    /// The weight of its arc of that kind with that place, or 0 if there is none.
    pub fn weight(&self, place: PlaceId, kind: ArcKind) -> u32 {
        let arc = self.arcs.iter().find(|arc| arc.place == place && arc.kind == kind);
        arc.map_or(0, |arc| arc.weight)
    }
}

impl View for Net {
    const NAME: &'static str = "net";
    const VERSION: u32 = 1;
    type Edit = Edit;
}
