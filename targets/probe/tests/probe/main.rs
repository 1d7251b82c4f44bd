//! The port, through the unmodified probe-rs, on a simulated probe.

mod abilities;
mod bench;
mod flashing;
mod link;
mod running;
