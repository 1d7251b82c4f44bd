//! The built-in operators. They use nothing that a user's operator could not.

pub mod code;
mod outputs;
mod wiring;

use mutrig_sdk::Operator;
use mutrig_sdk::views::chart::{Chart, Edit};
pub use wiring::sampling_note;

type Mutation = mutrig_sdk::Mutation<Vec<Edit>>;

pub const OPERATORS: [ChartOperator; 7] = [
    ChartOperator("wrong-target", "A transition leads to another state", wiring::wrong_target),
    ChartOperator("wrong-source", "A transition leaves another state", wiring::wrong_source),
    ChartOperator("wrong-event", "A transition takes another event", wiring::wrong_event),
    ChartOperator("wrong-output", "Another output is given, or none", outputs::wrong_output),
    ChartOperator("missing-transition", "A transition never fires", wiring::missing_transition),
    ChartOperator(
        "extra-transition",
        "A state answers an event that it should ignore",
        wiring::extra_transition,
    ),
    ChartOperator(
        "wrong-initial-state",
        "A region starts in another state",
        wiring::wrong_initial_state,
    ),
];

/// A name, a summary, and the function that lists the mutants.
pub struct ChartOperator(&'static str, &'static str, fn(&Chart) -> Vec<Mutation>);

impl Operator for ChartOperator {
    type View = Chart;

    fn name(&self) -> &str {
        self.0
    }

    fn summary(&self) -> &str {
        self.1
    }

    fn mutate(&self, chart: &Chart) -> Vec<Mutation> {
        self.2(chart)
    }
}
