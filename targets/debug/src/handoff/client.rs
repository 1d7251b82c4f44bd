//! The connection to GDB, buffered because `gdbstub` reads and writes single bytes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use gdbstub::conn::{Connection, ConnectionExt};

pub struct Client {
    stream: BufReader<TcpStream>,
    unsent: Vec<u8>,
}

impl Client {
    pub fn new(stream: TcpStream) -> Self {
        Self { stream: BufReader::new(stream), unsent: Vec::new() }
    }

    /// Shows text in GDB's console, which the protocol allows only while the core runs.
    pub fn print(&mut self, text: &str) -> io::Result<()> {
        for part in text.as_bytes().chunks(128) {
            let digits: String = part.iter().map(|byte| format!("{byte:02x}")).collect();
            let checksum = digits.bytes().fold(b'O', u8::wrapping_add);
            write!(self.unsent, "$O{digits}#{checksum:02x}")?;
        }
        self.flush()
    }
}

impl Connection for Client {
    type Error = io::Error;

    fn write(&mut self, byte: u8) -> io::Result<()> {
        self.unsent.push(byte);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Write::write_all(self.stream.get_mut(), &std::mem::take(&mut self.unsent))
    }

    fn on_session_start(&mut self) -> io::Result<()> {
        self.stream.get_ref().set_nonblocking(false)?;
        self.stream.get_ref().set_nodelay(true)
    }
}

impl ConnectionExt for Client {
    fn read(&mut self) -> io::Result<u8> {
        self.flush()?;
        let mut byte = [0];
        self.stream.read_exact(&mut byte)?;
        Ok(byte[0])
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        self.stream.get_ref().set_nonblocking(true)?;
        let next = self.stream.fill_buf().map(|bytes| bytes.first().copied());
        self.stream.get_ref().set_nonblocking(false)?;
        match next {
            Ok(None) => Err(io::ErrorKind::UnexpectedEof.into()),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            next => next,
        }
    }
}
