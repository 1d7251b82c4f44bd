//! Packets over a socket or a serial line, with acknowledgements and time-outs.

use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use mutrig_debug::PortResult;
use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, read, retry_on_intr, write};
use rustix::net::{Shutdown, shutdown};

use super::broken;
use super::packet::{Frame, frame, take_frame};

/// How long a stub may take over an answer. Erasing flash and a loaded host both take seconds.
pub const PATIENCE: Duration = Duration::from_secs(30);
const MAX_RETRANSMISSIONS: usize = 5;
const READ_SIZE: usize = 16 << 10;

pub struct Link {
    socket: OwnedFd,
    received: Vec<u8>,
    /// The bytes last sent, in case the stub asks for them again.
    sent: Vec<u8>,
    pub acknowledges: bool,
}

impl Link {
    pub fn new(socket: impl Into<OwnedFd>) -> PortResult<Self> {
        let socket = socket.into();
        ioctl_fionbio(&socket, true).map_err(lost)?;
        let link = Self { socket, received: Vec::new(), sent: Vec::new(), acknowledges: true };
        // As GDB does, for a stub that still waits to hear that its last packet arrived.
        link.write(b"+")?;
        Ok(link)
    }

    /// Sends the packets in one write.
    pub fn send<'a>(&mut self, payloads: impl IntoIterator<Item = &'a [u8]>) -> PortResult<()> {
        self.sent.clear();
        payloads.into_iter().for_each(|payload| frame(payload, &mut self.sent));
        self.write(&self.sent)
    }

    pub fn interrupt(&self) -> PortResult<()> {
        self.write(b"\x03")
    }

    pub fn hang_up(&self) {
        // It fails only on a serial line, or if the other side was first.
        let _ = shutdown(&self.socket, Shutdown::Both);
    }

    /// The next packet, unless the deadline comes first.
    pub fn receive(&mut self, deadline: Instant) -> PortResult<Option<Vec<u8>>> {
        let mut retransmissions = 0;
        let mut expired = false;
        loop {
            match take_frame(&mut self.received) {
                Some(Frame::Packet(payload)) => {
                    if self.acknowledges {
                        self.write(b"+")?;
                    }
                    return Ok(Some(payload));
                }
                Some(Frame::Ack) => {}
                Some(bad) if self.acknowledges && retransmissions < MAX_RETRANSMISSIONS => {
                    retransmissions += 1;
                    self.write(if bad == Frame::Nak { &self.sent } else { b"-" })?;
                }
                Some(_) => return Err(broken("and mutrig keep getting corrupt packets")),
                None if expired => return Ok(None),
                None => {
                    // Decided before the read, so that being descheduled never hides an answer.
                    let left = deadline.saturating_duration_since(Instant::now());
                    expired = left.is_zero();
                    if is_ready(&self.socket, PollFlags::IN, left).map_err(lost)? {
                        self.read()?;
                    }
                }
            }
        }
    }

    fn read(&mut self) -> PortResult<()> {
        self.received.reserve(READ_SIZE);
        match read(&self.socket, spare_capacity(&mut self.received)) {
            Ok(0) => Err(broken("closed the connection")),
            Ok(_) | Err(Errno::AGAIN | Errno::INTR) => Ok(()),
            Err(cause) => Err(lost(cause)),
        }
    }

    fn write(&self, mut bytes: &[u8]) -> PortResult<()> {
        while !bytes.is_empty() {
            match write(&self.socket, bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN)
                    if is_ready(&self.socket, PollFlags::OUT, PATIENCE) == Ok(true) => {}
                Err(cause) => return Err(lost(cause)),
            }
        }
        Ok(())
    }
}

/// Waits for at most that long.
pub fn is_ready(file: &impl AsFd, to: PollFlags, time: Duration) -> Result<bool, Errno> {
    let time = Timespec::try_from(time).ok();
    Ok(retry_on_intr(|| poll(&mut [PollFd::new(file, to)], time.as_ref()))? > 0)
}

fn lost(cause: Errno) -> mutrig_debug::PortError {
    broken(format!("is out of reach: {cause}"))
}
