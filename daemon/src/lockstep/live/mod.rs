//! The target, as lockstep asks it.
//!
//! A campaign's target is `stepped` as in a run. To take turns with a model in `exchange`s, it has
//! its outputs `queued`, or else it is `linked` by the lines and `socket`s that the model's own
//! `links` name.

mod exchange;
mod linked;
mod links;
mod queued;
mod socket;
mod stepped;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

pub use exchange::{BYPASSED, Exchange, Response, as_text};
pub use links::{Links, lines};
use mutrig_target::Snapshots;
pub use queued::Queued;
pub use stepped::Stepped;

use crate::error::Result;

/// A target that answers requests.
pub trait Live {
    type Request: Clone + Eq + Hash;
    type Reply: Clone + PartialEq;
    type Held: Clone;

    fn reset(&mut self) -> Result<Self::Reply>;
    fn ask(&mut self, request: &Self::Request) -> Result<Self::Reply>;
    /// The same whenever its state is, if that can be known.
    fn identity(&mut self) -> Result<Option<u64>>;
    fn snapshots(&mut self) -> Option<&mut dyn Snapshots>;
    /// What a snapshot of the target leaves out.
    fn held(&mut self) -> &mut Self::Held;
    /// A request, or else the boot, and the reply to it, for people.
    fn tell(&self, request: Option<&Self::Request>, reply: &Self::Reply) -> String;
}

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
