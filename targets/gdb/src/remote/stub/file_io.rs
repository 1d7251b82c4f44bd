//! The system calls that a stub hands to its debugger, for firmware that uses semihosting.

use mutrig_debug::{PortError, PortResult};

use super::Stub;
use crate::remote::number;

/// In the protocol's own numbering.
const EPERM: u8 = 1;
const EFAULT: u8 = 14;
/// A longer write is cut short, as a system call may be.
const MAX_WRITE: u64 = 64 << 10;

impl Stub {
    /// Lets the firmware print, and nothing else. The target then goes on by itself.
    pub(super) fn serve_call(&mut self, call: &[u8]) -> PortResult<()> {
        let mut fields = call.split(|&byte| byte == b',');
        let (name, arguments) = (fields.next(), Vec::from_iter(fields.map(number)));
        let result = match (name, &arguments[..]) {
            (Some(b"write"), &[Some(1 | 2), Some(address), Some(length)]) => {
                self.print(address, length.min(MAX_WRITE))?
            }
            (Some(b"isatty"), [Some(0..=2)]) => Ok(1),
            _ => Err(EPERM),
        };
        let mut reply = match result {
            Ok(value) => format!("F{value:x},0"),
            Err(errno) => format!("F-1,{errno:x}"),
        };
        if self.is_interrupting {
            // The stub was not running its target, and so has dropped the interrupt.
            reply += ",C";
        }
        self.link.send([reply.as_bytes()])
    }

    fn print(&mut self, address: u64, length: u64) -> PortResult<Result<u64, u8>> {
        let mut text = vec![0; length as usize];
        match self.read(&mut [(address, &mut text)]) {
            Err(PortError::NoMemory(_)) => return Ok(Err(EFAULT)),
            read => read?,
        }
        self.console.push(&text);
        Ok(Ok(length))
    }
}
