//! Hands a halted core to the user's GDB or IDE.

mod client;
mod layout;
mod session;
mod traps;

use std::net::TcpStream;

use gdbstub::stub::GdbStub;
use mutrig_target::{Error, Result};

use crate::{DebugPort, Image};
use client::Client;
use session::Session;

/// Serves the GDB on the other end until it leaves. The core is then halted, with nothing armed.
pub fn serve(port: &mut dyn DebugPort, image: &Image, connection: TcpStream) -> Result<()> {
    let mut session = Session::new(port, image);
    match GdbStub::new(Client::new(connection)).run_blocking::<Session>(&mut session) {
        // An IDE often just closes the connection.
        Err(error) if !error.is_connection_error() => {
            let complaint = Error::Fatal(format!("the session with GDB failed: {error}"));
            Err(error.into_target_error().unwrap_or(complaint))
        }
        _ => Ok(port.arm(&[])?),
    }
}
