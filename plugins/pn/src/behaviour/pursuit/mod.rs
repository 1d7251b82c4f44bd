//! What the structure of a net says about the way to a fault.
//!
//! - `domination`: a mutant that can do no more than the original reaches no more faults.
//! - `sketch`: only a few places keep the original from a fault.
//! - `targets`, `simplex` and `potential`: the state equation bounds the distance to a fault, often
//!   by infinity. `compass` puts them together.
//! - `focus` and `stubborn`: the few transitions of a marking that a shortest way must try.

mod compass;
mod domination;
mod focus;
mod potential;
mod simplex;
mod sketch;
mod stubborn;
mod targets;

pub use compass::Compass;
pub use domination::dominated;
pub use focus::Focus;
pub use potential::Potential;
pub use sketch::sketch;
pub use stubborn::stubborn;
pub use targets::{Target, targets};
