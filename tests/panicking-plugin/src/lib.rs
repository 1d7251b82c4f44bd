//! A plugin whose operators go wrong, each in its own way.

mod careless;

use std::hint::black_box;

use mutrig_sdk::views::net::Net;
use mutrig_sdk::{BuiltIn, Mutations, Plugin, export_plugin};

fn panic(net: &Net) -> Mutations<Net> {
    panic!("{} places are too many", net.places.len())
}

fn segfault(_: &Net) -> Mutations<Net> {
    // SAFETY: none; the first page is never mapped, and crashing is the purpose.
    unsafe { black_box(std::ptr::dangling_mut::<u64>()).write_volatile(0) }
    Vec::new()
}

fn spin(_: &Net) -> Mutations<Net> {
    while black_box(true) {}
    Vec::new()
}

/// It stops at 2 GiB, so that a failing test leaves the machine alone.
fn eat(net: &Net) -> Mutations<Net> {
    black_box(Vec::from_iter((0..2048).map(|_| vec![1u8; 1 << 20])));
    spin(net)
}

export_plugin!(careless::add_to(Plugin::default()).operators([
    BuiltIn("panicking", "Panics", panic),
    BuiltIn("segfaulting", "Crashes", segfault),
    BuiltIn("spinning", "Never returns", spin),
    BuiltIn("eating", "Takes much memory", eat),
]));
