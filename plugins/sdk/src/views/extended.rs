//! A Petri net with variables, guards and actions, and the edits that can be made to it.

use serde::{Deserialize, Serialize};

use super::net::{self, Net, TransitionId};
use crate::{Snippet, Splice, View};

/// It also reads as a [`Net`], so the operators of nets apply to it. All code is VDM-SL.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExtendedNet {
    #[serde(flatten)]
    pub net: Net,
    pub declarations: Vec<Declaration>,
    /// One for each transition.
    pub inscriptions: Vec<Inscription>,
}

/// Types, constants, functions, variables or invariants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    /// With a name, the text is the rest of one variable's declaration, such as `nat := 0`.
    pub variable: Option<String>,
    pub text: Snippet,
}

/// What a transition has besides its arcs. Each text may be blank.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inscription {
    /// Such as `coin: nat, forced: bool`.
    pub parameters: Snippet,
    pub guard: Snippet,
    pub action: Snippet,
    pub requirements: Vec<String>,
}

/// One text of the net.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Piece {
    /// An index into [`ExtendedNet::declarations`].
    Declaration(u32),
    Guard(TransitionId),
    Action(TransitionId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Edit {
    /// The splice's span counts from the start of the piece's text.
    Code(Piece, Splice),
    #[serde(untagged)]
    Net(net::Edit),
}

impl View for ExtendedNet {
    const NAME: &'static str = "extended-net";
    const VERSION: u32 = 1;
    type Edit = Edit;
}
