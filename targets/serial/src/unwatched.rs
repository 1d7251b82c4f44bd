//! A debug target that only resets the core, and finds where it hangs.

use mutrig_target::{Error, Frame, FreeRun, Result, Target};

pub struct Unwatched {
    pub target: Box<dyn Target>,
    running: bool,
}

impl Unwatched {
    pub fn new(target: Box<dyn Target>) -> Self {
        Self { target, running: false }
    }

    /// Leaves the core halted.
    pub fn reset(&mut self) -> Result<()> {
        self.halt()?;
        self.target.reset()
    }

    pub fn release(&mut self) -> Result<()> {
        self.free_run()?.release()?;
        self.running = true;
        Ok(())
    }

    /// This also tells firmware that is silent from an emulator that has died.
    pub fn halt(&mut self) -> Result<Vec<Frame>> {
        if std::mem::take(&mut self.running) { self.free_run()?.halt() } else { Ok(Vec::new()) }
    }

    fn free_run(&mut self) -> Result<&mut dyn FreeRun> {
        self.target.free_run().ok_or_else(|| {
            Error::Fatal("this kind of debug target cannot let the firmware run unwatched".into())
        })
    }
}
