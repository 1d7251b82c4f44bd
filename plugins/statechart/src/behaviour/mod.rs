//! What a diagram does, in the terms of the search crate.
//!
//! - `machine`, with `arrow`, `interface`, `gauges` and `items`: the chart, compiled, or else
//!   `advice`.
//! - `variant`: the machine with a mutant's few changes laid over it.
//! - `step`, `select` and `run`: from an input to the next `configuration`.
//! - `system` and `original`: those steps, as the searches see them.

mod advice;
mod arrow;
mod configuration;
mod gauges;
mod interface;
mod items;
mod machine;
mod original;
mod run;
mod select;
mod step;
mod system;
mod variant;

use std::sync::Arc;

pub use arrow::{Action, Arrow, Emission, Test};
pub use gauges::{Gauge, Gauges};
pub use machine::Machine;
use mutrig_sdk::Behaviour;
use original::Original;
pub use run::Way;

pub fn behaviour(machine: Arc<Machine>) -> Box<dyn Behaviour> {
    mutrig_search::behaviour(machine.signature(), move |it| Original::new(machine.clone(), it))
}
