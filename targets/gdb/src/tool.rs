//! Finding the programs that targets depend on.

use std::path::{Path, PathBuf};

use mutrig_input::{Item, Position, Result};

/// A bare name is left for the search path, and a path is relative to the campaign file.
pub fn path(item: Item) -> Result<PathBuf> {
    let name = item.clone().text()?.text;
    if name.contains('/') { item.path() } else { Ok(name.into()) }
}

pub fn find(program: &Path, package: &str, at: &Position) -> Result<PathBuf> {
    which::which(program).map_err(|_| {
        at.error(format!("cannot find the program `{}`", program.display()))
            .help(format!("install it (on Debian, `{package}`), or give its path as `command`"))
    })
}
