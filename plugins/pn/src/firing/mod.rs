//! The firing rule, which extended nets share.

mod edited;
mod marking;
mod rule;

pub use edited::Edited;
pub use marking::Marking;
pub use rule::*;
