//! Messages, and the chunks in which they travel.

use std::io::{Error, ErrorKind, Read, Result};

use super::Packed;

pub const HELLO: u8 = 0x01;
pub const GOODBYE: u8 = 0x02;
pub const RESET: u8 = 0x0f;
pub const RUN: u8 = 0x10;
pub const BEGIN: u8 = 0x11;
pub const COMMIT: u8 = 0x12;
pub const ROLLBACK: u8 = 0x13;
pub const DISCARD: u8 = 0x2f;
pub const PULL: u8 = 0x3f;
pub const ROUTE: u8 = 0x66;
pub const LOGON: u8 = 0x6a;

pub const SUCCESS: u8 = 0x70;
pub const RECORD: u8 = 0x71;
pub const IGNORED: u8 = 0x7e;
pub const FAILURE: u8 = 0x7f;

/// The most bytes in one message, and in all records of one result.
pub const MAX_BYTES: usize = 64 << 20;

pub fn encode(tag: u8, fields: Vec<Packed>) -> Vec<u8> {
    let mut body = Vec::new();
    Packed::Structure(tag, fields).encode(&mut body);
    chunked(&body)
}

pub fn chunked(body: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(body.len() + 4);
    for chunk in body.chunks(u16::MAX.into()) {
        out.extend((chunk.len() as u16).to_be_bytes());
        out.extend(chunk);
    }
    out.extend([0, 0]);
    out
}

/// The body of the next message. An empty one only keeps the connection alive.
pub fn read(stream: &mut impl Read) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let (mut size, start) = ([0; 2], body.len());
        stream.read_exact(&mut size)?;
        match usize::from(u16::from_be_bytes(size)) {
            0 => return Ok(body),
            size if start + size > MAX_BYTES => return Err(too_large()),
            size => body.resize(start + size, 0),
        }
        stream.read_exact(&mut body[start..])?;
    }
}

pub fn tag(body: &[u8]) -> Option<u8> {
    body.get(1).copied()
}

pub fn too_large() -> Error {
    Error::new(
        ErrorKind::FileTooLarge,
        format!("the result is larger than {} MiB", MAX_BYTES >> 20),
    )
}
