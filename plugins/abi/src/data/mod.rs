//! The plain data that crosses the boundary.

mod check;
mod datum;
mod error;
mod generation;
mod job;
mod model;
mod query;
mod step;

pub use check::*;
pub use datum::*;
pub use error::*;
pub use generation::*;
pub use job::*;
pub use model::*;
pub use query::*;
pub use step::*;
