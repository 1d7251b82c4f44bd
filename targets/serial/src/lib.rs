//! Firmware tested through its serial console, alone or together with a debug target.
//!
//! A step is made of exchanges: a line goes out, and lines come back until the firmware is done.

mod exchange;
mod host;
mod lines;
mod mixed;
mod pattern;
mod port;
mod protocol;
mod reset;
mod rig;
mod target;
mod template;
mod unwatched;

pub use host::examine_host;
pub use lines::Lines;
pub use pattern::Pattern;
pub use rig::prepare;
