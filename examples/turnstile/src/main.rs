//! A turnstile that takes up to three fares in advance.

#![no_std]
#![no_main]

mod drivers;
mod gate;
mod startup;

use gate::{Event, Gate};

/// On a real board, the interrupt handlers of the coin slot, the arm and the key write this.
static mut PENDING: Event = Event::None;
/// Without `#[used]`, the compiler may drop a field that the firmware writes but never reads.
#[used]
static mut GATE: Gate = Gate::NEW;

#[inline(never)]
fn take_event() -> Event {
    let pending = &raw mut PENDING;
    // SAFETY: there is one core, and a byte is read or written at once.
    let event = unsafe { pending.read_volatile() };
    if event != Event::None {
        // SAFETY: as above.
        unsafe { pending.write_volatile(Event::None) };
    }
    event
}

fn main() -> ! {
    let gate = &raw mut GATE;
    // SAFETY: `main` runs once, and nothing else names `GATE`.
    let gate = unsafe { &mut *gate };
    loop {
        gate.handle(take_event());
    }
}
