//! A plugin whose operators go wrong, each in its own way.

use std::hint::black_box;

use mutrig_sdk::views::net::{Edit, Net};
use mutrig_sdk::{Mutation, Operator, Plugin, export_plugin};

struct Bad(&'static str, fn(&Net));

impl Operator for Bad {
    type View = Net;

    fn name(&self) -> &str {
        self.0
    }

    fn summary(&self) -> &str {
        "Goes wrong"
    }

    fn mutate(&self, net: &Net) -> Vec<Mutation<Vec<Edit>>> {
        self.1(net);
        Vec::new()
    }
}

fn segfault(_: &Net) {
    // SAFETY: none; the first page is never mapped, and crashing is the purpose.
    unsafe { black_box(std::ptr::dangling_mut::<u64>()).write_volatile(0) }
}

fn spin(_: &Net) {
    while black_box(true) {}
}

/// It stops at 2 GiB, so that a failing test leaves the machine alone.
fn eat(net: &Net) {
    black_box(Vec::from_iter((0..2048).map(|_| vec![1u8; 1 << 20])));
    spin(net);
}

export_plugin!(
    Plugin::default()
        .operator(Bad("panicking", |net| panic!("{} places are too many", net.places.len())))
        .operator(Bad("segfaulting", segfault))
        .operator(Bad("spinning", spin))
        .operator(Bad("eating", eat))
);
