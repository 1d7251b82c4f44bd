//! `mutrig serve`, and a NATS server for several of them.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use crate::{Output, Project, Running, command};

/// What [`Daemon::with_tokens`] accepts. Every command that the tests start has the first.
pub const TOKENS: [(&str, &str); 3] = [
    ("ann", "token-of-ann-0123456789"),
    ("bob", "token-of-bob-0123456789"),
    ("viewer", "token-of-the-viewer-012"),
];

/// A daemon with a state directory of its own.
pub struct Daemon {
    pub running: Running,
    /// Its socket, for `--server`.
    pub address: String,
    /// The last address that it listens on.
    pub url: String,
    pub state: TempDir,
}

impl Daemon {
    pub fn start(args: &[&str]) -> Self {
        Self::start_in(scratch(), args)
    }

    /// It reads `lab.toml` there, if there is one.
    pub fn start_in(state: TempDir, args: &[&str]) -> Self {
        let mut running = Running::start(Self::command(state.path(), args));
        let listening: Value =
            serde_json::from_str(&running.wait_for("listening")).expect("a log line");
        let url = listening["addresses"]
            .as_str()
            .and_then(|it| it.rsplit(' ').next())
            .expect("its addresses")
            .into();
        running.discard_errors();
        Self {
            running,
            address: format!("unix:{}/mutrig.sock", state.path().display()),
            url,
            state,
        }
    }

    pub fn command(state: &Path, args: &[&str]) -> Command {
        let mut serve = command(Path::new("/"), &[&["serve"], args, &["--state"]].concat());
        serve.arg(state);
        if state.join("lab.toml").exists() {
            serve.arg("--config").arg(state.join("lab.toml"));
        }
        serve
    }

    pub fn configured(config: &str) -> Self {
        Self::start_in(Self::state_with(config), &[])
    }

    /// It also listens on loopback.
    pub fn with_tokens(config: &str) -> Self {
        let tokens = TOKENS.map(|(name, _)| {
            format!("{name} = {{ file = '{name}.token', read_only = {} }}\n", name == "viewer")
        });
        Self::start_in(
            Self::state_with(&format!("{config}\n[tokens]\n{}", tokens.concat())),
            &["--listen", "127.0.0.1:0"],
        )
    }

    /// A state directory with this configuration, and a file for each token.
    pub fn state_with(config: &str) -> TempDir {
        let state = scratch();
        let write = |name: String, text: &str| {
            fs::write(state.path().join(name), text).expect("a scratch file")
        };
        write("lab.toml".into(), config);
        TOKENS.iter().for_each(|(name, token)| write(format!("{name}.token"), token));
        state
    }

    /// Ends it with SIGKILL, and gives what it has left.
    pub fn kill(self) -> TempDir {
        self.running.process().signal(Signal::KILL);
        self.running.process().ends();
        self.state
    }

    /// Runs a command on it, as its owner and with `--json`.
    pub fn ask(&self, project: &Project, args: &[&str]) -> Output {
        project.mutrig(&[args, &["--json", "--server", &self.address]].concat())
    }

    /// The whole answer to a request for its metrics over TCP.
    pub fn metrics(&self, token: &str) -> String {
        let mut stream =
            TcpStream::connect(self.url.trim_start_matches("http://")).expect("it listens");
        let headers = format!("Host: lab\r\nAuthorization: Bearer {token}\r\nConnection: close");
        write!(stream, "GET /metrics HTTP/1.1\r\n{headers}\r\n\r\n").expect("it reads");
        std::io::read_to_string(stream).expect("it answers")
    }

    /// Submits `campaign.toml`, and gives the job's id.
    pub fn submit(&self, project: &Project, args: &[&str]) -> String {
        let job = self
            .ask(project, &[&["run", "campaign.toml", "--detach"], args].concat())
            .exits(0)
            .json();
        job["job"].as_str().expect("an id").into()
    }
}

/// A real `nats-server` on loopback.
pub struct Nats {
    running: Running,
    pub port: u16,
    store: TempDir,
}

impl Nats {
    pub fn start(args: &[&str]) -> Self {
        Self::start_on("-1", scratch(), args)
    }

    /// Ends it with SIGKILL, and starts it again on the same port and data.
    pub fn restart(self) -> Self {
        let Self { running, port, store } = self;
        drop(running);
        Self::start_on(&port.to_string(), store, &[])
    }

    fn start_on(port: &str, store: TempDir, args: &[&str]) -> Self {
        let mut server = Command::new("/usr/sbin/nats-server");
        server
            .args(["--addr", "127.0.0.1", "--port", port, "--jetstream"])
            .args(args)
            .arg("--store_dir")
            .arg(store.path());
        let mut running = Running::start(server);
        let port = running
            .wait_for("Listening for client")
            .rsplit(':')
            .next()
            .and_then(|it| it.parse().ok());
        running.wait_for("Server is ready");
        running.discard_errors();
        Self { running, port: port.expect("its port"), store }
    }
}

fn scratch() -> TempDir {
    tempfile::tempdir().expect("a scratch directory")
}
