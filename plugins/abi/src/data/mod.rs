//! The plain data that crosses the boundary.

mod check;
mod datum;
mod error;
mod generation;
mod job;
mod model;
mod partner;
mod query;
mod repair;
mod search;
mod step;
mod walk;

pub use check::*;
pub use datum::*;
pub use error::*;
pub use generation::*;
pub use job::*;
pub use model::*;
pub use partner::*;
pub use query::*;
pub use repair::*;
pub use search::*;
pub use step::*;
pub use walk::*;
