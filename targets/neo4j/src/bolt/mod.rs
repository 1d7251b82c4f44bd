//! The Bolt protocol, from bytes up: `packstream` values, `datum`s made of them, `message`s, the
//! `stream` that carries those, and a `connection` that is logged on.

mod connection;
pub mod datum;
pub mod message;
mod packstream;
mod stream;

pub use connection::{Connection, Reply};
pub use packstream::Packed;
pub use stream::{Stream, Trust};

/// What a client sends first, before the four versions that it offers.
pub const MAGIC: [u8; 4] = [0x60, 0x60, 0xb0, 0x17];

fn malformed(what: &str) -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidData, format!("Bolt sent {what}"))
}
