use mutrig_input::Snippet;
use serde::{Deserialize, Serialize};

use super::{Event, Fault, Role, StateId};

/// A binding that the model's own file gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub action: u32,
    /// Such as `target:echos:28` or `server:127.0.0.1:2005`. The daemon reads it.
    pub to: Snippet,
}

/// Asks for the model as the partner of a live program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PartnerRequest {
    /// The actions that happen with the program. A campaign also says whether the program takes
    /// each as an input or performs it as an output.
    pub bound: Vec<(u32, Option<Role>)>,
    /// The atoms of a formula.
    pub propositions: Vec<Snippet>,
    /// None of them is `deadlock`.
    pub faults: Vec<Fault>,
}

/// A state of a partner. Equal ids have equal fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    pub state: StateId,
    /// For each proposition of the request, and then each fault, whether it holds.
    pub holds: Vec<bool>,
    /// Having no move here is a proper end, and no deadlock.
    pub may_end: bool,
    /// The move that led here met this run-time error.
    pub error: Option<String>,
}

/// What a partner can do next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Offer {
    /// A move that does not involve the program.
    Own(Event, Stage),
    /// A move that gives the event's values to the program, if it takes them.
    Send(Event, Stage),
    /// It would take this action's values from the program.
    Receive(u32),
}
