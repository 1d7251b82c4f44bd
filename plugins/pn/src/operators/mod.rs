//! The built-in operators. They use nothing that a user's operator could not.

mod arcs;
mod checks;
mod rewiring;
mod samples;
mod tokens;
mod transitions;

use mutrig_sdk::BuiltIn;
use mutrig_sdk::views::net::{Edit, Net};
pub use samples::sampling_note;

type Mutation = mutrig_sdk::Mutation<Vec<Edit>>;

pub const OPERATORS: [BuiltIn<Net>; 13] = [
    BuiltIn("add-arc", "A transition also takes or puts a token", arcs::add),
    BuiltIn("remove-arc", "A transition fails to take, put or clear tokens", arcs::remove),
    BuiltIn("reverse-arc", "An arc points the other way", arcs::reverse),
    BuiltIn("retarget-arc", "An arc or a check goes to the wrong place", arcs::retarget),
    BuiltIn("reweight-arc", "An arc moves one token more or fewer", arcs::reweight),
    BuiltIn("drop-check", "A transition forgets a condition", checks::drop),
    BuiltIn("add-check", "A transition has one more condition", checks::add),
    BuiltIn("reweight-check", "A condition is off by one", checks::reweight),
    BuiltIn("add-token", "A place starts with one token more", tokens::add),
    BuiltIn("remove-token", "A place starts with one token fewer", tokens::remove),
    BuiltIn("move-token", "A token starts in the wrong place", tokens::relocate),
    BuiltIn("remove-transition", "A transition never fires", transitions::remove),
    BuiltIn("swap-actions", "Two actions do each other's work", transitions::swap_actions),
];

/// The places' names, quoted where they could be mistaken for a part of the sentence.
fn place_names(net: &Net) -> Vec<String> {
    net.places.iter().map(|place| mutrig_vdm::quote(&place.name)).collect()
}
