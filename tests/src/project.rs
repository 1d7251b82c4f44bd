use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::{Output, Running, command, mutrig, repository};

/// A scratch directory for a model, its firmware and `campaign.toml`.
pub struct Project(TempDir);

impl Project {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().expect("a scratch directory"))
    }

    /// A copy of an example, built as `NAME.elf` with its Makefile's variables, such as `BUG=name`.
    pub fn example(name: &str, variables: &[&str]) -> Self {
        let (project, source) = (Self::copy(name), repository("examples").join(name));
        let out = format!("OUT={}/{name}.elf", project.path().display());
        make(&source, &[variables, &[&out]].concat());
        project
    }

    /// A copy of an example's own files.
    pub fn copy(name: &str) -> Self {
        let project = Self::empty();
        for entry in fs::read_dir(repository("examples").join(name)).expect("the example").flatten()
        {
            if entry.path().is_file() {
                fs::copy(entry.path(), project.path().join(entry.file_name())).expect("a copy");
            }
        }
        project
    }

    /// The names of an example's bugs that can be switched on.
    pub fn bugs(example: &str) -> Vec<String> {
        let bugs = make(&repository("examples").join(example), &["bugs"]);
        bugs.split_whitespace().map(String::from).collect()
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path().join(file), contents).expect("the directory is writable");
        self
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).expect("the file has text")
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Replaces the `[target]` table of `campaign.toml`.
    pub fn on(&self, target: &str) -> &Self {
        self.edit(|campaign| {
            let (rest, _) = campaign.split_once("\n[target]").expect("the campaign has a target");
            format!("{rest}\n{target}")
        })
    }

    pub fn edit(&self, edit: impl FnOnce(&str) -> String) -> &Self {
        self.write("campaign.toml", edit(&self.read("campaign.toml")))
    }

    pub fn mutrig(&self, args: &[&str]) -> Output {
        mutrig(self.path(), args)
    }

    pub fn start(&self, args: &[&str]) -> Running {
        Running::start(command(self.path(), args))
    }

    /// Writes `suite.json`, given each test's actions with spaces between them.
    pub fn suite(&self, tests: &[impl AsRef<str>]) -> &Self {
        let steps = |test: &str| {
            test.split_whitespace().map(|action| json!({ "action": action })).collect::<Vec<_>>()
        };
        let tests = tests.iter().map(|test| json!({ "steps": steps(test.as_ref()) }).to_string());
        self.write("suite.json", format!("{{\"tests\":[{}]}}", Vec::from_iter(tests).join(",")))
    }

    /// Runs `suite.json` with `--json`.
    pub fn run_suite(&self) -> Output {
        self.mutrig(&["run", "campaign.toml", "--suite", "suite.json", "--json"])
    }

    /// Runs the campaign with `--json`.
    pub fn run(&self) -> Output {
        self.mutrig(&["run", "campaign.toml", "--json"])
    }
}

/// Gives what it prints.
pub fn make(directory: &Path, args: &[&str]) -> String {
    let mut make = Command::new("make");
    make.arg("--silent").args(args).current_dir(directory);
    Output::from(make.output().expect("make is installed")).exits(0).stdout
}
