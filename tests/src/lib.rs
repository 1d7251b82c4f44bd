//! What the end-to-end tests and the benchmarks share.

mod build;
mod command;
mod daemon;
mod lift;
mod neo4j;
mod project;
mod running;
mod stub;

use std::path::{Path, PathBuf};

pub use build::{artifacts, binary};
pub use command::{Output, command, mutrig};
pub use daemon::{Daemon, Nats, TOKENS};
pub use lift::{Lift, QEMU, SIM};
pub use mutrig_kit::{corpus, eventually};
pub use neo4j::{NEO4J_PASSWORD, Neo4j};
pub use project::{Project, make};
pub use running::{Process, Running};
pub use stub::Stub;

/// A path inside the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the workspace").join(path)
}

/// The Python that `tests/install` sets up, with the packages of `tests/requirements.txt`.
pub fn python() -> PathBuf {
    repository("target/python/bin/python")
}
