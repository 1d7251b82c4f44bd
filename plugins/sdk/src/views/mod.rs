//! What operators see of each kind of model.

pub mod net;
pub mod promela;
