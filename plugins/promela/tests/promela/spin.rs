//! SPIN, as the judge of the checker.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// A compiled verifier, with no reduction and no optimisation of the model.
pub struct Pan(TempDir);

pub struct Answer {
    pub states: u64,
    /// Stored and matched, which is one more than the edges.
    pub transitions: u64,
    pub violated: bool,
}

fn run(folder: &Path, program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{program}: {error}; run tests/install"));
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

impl Pan {
    /// `None` if SPIN refuses the model. `CC` names a quicker compiler than `gcc`.
    pub fn new(model: &str, flags: &[&str]) -> Option<Self> {
        let folder = folder_with(model);
        run(folder.path(), "spin", &["-o1", "-o2", "-o3", "-a", "m.pml"])?;
        let compiler = std::env::var("CC").unwrap_or("gcc".into());
        let arguments =
            [&["-w", "-O0", "-DNOREDUCE", "-DMEMLIM=500", "-o", "pan", "pan.c"], flags].concat();
        run(folder.path(), &compiler, &arguments)?;
        Some(Self(folder))
    }

    /// `None` if the search was refused or cut short.
    pub fn ask(&self, flags: &[&str]) -> Option<Answer> {
        let output = run(self.0.path(), "./pan", &[&["-w16", "-m100000", "-n"], flags].concat())?;
        let count = |name| {
            output.lines().find(|line| line.contains(name))?.split_whitespace().next()?.parse().ok()
        };
        let (states, transitions) = (count("states, stored")?, count("transitions (=")?);
        let whole = !output.contains("too small") && !output.contains("MEMLIM");
        whole.then_some(Answer { states, transitions, violated: !output.contains("errors: 0") })
    }
}

fn folder_with(model: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("m.pml"), model).unwrap();
    folder
}

/// The trail that SPIN writes with its default settings, and one flag for the search.
pub fn trail(model: &str, flag: &str) -> String {
    let folder = folder_with(model);
    run(folder.path(), "spin", &["-a", "m.pml"]).unwrap();
    run(folder.path(), "gcc", &["-w", "-O0", "-o", "pan", "pan.c"]).unwrap();
    run(folder.path(), "./pan", &["-w16", flag]).unwrap();
    std::fs::read_to_string(folder.path().join("m.pml.trail")).unwrap()
}

/// What SPIN prints as it replays a trail.
pub fn replay(model: &str, trail: &str) -> String {
    let folder = folder_with(model);
    std::fs::write(folder.path().join("m.pml.trail"), trail).unwrap();
    let output = Command::new("spin").args(["-t", "-p", "m.pml"]).current_dir(&folder).output();
    String::from_utf8_lossy(&output.unwrap().stdout).into()
}
