//! Where a report goes, and in which format.

use std::io::Read;
use std::path::{Path, PathBuf};

use mutrig_input::{Position, Result};

use super::{html, junit, stryker};
use crate::output;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One page that opens offline
    Html,
    /// XML for CI servers
    #[value(alias = "xml")]
    Junit,
    /// JSON for Stryker's dashboard and viewers
    #[value(alias = "json")]
    Stryker,
}

#[derive(Clone)]
pub struct ReportFile {
    pub path: PathBuf,
    pub format: Format,
}

impl ReportFile {
    /// Without a format, the file's ending decides.
    pub fn new(path: PathBuf, format: Option<Format>) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match (format, &*ending) {
            (Some(format), _) => format,
            (None, "html" | "htm") => Format::Html,
            (None, "xml") => Format::Junit,
            (None, "json") => Format::Stryker,
            _ => {
                let error = Position::whole(path.display()).error("the ending names no format");
                return Err(error.help("end it in .html, .xml for JUnit or .json for Stryker"));
            }
        };
        Ok(Self { path, format })
    }

    /// Replaces an older report, but no other file.
    pub fn save(&self, text: &str) -> Result<()> {
        if self.path.is_file() && !is_report_or_empty(&self.path) {
            let at = Position::whole(self.path.display());
            let error = at.error("this file is no report of mutrig's, and stays as it is");
            return Err(error.help("choose another name"));
        }
        let parent = self.path.parent().filter(|parent| !parent.as_os_str().is_empty());
        parent.map(output::directory).transpose()?;
        output::write(&self.path, text.as_bytes())
    }

    pub fn absolute(&self) -> String {
        std::path::absolute(&self.path).as_ref().unwrap_or(&self.path).display().to_string()
    }
}

fn is_report_or_empty(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(200).read_to_end(&mut head));
    let begins = |start: &str| head.starts_with(start.as_bytes());
    read.is_ok_and(|length| length == 0)
        || [html::START, junit::START, stryker::START].into_iter().any(begins)
}
