//! A host program in Rust, whose events come through an atomic.

use std::hint::black_box;
use std::sync::atomic::{AtomicU8, Ordering};

#[derive(Clone, Copy)]
enum Input {
    Idle,
    Open,
    Syn,
    Rst,
}

#[derive(Clone, Copy)]
enum State {
    Closed,
    Listen,
    SynRcvd,
}

struct Connection {
    state: State,
    segments: u32,
}

static mut CONNECTION: Connection = Connection { state: State::Closed, segments: 0 };
static NEXT_EVENT: AtomicU8 = AtomicU8::new(0);

fn send_syn_ack() {
    black_box("SYN+ACK");
}

fn send_rst() {
    black_box("RST");
}

fn main() {
    // SAFETY: nothing else names it.
    let connection = unsafe { &mut *(&raw mut CONNECTION) };
    loop {
        let number = NEXT_EVENT.swap(0, Ordering::Relaxed);
        let input = [Input::Idle, Input::Open, Input::Syn, Input::Rst][usize::from(number)];
        connection.segments = connection.segments.wrapping_add(1);
        connection.state = match (connection.state, input) {
            (State::Closed, Input::Open) => State::Listen,
            (State::Listen, Input::Syn) => {
                send_syn_ack();
                State::SynRcvd
            }
            (State::SynRcvd, Input::Rst) => {
                send_rst();
                State::Closed
            }
            (state, _) => state,
        };
    }
}
