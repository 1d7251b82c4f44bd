use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use mutrig_input::{Position, Result};
use rustix::fs::Mode;
use rustix::process::{geteuid, umask};
use tokio::net::{UnixListener, UnixStream};

/// Keeps other daemons off a socket, and removes it in the end.
pub struct Claim {
    socket: PathBuf,
    _lock: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.socket);
    }
}

/// Makes a socket that only its owner can open.
pub fn listen(socket: &Path) -> Result<(UnixListener, Claim)> {
    // A mask, unlike a later `chmod`, leaves no moment in which others could connect.
    let mask = umask(Mode::RWXG | Mode::RWXO);
    let claimed = claim(socket);
    umask(mask);
    claimed.map_err(|cause| {
        Position::whole(socket.display()).error(format!("cannot listen there: {cause}"))
    })
}

fn claim(socket: &Path) -> io::Result<(UnixListener, Claim)> {
    let lock = lock(&socket.with_added_extension("lock"))?;
    // What a killed daemon left behind. Any other kind of file stays, and makes `bind` fail.
    if fs::symlink_metadata(socket).is_ok_and(|found| found.file_type().is_socket()) {
        fs::remove_file(socket)?;
    }
    Ok((UnixListener::bind(socket)?, Claim { socket: socket.into(), _lock: lock }))
}

/// Keeps other daemons out of a state directory, and other users out of its store.
pub fn claim_state(directory: &Path) -> Result<File> {
    let claim = || {
        let lock = lock(&directory.join("state.lock"))?;
        File::options()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(directory.join(super::store::FILE))?;
        io::Result::Ok(lock)
    };
    claim().map_err(|cause| {
        Position::whole(directory.display())
            .error(format!("cannot keep the daemon's state there: {cause}"))
    })
}

fn lock(path: &Path) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path))?;
    let lock = File::options().append(true).create(true).open(path)?;
    lock.try_lock().map_err(|_| io::Error::other("another daemon is using it"))?;
    Ok(lock)
}

pub fn is_owner(peer: &UnixStream) -> bool {
    peer.peer_cred().is_ok_and(|credentials| credentials.uid() == geteuid().as_raw())
}
