//! A campaign's `[target]` table, and connections by it.

use std::env;
use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::time::Duration;

use mutrig_input::{Item, Position, Snippet, Table};
use mutrig_target::{Error, Permit, Result};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::bolt::{Connection, Packed, Reply, Stream, Trust};

const DEFAULT_PORT: u16 = 7687;
const FROM_ENVIRONMENT: &str = "credentials come from NEO4J_USERNAME and NEO4J_PASSWORD";

/// It holds no credentials: they are read for each connection, and go nowhere else.
#[derive(Clone)]
pub struct Database {
    pub at: Position,
    host: String,
    port: u16,
    is_routed: bool,
    trust: Option<Trust>,
    pub(crate) name: Option<String>,
    pub connections: Option<NonZero<u8>>,
    /// For one query.
    pub timeout: Option<Duration>,
    /// Its data may be changed and deleted.
    pub scratch: bool,
}

impl Database {
    /// Takes the keys from a `[target]` table, all but `kind`.
    pub fn read(mut table: Table) -> mutrig_input::Result<Self> {
        let uri = table.require("uri")?.text()?;
        let has = |key| table.clone().take(key).is_some();
        if uri.text.contains('@') || ["password", "username", "user", "auth"].into_iter().any(has) {
            // An error with a line would quote it.
            let error =
                Position::whole(&table.at.file).error("`[target]` must hold no credentials");
            return Err(error.help(FROM_ENVIRONMENT));
        }
        let (scheme, host, port) = split(&uri)?;
        let (protocol, security) = scheme.split_once('+').unwrap_or((&scheme, ""));
        let trust = match (protocol, security, table.get("certificate", certificates)?) {
            ("bolt" | "neo4j", "", None) => None,
            ("bolt" | "neo4j", "s", authorities) => Some(Trust::authorities(authorities)),
            ("bolt" | "neo4j", "ssc", None) => Some(Trust::anyone()),
            (.., Some(_)) => return Err(uri.error("`certificate` needs `bolt+s` or `neo4j+s`")),
            _ => {
                return Err(
                    uri.error("the scheme must be `bolt` or `neo4j`, alone or with `+s` or `+ssc`")
                );
            }
        };
        let connections = |item: Item| {
            let error = item.expected("from 1 to 255");
            item.integer().ok().and_then(NonZero::new).ok_or(error)
        };
        let database = Self {
            at: uri.at,
            host,
            port,
            is_routed: protocol == "neo4j",
            trust,
            name: table.get("database", Item::text)?.map(|name| name.text),
            connections: table.get("connections", connections)?,
            timeout: table.get("timeout", Item::duration)?,
            scratch: table.get("scratch", Item::boolean)?.unwrap_or(false),
        };
        table.finish().map(|()| database)
    }

    pub fn address(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    pub(crate) fn stream(&self, permit: Permit) -> io::Result<Stream> {
        Stream::connect(self.host.trim_matches(['[', ']']), self.port, self.trust.as_ref(), permit)
    }

    pub(crate) fn connect(&self, permit: &Permit) -> Result<Connection> {
        let routed = self.is_routed.then(|| self.address());
        let opened =
            self.stream(permit.clone()).and_then(|it| Connection::open(it, credentials(), routed));
        let address = self.address();
        match opened {
            Ok((connection, Reply::Success(_))) => Ok(connection),
            Ok((_, Reply::Failure { code, .. })) if code.contains(".Security.") => {
                let error = self.at.error(format!(
                    "Neo4j at {address} refused the user name or the password ({code})"
                ));
                Err(error.help(FROM_ENVIRONMENT).into())
            }
            Ok((_, Reply::Failure { code, .. })) => {
                Err(Error::Fatal(format!("Neo4j at {address} refused the connection ({code})")))
            }
            Ok((_, Reply::Ignored)) => {
                Err(Error::Fatal(format!("Neo4j at {address} ignored the log-on")))
            }
            Err(_) if permit.has_ended() => Err(Error::Abandoned),
            Err(cause) => {
                let hung_up =
                    matches!(cause.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset);
                let hint = if hung_up {
                    "; check whether it wants TLS (`bolt+s`) or none (`bolt`)"
                } else {
                    ""
                };
                Err(Error::Fatal(format!("cannot connect to Neo4j at {address}: {cause}{hint}")))
            }
        }
    }
}

fn credentials() -> Packed {
    let Ok(password) = env::var("NEO4J_PASSWORD") else {
        return Packed::map([("scheme", Packed::text("none"))]);
    };
    let user = env::var("NEO4J_USERNAME").unwrap_or("neo4j".into());
    let entries = [("scheme", "basic".into()), ("principal", user), ("credentials", password)];
    Packed::map(entries.map(|(key, text)| (key, Packed::Text(text))))
}

/// Into the scheme, the host and the port.
fn split(uri: &Snippet) -> mutrig_input::Result<(String, String, u16)> {
    let parts = || {
        let (scheme, authority) = uri.text.trim().trim_end_matches('/').split_once("://")?;
        let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok()?),
            None => (authority, DEFAULT_PORT),
        };
        (!host.is_empty() && !host.contains(['/', '?']))
            .then(|| (scheme.to_lowercase(), host.into(), port))
    };
    parts().ok_or_else(|| uri.error("expected a URI such as `bolt://127.0.0.1:7687`"))
}

fn certificates(item: Item) -> mutrig_input::Result<Vec<CertificateDer<'static>>> {
    let error = item.expected("a PEM file with a certificate");
    let bytes = mutrig_input::read_file(&item.path()?)?;
    let found: Option<Vec<_>> = CertificateDer::pem_slice_iter(&bytes).map(|it| it.ok()).collect();
    found.filter(|found| !found.is_empty()).ok_or(error)
}
