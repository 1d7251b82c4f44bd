//! A plugin whose operator panics.

use mutrig_sdk::views::net::{Edit, Net};
use mutrig_sdk::{Mutation, Operator, Plugin, export_plugin};

struct Panicking;

impl Operator for Panicking {
    type View = Net;

    fn name(&self) -> &str {
        "panicking"
    }

    fn summary(&self) -> &str {
        "Panics"
    }

    fn mutate(&self, net: &Net) -> Vec<Mutation<Vec<Edit>>> {
        panic!("{} places are too many", net.places.len())
    }
}

export_plugin!(Plugin::default().operator(Panicking));
