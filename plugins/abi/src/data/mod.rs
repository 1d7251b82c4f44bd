//! The plain data that crosses the boundary.

mod check;
mod error;
mod generation;
mod job;
mod model;
mod step;

pub use check::*;
pub use error::*;
pub use generation::*;
pub use job::*;
pub use model::*;
pub use step::*;
