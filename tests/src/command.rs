use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// The `mutrig` command, to be run in `directory`.
pub fn command(directory: &Path, args: &[impl AsRef<OsStr>]) -> Command {
    let mut command = Command::new(crate::binary());
    command.args(args).current_dir(directory);
    command.env("NEO4J_USERNAME", "neo4j").env("NEO4J_PASSWORD", crate::NEO4J_PASSWORD);
    command.env("MUTRIG_TOKEN", crate::TOKENS[0].1);
    command
}

/// Runs the `mutrig` command in `directory`.
pub fn mutrig(directory: &Path, args: &[impl AsRef<OsStr>]) -> Output {
    command(directory, args).output().expect("mutrig starts").into()
}

#[derive(Debug)]
pub struct Output {
    /// Missing if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Output {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{:.4000}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }

    /// Checks that a run with `--json` failed, and that its first failure has all these texts.
    #[track_caller]
    pub fn fails_with(self, mentions: &[&str]) -> Self {
        let run = self.exits(1);
        let failure = &run.json()["failures"][0];
        for text in mentions {
            assert!(failure.to_string().contains(text), "`{text}` is missing from {failure:#}");
        }
        run
    }

    /// Checks that either stream has the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "`{text}` is missing from:\n{}\n{:.4000}", self.stderr, self.stdout);
        self
    }
}
