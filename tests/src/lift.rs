use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::{Output, Running, command, mutrig, repository};

pub const QEMU: &str = "[target]\nkind = \"qemu\"\nmachine = \"mps2-an385\"\nelf = \"lift.elf\"\n";
pub const SIM: &str = "[target]\nkind = \"sim\"\nelf = \"lift.elf\"\n";

/// A build of the lift example in a directory of its own, as `lift.elf` beside `lift.pnml`.
pub struct Lift(TempDir);

impl Lift {
    /// Builds with the Makefile's variables, such as `BUG=name`.
    pub fn build(variables: &[&str]) -> Self {
        let directory = tempfile::tempdir().expect("a scratch directory");
        let out = format!("OUT={}", directory.path().join("lift.elf").display());
        make(&[variables, &[&out]].concat());
        for entry in fs::read_dir(repository("examples/lift")).expect("the example").flatten() {
            if entry.path().is_file() {
                fs::copy(entry.path(), directory.path().join(entry.file_name())).expect("a copy");
            }
        }
        Self(directory)
    }

    /// The names of the bugs that can be switched on.
    pub fn bugs() -> Vec<String> {
        make(&["bugs"]).split_whitespace().map(String::from).collect()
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
        let path = self.path().join("campaign.toml");
        let campaign = fs::read_to_string(&path).expect("the campaign");
        fs::write(path, edit(&campaign)).expect("the campaign is writable");
        self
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
        let tests: Vec<_> =
            tests.iter().map(|test| json!({ "steps": steps(test.as_ref()) })).collect();
        fs::write(self.path().join("suite.json"), json!({ "tests": tests }).to_string())
            .expect("a suite");
        self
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

fn make(args: &[&str]) -> String {
    let mut make = Command::new("make");
    make.arg("--silent").args(args).current_dir(repository("examples/lift"));
    Output::from(make.output().expect("make is installed")).exits(0).stdout
}
