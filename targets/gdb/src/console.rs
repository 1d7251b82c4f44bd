//! What a program prints, kept within bounds.

use std::collections::VecDeque;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::io::{Errno, ioctl_fionbio, read};

use crate::remote::is_ready;

/// Only the end of longer output is kept.
const CAPACITY: usize = 64 << 10;

#[derive(Clone, Default)]
pub struct Console(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    text: VecDeque<u8>,
    source: Option<Arc<OwnedFd>>,
}

impl Console {
    /// Collects from a pipe or terminal all the time, so that its writer never has to wait.
    pub fn reading(source: impl Into<OwnedFd>) -> io::Result<Self> {
        let source = Arc::new(source.into());
        ioctl_fionbio(&source, true)?;
        let shared = Shared { text: VecDeque::new(), source: Some(source.clone()) };
        let console = Self(Arc::new(Mutex::new(shared)));
        let weak = Arc::downgrade(&console.0);
        std::thread::Builder::new().spawn(move || collect(&source, &weak))?;
        Ok(console)
    }

    pub fn push(&self, bytes: &[u8]) {
        self.lock().push(bytes);
    }

    /// All that was printed up to now.
    pub fn take(&self) -> String {
        let mut shared = self.lock();
        shared.drain();
        String::from_utf8_lossy(&Vec::from(std::mem::take(&mut shared.text))).into_owned()
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shared {
    fn push(&mut self, bytes: &[u8]) {
        self.text.extend(bytes);
        self.text.drain(..self.text.len().saturating_sub(CAPACITY));
    }

    /// Reads what is waiting, and says whether more may come.
    fn drain(&mut self) -> bool {
        let Some(source) = self.source.clone() else { return false };
        let mut buffer = [0; 4096];
        for _ in 0..2 * CAPACITY / buffer.len() {
            match read(&source, &mut buffer) {
                Ok(count @ 1..) => self.push(&buffer[..count]),
                other => return matches!(other, Err(Errno::AGAIN | Errno::INTR)),
            }
        }
        true
    }
}

fn collect(source: &OwnedFd, console: &Weak<Mutex<Shared>>) {
    let check_for_owner = Duration::from_secs(1);
    while console.upgrade().is_some_and(|shared| Console(shared).lock().drain()) {
        // Whatever ends the wait, the next read tells what to do.
        let _ = is_ready(source, PollFlags::IN, check_for_owner);
    }
}
