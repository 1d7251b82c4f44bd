//! How a model's actions and values appear on a target, by a campaign's bindings.

mod actions;
mod label;
mod readings;
pub mod value;

use hashbrown::HashMap;
use mutrig_input::Position;
use mutrig_sdk::Event;
use mutrig_target as target;

use actions::Output;
pub use readings::Readings;

#[derive(Default)]
pub struct Wiring {
    /// What is sent after each boot.
    pub setup: Vec<target::Event>,
    pub readings: Readings,
    /// Where each action is bound.
    pub bound_at: HashMap<u32, Position>,
    /// For each input action, its binding and the arguments in its label.
    inputs: HashMap<u32, target::Event>,
    /// One for each output binding.
    outputs: Vec<Output>,
}

impl Wiring {
    pub fn input(&self, input: &Event, parameters: &[String]) -> target::Event {
        let mut event = self.inputs[&input.action].clone();
        event.args.extend(parameters.iter().cloned().zip(input.args.iter().map(value::to_target)));
        event
    }

    pub fn output(&self, output: &target::Event) -> Event {
        self.outputs[output.binding].event(output)
    }
}
