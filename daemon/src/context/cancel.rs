use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Asks a job to stop, from any thread.
#[derive(Clone, Default)]
pub struct Cancel(Arc<Flags>);

#[derive(Default)]
struct Flags {
    requested: AtomicBool,
    heeded: AtomicBool,
}

impl Cancel {
    /// How long a cancelled job gets to tidy up before its process ends without it.
    pub const GRACE: Duration = Duration::from_secs(5);

    /// Never returns: a job that does not end the process in time is stuck, in a plugin perhaps.
    pub fn request_or_exit(&self) {
        self.request();
        std::thread::sleep(Self::GRACE);
        eprintln!("error: the job did not stop when it was cancelled");
        std::process::exit(3);
    }

    pub fn request(&self) {
        self.0.requested.store(true, Ordering::Relaxed);
    }

    pub fn requested(&self) -> bool {
        // Many threads ask, and only a change need be written.
        if !self.0.heeded.load(Ordering::Relaxed) {
            self.0.heeded.store(true, Ordering::Relaxed);
        }
        self.0.requested.load(Ordering::Relaxed)
    }

    /// Whether the job has asked since this was last called, as one that is not stuck does.
    pub fn was_heeded(&self) -> bool {
        self.0.heeded.swap(false, Ordering::Relaxed)
    }
}
