//! The real Neo4j, for tests and benchmarks.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, RwLock, RwLockReadGuard, RwLockWriteGuard};

use tempfile::NamedTempFile;

use crate::{Output, Process, python, repository};

/// The user is `neo4j`. Every command that the tests start gets it as NEO4J_PASSWORD.
pub const NEO4J_PASSWORD: &str = "mutrig-test";

static SHARED: LazyLock<RwLock<Neo4j>> = LazyLock::new(|| {
    RwLock::new(match std::env::var("MUTRIG_NEO4J") {
        Ok(uri) => Neo4j { uri, server: None },
        Err(_) => Neo4j::start(),
    })
});

pub struct Neo4j {
    pub uri: String,
    /// It ends with its standard input, and so with this process.
    server: Option<(Child, NamedTempFile)>,
}

impl Neo4j {
    /// The empty database that tests share. Whoever holds it commits nothing.
    ///
    /// It is the one that `MUTRIG_NEO4J` names, or else one that is started on first use.
    pub fn shared() -> RwLockReadGuard<'static, Self> {
        SHARED.read().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// The same database, for a test that commits and leaves it empty again.
    pub fn exclusive() -> RwLockWriteGuard<'static, Self> {
        SHARED.write().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// A server of one's own.
    pub fn start() -> Self {
        let certificate = NamedTempFile::new().expect("a scratch file");
        let mut start = Command::new(repository("tests/neo4j/start"));
        start.env("NEO4J_PASSWORD", NEO4J_PASSWORD).env("NEO4J_CERTIFICATE", certificate.path());
        let mut child =
            start.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let uri = lines.next().and_then(Result::ok).expect("Neo4j comes up");
        Self { uri, server: Some((child, certificate)) }
    }

    /// A campaign's `[target]` table.
    pub fn target(&self) -> String {
        format!("[target]\nkind = \"neo4j\"\nuri = \"{}\"\n", self.uri)
    }

    /// Commits a statement through Neo4j's own driver, and gives its rows.
    pub fn execute(&self, statement: &str) -> String {
        let script = "import sys, neo4j\n\
            with neo4j.GraphDatabase.driver(sys.argv[1], auth=('neo4j', sys.argv[2])) as driver:\n \
                print(sorted(map(repr, driver.execute_query(sys.argv[3]).records)))";
        let mut command = Command::new(python());
        command.args(["-c", script, &self.uri, NEO4J_PASSWORD, statement]);
        Output::from(command.output().expect("Python runs")).exits(0).stdout
    }

    /// Of a server of one's own.
    pub fn certificate(&self) -> Vec<u8> {
        std::fs::read(&self.server.as_ref().expect("it is one's own").1).expect("it was written")
    }

    /// Of a server of one's own.
    pub fn process(&self) -> Process {
        Process::of(&self.server.as_ref().expect("it is one's own").0).descendant("java")
    }
}

impl Drop for Neo4j {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        self.server.iter_mut().for_each(|(child, _)| drop(child.wait()));
    }
}
