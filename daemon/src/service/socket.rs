use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use mutrig_input::{Position, Result};
use rustix::fs::Mode;
use rustix::process::{geteuid, umask};
use tokio::net::{UnixListener, UnixStream};

/// Where a daemon listens, written `unix:PATH`.
#[derive(Clone, Debug)]
pub struct Address(pub PathBuf);

impl Address {
    /// The socket of the daemon with that state directory, or else with the user's default one.
    pub fn in_state(directory: Option<PathBuf>) -> Self {
        let home = || std::env::home_dir().unwrap_or_default().join(".local/state");
        let default =
            || std::env::var_os("XDG_STATE_HOME").map_or_else(home, PathBuf::from).join("mutrig");
        Self(directory.unwrap_or_else(default).join("mutrig.sock"))
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let path = text.strip_prefix("unix://").or(text.strip_prefix("unix:"));
        path.map(|path| Self(path.into()))
            .ok_or("the daemon speaks only on a Unix socket, written `unix:PATH`")
    }
}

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
    DirBuilder::new().recursive(true).mode(0o700).create(socket.parent().unwrap_or(socket))?;
    let lock =
        File::options().append(true).create(true).open(socket.with_added_extension("lock"))?;
    lock.try_lock().map_err(|_| io::Error::other("another daemon is using it"))?;
    // What a killed daemon left behind. Any other kind of file stays, and makes `bind` fail.
    if fs::symlink_metadata(socket).is_ok_and(|found| found.file_type().is_socket()) {
        fs::remove_file(socket)?;
    }
    Ok((UnixListener::bind(socket)?, Claim { socket: socket.into(), _lock: lock }))
}

pub fn is_owner(peer: &UnixStream) -> bool {
    peer.peer_cred().is_ok_and(|credentials| credentials.uid() == geteuid().as_raw())
}
