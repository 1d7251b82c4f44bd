//! The file of `serve --config`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use mutrig_input::{Item, Position, Result, Source, Table, read_file};
use mutrig_proto::{Board, JobRequest, Plugins, Target};
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

use super::Address;

const DAY: Duration = Duration::from_secs(86_400);
const MIN_TOKEN_LENGTH: usize = 16;
/// The name of whoever calls over the socket.
pub const OWNER: &str = "owner";

pub struct Config {
    pub state: PathBuf,
    pub listen: Vec<Address>,
    /// How many jobs run at once, besides those on boards.
    pub jobs: usize,
    /// What every job gets. The directories are absolute.
    pub plugins: Plugins,
    pub tls: Option<ServerTlsConfig>,
    pub tokens: Vec<Token>,
    pub targets: Vec<(Target, Board)>,
    pub limits: Limits,
    pub keep: Keep,
    pub nats: Option<Nats>,
}

#[derive(Clone)]
pub struct Token {
    pub name: String,
    pub secret: String,
    pub read_only: bool,
}

pub struct Limits {
    /// Unfinished jobs.
    pub queue: usize,
    /// In a second, for each token.
    pub requests: u32,
    /// For a job's searches.
    pub memory: u64,
    pub time: Option<Duration>,
    /// How long a job may go without a sign of life.
    pub stall: Duration,
    /// How long a board stays out of the pool.
    pub quarantine: Duration,
}

/// A finished job is deleted once it is older, or there are that many newer ones.
#[derive(Clone, Copy)]
pub struct Keep {
    pub time: Duration,
    pub jobs: u32,
}

pub struct Nats {
    pub at: Position,
    pub url: String,
    pub credentials: Option<PathBuf>,
    pub authorities: Option<PathBuf>,
    /// A certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// How long a silent bench keeps a shard.
    pub lease: Duration,
}

impl Config {
    pub fn read(path: Option<&Path>, state: PathBuf) -> Result<Self> {
        let source = path.map(Source::read).transpose()?.unwrap_or(Source::new("", ""));
        let mut root = Table::parse(&source)?;
        let address = |item: Item| {
            item.text().and_then(|it| it.text.parse().map_err(|cause: &str| it.error(cause)))
        };
        let mut table = |key| root.get(key, Item::table).map(Option::unwrap_or_default);
        let (tokens, targets, limits, keep) =
            (table("tokens")?, table("targets")?, table("limits")?, table("keep")?);
        let config = Self {
            state,
            listen: root.get_all("listen", address)?,
            jobs: root.get("jobs", positive)?.unwrap_or(4) as usize,
            plugins: Plugins::default(),
            tls: root.get("tls", |item| tls(item.table()?))?,
            tokens: tokens.entries().into_iter().map(Token::read).collect::<Result<_>>()?,
            targets: targets
                .entries()
                .into_iter()
                .map(|it| target(it, &source))
                .collect::<Result<_>>()?,
            limits: Limits::read(limits)?,
            keep: Keep::read(keep)?,
            nats: root.get("nats", |item| Nats::read(item.table()?))?,
        };
        root.finish().map(|()| config)
    }

    /// Gives a request the daemon's plugins and limits. A remote one can only lower those.
    pub fn apply(&self, request: &mut JobRequest, is_remote: bool) {
        let plugins = request.plugins.get_or_insert_default();
        plugins.directories.extend(self.plugins.directories.iter().cloned());
        plugins.without_bundled |= self.plugins.without_bundled;
        let limit = |asked: Option<u64>, own: Option<u64>| match asked.zip(own) {
            Some((asked, own)) if is_remote => Some(asked.min(own)),
            _ => asked.or(own),
        };
        let limits = request.limits.get_or_insert_default();
        limits.memory_bytes = limit(limits.memory_bytes, Some(self.limits.memory));
        limits.milliseconds =
            limit(limits.milliseconds, self.limits.time.map(|it| it.as_millis() as u64));
    }
}

fn positive(item: Item) -> Result<u32> {
    let error = item.expected("a number above 0");
    item.integer().ok().and_then(NonZero::new).map(NonZero::get).ok_or(error)
}

fn content(item: Item) -> Result<Vec<u8>> {
    let at = item.at.clone();
    read_file(&item.path()?).map_err(|cause| at.error(cause.to_string()))
}

fn tls(mut table: Table) -> Result<ServerTlsConfig> {
    let identity = Identity::from_pem(
        content(table.require("certificate")?)?,
        content(table.require("key")?)?,
    );
    let config = ServerTlsConfig::new().identity(identity);
    let clients = table.get("clients", content)?;
    table.finish()?;
    Ok(clients
        .into_iter()
        .fold(config, |config, it| config.client_ca_root(Certificate::from_pem(it))))
}

/// Names and labels are also parts of NATS subjects.
pub fn is_name(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
}

fn target(item: Item, source: &Source) -> Result<(Target, Board)> {
    let (name, mut table) = (item.key.clone(), item.table()?);
    let labels = table.get_all("labels", Item::text)?;
    if let Some(bad) =
        labels.iter().chain([&name]).find(|it| !is_name(&it.text) || it.text == "sim")
    {
        return Err(bad
            .error("a name or label has up to 64 letters, digits, `-` and `_`, and is not `sim`"));
    }
    let file = std::path::absolute(source.name()).unwrap_or_default().display().to_string();
    let board = Board { name: name.text.clone(), file, text: source.text().into() };
    let target = Target {
        name: name.text,
        labels: labels.into_iter().map(|label| label.text).collect(),
        kind: table.require("kind")?.text()?.text,
        bench: rustix::system::uname().nodename().to_string_lossy().into(),
        ..Target::default()
    };
    Ok((target, board))
}

impl Token {
    fn read(item: Item) -> Result<Self> {
        let (name, mut table) = (item.key.clone(), item.table()?);
        let file = table.require("file")?;
        let secret = Source::read(&file.clone().path()?)?.text().trim().to_string();
        if secret.len() < MIN_TOKEN_LENGTH || !secret.chars().all(|it| it.is_ascii_graphic()) {
            let error = file
                .at
                .error(format!("a token is one word of at least {MIN_TOKEN_LENGTH} characters"));
            return Err(error.help("make one with `openssl rand -hex 32`"));
        } else if name.text == OWNER {
            return Err(name.error("this name is that of the socket's owner"));
        }
        let read_only = table.get("read_only", Item::boolean)?.unwrap_or(false);
        table.finish().map(|()| Self { name: name.text, secret, read_only })
    }
}

impl Limits {
    fn read(mut table: Table) -> Result<Self> {
        let size = |item: Item| {
            let error = item.expected("a size such as \"2GiB\"");
            item.text()
                .ok()
                .and_then(|it| it.text.parse().ok())
                .map(|size: ByteSize| size.as_u64())
                .ok_or(error)
        };
        let limits = Self {
            queue: table.get("queue", positive)?.unwrap_or(10_000) as usize,
            requests: table.get("requests", positive)?.unwrap_or(1000),
            memory: table.get("memory", size)?.unwrap_or_else(|| crate::memory::for_searches(None)),
            time: table.get("time", Item::duration)?,
            stall: table.get("stall", Item::duration)?.unwrap_or(Duration::from_secs(300)),
            quarantine: table
                .get("quarantine", Item::duration)?
                .unwrap_or(Duration::from_secs(600)),
        };
        table.finish().map(|()| limits)
    }
}

impl Keep {
    fn read(mut table: Table) -> Result<Self> {
        let time = table.get("time", Item::duration)?.unwrap_or(90 * DAY);
        let jobs = table.get("jobs", positive)?.unwrap_or(100_000);
        table.finish().map(|()| Self { time, jobs })
    }
}

impl Nats {
    fn read(mut table: Table) -> Result<Self> {
        let url = table.require("url")?.text()?;
        let certificate = table.get("certificate", Item::path)?;
        if url.text.contains('@') {
            // An error with a line would quote it.
            let error =
                Position::whole(&url.at.file).error("the NATS URL must hold no credentials");
            return Err(error.help("use `credentials`, NATS_TOKEN, or NATS_USER and NATS_PASSWORD"));
        }
        let nats = Self {
            at: url.at,
            url: url.text,
            credentials: table.get("credentials", Item::path)?,
            authorities: table.get("authorities", Item::path)?,
            identity: match certificate {
                Some(it) => Some((it, table.require("key")?.path()?)),
                None => None,
            },
            lease: table
                .get("lease", Item::duration)?
                .unwrap_or(Duration::from_secs(30))
                .max(Duration::from_secs(1)),
        };
        table.finish().map(|()| nats)
    }
}
