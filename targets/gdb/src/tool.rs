//! Finding the programs that targets depend on.

use std::path::{Path, PathBuf};

use mutrig_input::{Item, Position, Result};
use mutrig_target::{Finding, Health};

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

/// A number may stand without quotes.
pub fn argument(item: Item) -> Result<String> {
    Ok(item.expression()?.text)
}

pub fn finding(subject: &str, tried: mutrig_target::Result<String>) -> Vec<Finding> {
    vec![match tried {
        Ok(detail) => Health::Good.of(subject, detail),
        Err(error) => Health::Problem.of(subject, error.to_string()),
    }]
}
