use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use mutrig_input::{Position, Result};

/// Where a daemon listens: `unix:PATH`, `HOST:PORT`, or that after `http://` or `https://`.
#[derive(Clone, Debug)]
pub enum Address {
    Unix(PathBuf),
    Tcp { authority: String, tls: bool },
}

pub fn default_state() -> PathBuf {
    let home = || std::env::home_dir().unwrap_or_default().join(".local/state");
    std::env::var_os("XDG_STATE_HOME").map_or_else(home, PathBuf::from).join("mutrig")
}

impl Address {
    /// The socket of the daemon with that state directory.
    pub fn in_state(directory: &Path) -> Self {
        Self::Unix(directory.join("mutrig.sock"))
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        if let Some(path) = text.strip_prefix("unix://").or(text.strip_prefix("unix:")) {
            return Ok(Self::Unix(path.into()));
        }
        let (scheme, authority) =
            text.trim_end_matches('/').split_once("://").unwrap_or(("http", text));
        let has_port =
            authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        match scheme {
            "http" | "https" if has_port => {
                Ok(Self::Tcp { authority: authority.into(), tls: scheme == "https" })
            }
            _ => {
                Err("expected `unix:PATH`, `HOST:PORT`, `http://HOST:PORT` or `https://HOST:PORT`")
            }
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
            Self::Tcp { authority, tls } => {
                write!(f, "http{}://{authority}", if *tls { "s" } else { "" })
            }
        }
    }
}

pub fn resolve(authority: &str) -> Result<SocketAddr> {
    let found = authority.to_socket_addrs().ok().and_then(Iterator::min);
    found.ok_or_else(|| Position::whole(authority).error("this host is not known"))
}

/// A transport's own errors say little.
pub fn innermost(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}
