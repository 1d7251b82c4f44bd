//! The one way in which users' files are read.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use xxhash_rust::xxh3::xxh3_64;

use crate::{Position, Result};

/// The largest model, campaign, suite or ELF file.
pub const MAX_FILE_BYTES: u64 = 512 << 20;
/// If this variable names a directory, no file outside it is read, and it stands for `/`. Unlike a
/// setting, a variable also reaches the plugins' own copies of this code.
pub const UPLOAD_VARIABLE: &str = "MUTRIG_UPLOAD";

static READ: Mutex<BTreeMap<PathBuf, FileRead>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Debug)]
pub struct FileRead {
    /// As it was opened. Past a link, `..` does not lead where its plain path says.
    pub path: PathBuf,
    /// Of what it held the first time.
    pub hash: u64,
}

/// Reads a whole file, within [`MAX_FILE_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let (at, (real, name)) = (Position::whole(path.display()), locate(path)?);
    let mut bytes = Vec::new();
    File::open(&real)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| at.error(format!("cannot read the file: {cause}")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(at.error(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    record().entry(name).or_insert(FileRead { path: real, hash: xxh3_64(&bytes) });
    Ok(bytes)
}

/// Where the file is, and its absolute path as the user knows it.
fn locate(path: &Path) -> Result<(PathBuf, PathBuf)> {
    let name = plain(path);
    let Some(root) = std::env::var_os(UPLOAD_VARIABLE).map(PathBuf::from) else {
        return Ok((path.into(), name));
    };
    let inside = name
        .strip_prefix(&root)
        .ok()
        .or(name.strip_prefix("/").ok().filter(|_| path.is_absolute()));
    let inside = inside.ok_or_else(|| {
        Position::whole(path.display()).error("the file lies outside the job's upload")
    })?;
    Ok((root.join(inside), Path::new("/").join(inside)))
}

/// Each file that has been read, by its absolute path.
pub fn files_read() -> BTreeMap<PathBuf, FileRead> {
    record().clone()
}

/// Starts [`files_read`] afresh, for a process that reads a model a second time.
pub fn forget_files_read() {
    record().clear();
}

fn record() -> MutexGuard<'static, BTreeMap<PathBuf, FileRead>> {
    READ.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// Absolute and without `..`. An upload has no links, so this is where the path leads in one.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::from("/");
    for component in std::path::absolute(path).unwrap_or_default().components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => drop(plain.pop()),
            _ => {}
        }
    }
    plain
}
