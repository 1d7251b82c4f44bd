//! One user at a time for each board of this host.
//!
//! A lease is a lock on a file, which the system gives up when its holder ends, in whatever way.

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use xxhash_rust::xxh3::xxh3_64;

use super::Context;
use crate::error::{Error, Result};

/// All users of the host must agree on it, so it is the first of these that they can write to.
const DIRECTORIES: [&str; 2] = ["/run/lock", "/tmp"];
const POLL: Duration = Duration::from_millis(20);

/// Waits until the board is free.
pub fn take(board: &str, context: &Context) -> Result<File> {
    let failed = |cause: io::Error| Error::Rig(format!("cannot lease {board}: {cause}"));
    let (file, mut has_waited) = (open(board).map_err(failed)?, false);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
            Err(TryLockError::WouldBlock) => context.proceed()?,
        }
        if !std::mem::replace(&mut has_waited, true) {
            context.note(format!("waiting for {board}, which another job is using"));
        }
        std::thread::sleep(POLL);
    }
}

fn open(board: &str) -> io::Result<File> {
    let is_shared =
        |it: &&str| fs::metadata(it).is_ok_and(|it| it.permissions().mode() & 0o002 != 0);
    let directory = DIRECTORIES.into_iter().find(is_shared).ok_or(io::ErrorKind::NotFound)?;
    let path = Path::new(directory).join(format!("mutrig-{:016x}.lock", xxh3_64(board.as_bytes())));
    if let Ok(new) = File::create_new(&path) {
        new.set_permissions(Permissions::from_mode(0o444))?;
    }
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
    Ok(rustix::fs::open(&path, flags, Mode::empty())?.into())
}
