use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
enum Event {
    None,
    Coin,
    Push,
}

enum Arm {
    Still,
    Turning,
}

struct Gate {
    credit: u32,
    arm: Arm,
    last: (u8, u16),
}

static mut PENDING: Event = Event::None;
static mut GATE: Gate = Gate { credit: 0, arm: Arm::Still, last: (0, 0) };

mod drivers {
    pub static TURNS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);

    #[inline(never)]
    pub fn refund(coins: u32) {
        std::hint::black_box(coins);
    }
}

impl Gate {
    fn turn(&mut self) {
        drivers::TURNS.fetch_add(1, Relaxed);
        *self = Gate { credit: 0, arm: Arm::Turning, last: (1, 7) };
    }
}

#[no_mangle]
extern "C" fn add_turns(count: u32) -> u32 {
    drivers::TURNS.fetch_add(count, Relaxed) + count
}

#[inline(never)]
fn take_event() -> Event {
    unsafe {
        let event = (&raw const PENDING).read_volatile();
        (&raw mut PENDING).write_volatile(Event::None);
        event
    }
}

fn main() {
    black_box((Event::Coin, Event::Push, add_turns as extern "C" fn(u32) -> u32));
    let gate = black_box(unsafe { &mut *&raw mut GATE });
    loop {
        match take_event() {
            Event::Coin if gate.credit > 0 => drivers::refund(black_box(1)),
            Event::Coin => gate.credit += 1,
            Event::Push => gate.turn(),
            Event::None => {}
        }
    }
}
