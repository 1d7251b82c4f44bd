//! What operators see of each kind of model.

pub mod ccs;
pub mod chart;
pub mod cypher;
pub mod extended;
pub mod net;
pub mod promela;
