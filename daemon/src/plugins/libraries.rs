//! Finds the shared libraries that a path stands for.

use std::env::consts::DLL_EXTENSION;
use std::io;
use std::path::{Path, PathBuf};

use mutrig_input::{Position, Result};

/// A library itself, those in a directory, or else the latest build of a crate. All are absolute.
pub fn libraries(path: &Path) -> Result<Vec<PathBuf>> {
    let at = Position::whole(path.display());
    let unreadable = |cause| at.error(format!("cannot read the plugins there: {cause}"));
    let path = path.canonicalize().map_err(unreadable)?;
    if path.is_file() {
        return Ok(vec![path]);
    }
    let found = within(&path).map_err(unreadable)?;
    if !found.is_empty() {
        Ok(found)
    } else if path.join("Cargo.toml").exists() {
        latest_build(&path.join("target")).ok_or_else(|| {
            at.error("the crate has no library in `target`")
                .help("run `cargo build` there, or name the library itself")
        })
    } else {
        // An empty directory is no mistake: a daemon's is filled while it runs.
        Ok(latest_build(&path).unwrap_or_default())
    }
}

fn within(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = std::fs::read_dir(directory)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == DLL_EXTENSION));
    paths.sort();
    Ok(paths)
}

/// The libraries of whichever profile Cargo built last.
fn latest_build(target: &Path) -> Option<Vec<PathBuf>> {
    let written = |library: &PathBuf| library.metadata().and_then(|it| it.modified()).ok();
    let builds = ["debug", "release"].into_iter().flat_map(|it| within(&target.join(it)));
    builds.filter(|build| !build.is_empty()).max_by_key(|build| build.iter().map(written).max())
}
