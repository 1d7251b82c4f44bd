use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Cargo builds neither another package's binary nor a shared library for a test, so this does.
static ARTIFACTS: LazyLock<PathBuf> = LazyLock::new(|| {
    let executable = std::env::current_exe().expect("the test knows its path");
    let directory = executable.ancestors().nth(2).expect("tests run from target/PROFILE/deps");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--quiet", "--workspace", "--lib", "--bins", "--examples"])
        .current_dir(crate::repository(""));
    if directory.ends_with("release") {
        cargo.arg("--release");
    }
    // Build scripts watch some of the variables that Cargo sets for a test, and would run again.
    for (name, _) in std::env::vars() {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    assert!(cargo.status().expect("cargo runs").success(), "the workspace does not build");
    directory.into()
});

/// The directory with the command and the plugin libraries, built in the caller's own profile.
pub fn artifacts() -> &'static Path {
    &ARTIFACTS
}

pub fn binary() -> PathBuf {
    artifacts().join("mutrig")
}
