//! The built-in operators. They use nothing that a user's operator could not.

pub mod code;
mod outputs;
mod wiring;

use mutrig_sdk::BuiltIn;
use mutrig_sdk::views::chart::{Chart, Edit};
pub use wiring::sampling_note;

type Mutation = mutrig_sdk::Mutation<Vec<Edit>>;

pub const OPERATORS: [BuiltIn<Chart>; 7] = [
    BuiltIn("wrong-target", "A transition leads to another state", wiring::wrong_target),
    BuiltIn("wrong-source", "A transition leaves another state", wiring::wrong_source),
    BuiltIn("wrong-event", "A transition takes another event", wiring::wrong_event),
    BuiltIn("wrong-output", "Another output is given, or none", outputs::wrong_output),
    BuiltIn("missing-transition", "A transition never fires", wiring::missing_transition),
    BuiltIn(
        "extra-transition",
        "A state answers an event that it should ignore",
        wiring::extra_transition,
    ),
    BuiltIn("wrong-initial-state", "A region starts in another state", wiring::wrong_initial_state),
];
