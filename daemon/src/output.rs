//! The files that jobs write.

use std::io;
use std::path::{Path, PathBuf};

use mutrig_input::{Diagnostic, Position, Result};

/// Makes the directory, and gives its absolute path.
pub fn directory(path: &Path) -> Result<PathBuf> {
    let made = std::fs::create_dir_all(path).and_then(|()| path.canonicalize());
    made.map_err(|cause| unwritable(path, &cause))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).map_err(|cause| unwritable(path, &cause))
}

/// Replaces a user's file whole or not at all, and gives its absolute path.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let replace = || {
        let path = path.canonicalize()?;
        let new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        std::fs::write(&new, bytes)?;
        new.as_file().set_permissions(path.metadata()?.permissions())?;
        new.persist(&path)?;
        Ok(path)
    };
    replace().map_err(|cause| unwritable(path, &cause))
}

fn unwritable(path: &Path, cause: &io::Error) -> Diagnostic {
    Position::whole(path.display()).error(format!("cannot write there: {cause}"))
}
