//! One user at a time for each board of this host.
//!
//! A lease is a lock on a file, which the system gives up when its holder ends, in whatever way.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use xxhash_rust::xxh3::xxh3_64;

use super::Context;
use crate::error::{Error, Result};

/// All users of the host must agree on it, so it is the first of these that they can write to.
const DIRECTORIES: [&str; 2] = ["/run/lock", "/tmp"];
const POLL: Duration = Duration::from_millis(20);

/// The devices that a job holds until it ends.
#[derive(Default)]
pub struct Leases(Mutex<BTreeMap<String, File>>);

impl Leases {
    /// Gives the first device that someone else has. All jobs take them in the same order, so that
    /// no two wait for each other.
    pub fn try_take(&self, devices: &[String]) -> Result<Option<String>> {
        let mut held = self.0.lock().expect("leasing does not panic");
        for device in BTreeSet::from_iter(devices) {
            let Entry::Vacant(entry) = held.entry(device.clone()) else { continue };
            match open(device)
                .map_err(TryLockError::Error)
                .and_then(|it| it.try_lock().map(|()| it))
            {
                Ok(file) => drop(entry.insert(file)),
                Err(TryLockError::WouldBlock) => return Ok(Some(device.clone())),
                Err(cause) => return Err(Error::Rig(format!("cannot lease {device}: {cause}"))),
            }
        }
        Ok(None)
    }

    pub fn take(&self, devices: &[String], context: &Context) -> Result<()> {
        if let Some(device) = self.try_take(devices)? {
            context.note(waiting_for(&device));
        }
        while self.try_take(devices)?.is_some() {
            context.proceed()?;
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}

pub fn waiting_for(device: &str) -> String {
    format!("waiting for {device}, which another job is using")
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
