//! The built-in operators. They use nothing that a user's operator could not.

mod arcs;
mod checks;
mod rewiring;
mod tokens;
mod transitions;

use mutrig_sdk::Operator;
use mutrig_sdk::views::net::{Edit, Net};

type Mutation = mutrig_sdk::Mutation<Vec<Edit>>;

pub const OPERATORS: [NetOperator; 13] = [
    NetOperator("add-arc", "A transition also takes or puts a token", arcs::add),
    NetOperator("remove-arc", "A transition fails to take, put or clear tokens", arcs::remove),
    NetOperator("reverse-arc", "An arc points the other way", arcs::reverse),
    NetOperator("retarget-arc", "An arc or a check goes to the wrong place", arcs::retarget),
    NetOperator("reweight-arc", "An arc moves one token more or fewer", arcs::reweight),
    NetOperator("drop-check", "A transition forgets a condition", checks::drop),
    NetOperator("add-check", "A transition has one more condition", checks::add),
    NetOperator("reweight-check", "A condition is off by one", checks::reweight),
    NetOperator("add-token", "A place starts with one token more", tokens::add),
    NetOperator("remove-token", "A place starts with one token fewer", tokens::remove),
    NetOperator("move-token", "A token starts in the wrong place", tokens::relocate),
    NetOperator("remove-transition", "A transition never fires", transitions::remove),
    NetOperator("swap-actions", "Two actions do each other's work", transitions::swap_actions),
];

/// A name, a summary, and the function that lists the mutants.
pub struct NetOperator(&'static str, &'static str, fn(&Net) -> Vec<Mutation>);

impl Operator for NetOperator {
    type View = Net;

    fn name(&self) -> &str {
        self.0
    }

    fn summary(&self) -> &str {
        self.1
    }

    fn mutate(&self, net: &Net) -> Vec<Mutation> {
        self.2(net)
    }
}

/// The places' names, quoted where they could be mistaken for a part of the sentence.
fn place_names(net: &Net) -> Vec<String> {
    net.places.iter().map(|place| mutrig_vdm::quote(&place.name)).collect()
}
