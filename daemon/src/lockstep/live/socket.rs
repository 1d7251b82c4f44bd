//! A server's socket, which carries one value to a line.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use mutrig_input::Snippet;

const TIME_TO_CONNECT: Duration = Duration::from_secs(2);
/// A longer line comes in pieces.
const MAX_LINE: usize = 1 << 20;

pub struct Socket {
    /// `HOST:PORT`.
    pub address: Snippet,
    stream: Option<TcpStream>,
    unread: Vec<u8>,
    has_ended: bool,
}

impl Socket {
    pub fn new(address: Snippet) -> Self {
        Self { address, stream: None, unread: Vec::new(), has_ended: false }
    }

    /// Unless it is connected.
    pub fn connect(&mut self) -> io::Result<()> {
        if self.stream.is_none() {
            let mut stream = Err(ErrorKind::NotFound.into());
            for address in self.address.text.to_socket_addrs()? {
                stream = stream
                    .or_else(|_: io::Error| TcpStream::connect_timeout(&address, TIME_TO_CONNECT));
            }
            let stream = stream?;
            stream.set_nodelay(true)?;
            stream.set_write_timeout(Some(TIME_TO_CONNECT))?;
            self.stream = Some(stream);
        }
        Ok(())
    }

    pub fn close(&mut self) {
        // An orderly close would keep the port from the next execution of a server for a minute.
        if let Some(stream) = self.stream.take() {
            let _ = rustix::net::sockopt::set_socket_linger(stream, Some(Duration::ZERO));
        }
        (self.unread, self.has_ended) = Default::default();
    }

    /// Whether the server was still there to take it.
    pub fn send(&mut self, text: &str) -> bool {
        !self.has_ended
            && self
                .stream
                .as_mut()
                .is_some_and(|it| it.write_all(format!("{text}\n").as_bytes()).is_ok())
    }

    pub fn has_answer(&mut self) -> bool {
        self.fill(Duration::ZERO);
        !self.unread.is_empty()
    }

    /// Whether the server has hung up, and all that it sent has been taken.
    pub fn is_spent(&mut self) -> bool {
        while self.fill(Duration::ZERO) {}
        self.has_ended && self.unread.iter().all(|&byte| byte == 0)
    }

    /// Waits up to this long for more, and says whether any came.
    pub fn fill(&mut self, time: Duration) -> bool {
        let Some(stream) = self.stream.as_mut().filter(|_| self.unread.len() < MAX_LINE) else {
            return false;
        };
        let mut buffer = [0; 4096];
        let ready = stream
            .set_read_timeout(Some(time).filter(|it| !it.is_zero()))
            .and_then(|()| stream.set_nonblocking(time.is_zero()));
        let read = ready.and_then(|()| stream.read(&mut buffer));
        let _ = stream.set_nonblocking(false);
        match read {
            Ok(count @ 1..) => self.unread.extend(&buffer[..count]),
            Err(cause)
                if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                return false;
            }
            _ => self.has_ended = true,
        }
        !self.has_ended
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The next line. With `or_rest`, what has come of one counts as all of it.
    pub fn take(&mut self, or_rest: bool) -> Option<String> {
        // A server may send its whole buffer, with zeros after the text.
        self.unread.drain(..self.unread.iter().take_while(|&&byte| byte == 0).count());
        let end = self.unread.iter().position(|byte| b"\n\0".contains(byte)).map(|end| end + 1);
        let end = end.or((or_rest && !self.unread.is_empty()).then_some(self.unread.len()))?;
        Some(String::from_utf8_lossy(&Vec::from_iter(self.unread.drain(..end))).into())
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.close();
    }
}
