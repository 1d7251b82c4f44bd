//! A helper program that never outlives mutrig.

use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{self, Resource, Rlimit, Signal};

pub struct Child {
    process: std::process::Child,
    /// Keeps the thread that started the process alive.
    _parent: mpsc::Sender<()>,
}

impl Child {
    /// Starts the command, which also gets the `inherited` descriptors.
    pub fn spawn(mut command: Command, inherited: Vec<RawFd>) -> io::Result<Self> {
        let parent = process::getpid();
        let prepare = move || {
            // Its own session keeps a terminal's Ctrl-C from looking like a failure of the rig.
            process::setsid()?;
            process::set_parent_process_death_signal(Some(Signal::KILL))?;
            if process::getppid() != Some(parent) {
                return Err(io::ErrorKind::NotFound.into());
            }
            process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
            for &descriptor in &inherited {
                // SAFETY: the caller of `spawn` keeps the descriptor open until that returns.
                fcntl_setfd(unsafe { BorrowedFd::borrow_raw(descriptor) }, FdFlags::empty())?;
            }
            Ok(())
        };
        // SAFETY: `prepare` makes system calls only, and neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };

        // The death signal comes when the spawning thread ends, so that must be one of our own.
        let (spawned, process) = mpsc::channel();
        let (_parent, dropped) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let process = command.spawn();
            drop(command);
            if spawned.send(process).is_ok() {
                dropped.iter().for_each(|()| {});
            }
        })?;
        Ok(Self { process: process.recv().map_err(io::Error::other)??, _parent })
    }

    /// How the program ended, if it does so within that time.
    pub fn status(&mut self, time: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + time;
        loop {
            match self.process.try_wait() {
                Ok(None) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(1))
                }
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if matches!(self.process.try_wait(), Ok(None)) {
            // The whole group, in case the command is a script around the real program.
            let group = process::Pid::from_child(&self.process);
            let _ = process::kill_process_group(group, Signal::KILL);
            let _ = self.process.wait();
        }
    }
}
