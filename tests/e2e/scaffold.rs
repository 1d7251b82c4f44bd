//! `plugin new`, built as its users build it. One test does it all, since a first build is slow.

use std::fs;
use std::path::Path;
use std::process::Command;

use mutrig_tests::{Daemon, Lift, Output, Project, SIM, mutrig};

use crate::each;

const OTHER_FORMALISMS: [&str; 5] = ["epn", "statechart", "promela", "ccs", "cypher"];

fn cargo(directory: &Path, verb: &str) -> Output {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([verb, "--offline"]).current_dir(directory).env_remove("CARGO_TARGET_DIR");
    let output = Output::from(cargo.output().unwrap()).exits(0);
    assert!(!output.stderr.contains("warning"), "{output:?}");
    output
}

#[test]
fn a_new_crate_passes_its_tests_and_its_mutants_are_killed_by_a_daemon_that_was_running() {
    // It lies inside this workspace, and only its build is kept from one run to the next.
    let parent = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (directory, build) = (parent.join("1 operator"), parent.join("operator-build"));
    drop(fs::remove_dir_all(&directory));
    mutrig(parent, &["plugin", "new", "1 operator", "--for", "pn"]).exits(0).says("'1 operator'");
    fs::create_dir_all(&build).unwrap();
    let (lift, shelf) = (Lift::build(&[]), Project::empty());
    let daemon = Daemon::start(&["--plugins", shelf.path().to_str().unwrap()]);
    lift.on(SIM).edit(|it| it.replace("[generate]", "[generate]\noperators = 'empty-handler'"));
    let crate_path = directory.to_str().unwrap();
    lift.mutrig(&["run", "campaign.toml", "--plugins", crate_path]).exits(2).says("cargo build");
    daemon.ask(&lift, &["run", "campaign.toml"]).exits(2).says("no operator `empty-handler`");

    // The command is optimised, and this build is not.
    std::os::unix::fs::symlink(&build, directory.join("target")).unwrap();
    cargo(&directory, "test").says("2 passed");
    cargo(&directory, "build");
    let library = directory.join("target/debug/liboperators_1_operator.so");
    for path in library.ancestors().take(4) {
        let path = path.to_str().unwrap();
        mutrig(&directory, &["mutate", "sample.net", "--plugins", path])
            .says("`lock` does nothing");
    }
    fs::copy(&library, shelf.path().join("libnew.so")).unwrap();
    let run = daemon.ask(&lift, &["run", "campaign.toml"]).exits(0).json();
    assert!(each(&run["mutants"], "status").contains(&"killed"), "{run}");

    let pinned = fs::read_to_string(mutrig_tests::repository("Cargo.lock")).unwrap();
    let lock = fs::read_to_string(directory.join("Cargo.lock")).unwrap();
    assert!(lock.lines().filter(|it| it.starts_with("checksum")).all(|it| pinned.contains(it)));

    for formalism in OTHER_FORMALISMS {
        let other = Project::empty();
        other.mutrig(&["plugin", "new", ".", "--for", formalism]).exits(0);
        for file in ["src/lib.rs", "sample.view"] {
            fs::write(directory.join(file), fs::read(other.path().join(file)).unwrap()).unwrap();
        }
        cargo(&directory, "test").says("2 passed");
    }
}

#[test]
fn nothing_is_written_over_a_file_or_for_an_unknown_formalism() {
    let project = Project::empty();
    project.write("notes", "mine");
    project.mutrig(&["plugin", "new", ".", "--for", "pn"]).exits(2).says("not empty");
    project.mutrig(&["plugin", "new", "notes", "--for", "pn"]).exits(2).says("cannot write there");
    project.mutrig(&["plugin", "new", "new", "--for", "promella"]).exits(2).says("`promela`?");
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(project.path().join("notes")).unwrap(), "mine");
}
