//! The semihosting calls that printing and ending need. Firmware cannot reach the host's files.

use super::{Board, Fault, Halt};

const OPEN: u32 = 0x01;
const CLOSE: u32 = 0x02;
const WRITE_CHARACTER: u32 = 0x03;
const WRITE_STRING: u32 = 0x04;
const WRITE: u32 = 0x05;
const IS_TERMINAL: u32 = 0x09;
const FILE_LENGTH: u32 = 0x0C;
const HEAP_INFO: u32 = 0x16;
const EXIT: u32 = 0x18;
const EXIT_WITH_STATUS: u32 = 0x20;

const APPLICATION_EXIT: u32 = 0x2_0026;
const TERMINAL_NAME: &[u8] = b":tt";
const TERMINAL: u32 = 1;
const FAILED: u32 = u32::MAX;
/// The most that one call prints.
const MAX_TEXT: u32 = 1 << 16;

impl Board {
    #[cold]
    pub(super) fn semihost(&mut self) -> Result<(), Halt> {
        let (call, argument) = (self.state.cpu[0], self.state.cpu[1]);
        self.state.cpu[0] = match call {
            OPEN => {
                let [name, _mode, length] = self.load_words(argument)?;
                if self.text(name, length, None)? == TERMINAL_NAME { TERMINAL } else { FAILED }
            }
            WRITE_CHARACTER => self.print_from(argument, 1, None)?,
            WRITE_STRING => self.print_from(argument, MAX_TEXT, Some(0))?,
            WRITE => {
                let [_file, text, length] = self.load_words(argument)?;
                length - self.print_from(text, length, None)?
            }
            IS_TERMINAL => 1,
            // A heap that is left as zeros tells the C library to go by the linker's symbols.
            CLOSE | FILE_LENGTH | HEAP_INFO => 0,
            EXIT => return Err(Halt::Exit((argument != APPLICATION_EXIT).into())),
            EXIT_WITH_STATUS => {
                let [reason, status] = self.load_words(argument)?;
                return Err(Halt::Exit(if reason == APPLICATION_EXIT { status } else { 1 }));
            }
            _ => FAILED,
        };
        Ok(())
    }

    fn text(&mut self, address: u32, length: u32, end: Option<u8>) -> Result<Vec<u8>, Fault> {
        (0..length.min(MAX_TEXT))
            .map(|offset| self.load(address.wrapping_add(offset), 1).map(|byte| byte as u8))
            .take_while(|byte| end.is_none_or(|end| *byte != Ok(end)))
            .collect()
    }

    /// Gives the number of bytes printed. Each costs a cycle, which bounds the work of a run.
    fn print_from(&mut self, address: u32, length: u32, end: Option<u8>) -> Result<u32, Fault> {
        let text = self.text(address, length, end)?;
        self.print(&text);
        self.state.now += text.len() as u64;
        Ok(text.len() as u32)
    }
}
