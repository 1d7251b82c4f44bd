//! Where a stub listens.

use std::net::{TcpStream, ToSocketAddrs};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

use mutrig_input::{Item, Result, Table};

use crate::terminal;

const LOCAL_HOST: &str = "localhost";
const TIME_TO_CONNECT: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Tcp(String, u16),
    /// A Unix socket or a serial port.
    Path(PathBuf),
}

impl Address {
    pub fn read(table: &mut Table) -> Result<Self> {
        let host = table.get("host", Item::text)?;
        match (table.get("port", Item::integer)?, host) {
            (Some(port), host) => match table.take("address") {
                Some(address) => Err(address.at.error("give `address` or `port`, not both")),
                None => Ok(Self::Tcp(host.map_or(LOCAL_HOST.into(), |host| host.text), port)),
            },
            (None, Some(host)) => Err(host.error("`host` needs a `port`")),
            (None, None) => Self::parse(table.require("address")?),
        }
    }

    fn parse(item: Item) -> Result<Self> {
        let mut text = item.clone().expression()?;
        if let Some(path) = text.text.strip_prefix("unix:") {
            text.text = path.into();
        } else if !text.text.contains('/') {
            let text = text.text.strip_prefix("tcp:").unwrap_or(&text.text);
            let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
            let host = if host.is_empty() { LOCAL_HOST } else { host.trim_matches(['[', ']']) };
            if let Ok(port) = port.parse() {
                return Ok(Self::Tcp(host.into(), port));
            } else if text.contains(':') || text.parse::<i128>().is_ok() {
                return Err(item.expected(
                    "`host:port`, `:port` or the path of a Unix socket or a serial port",
                ));
            }
        }
        Item { data: mutrig_input::Data::Text(text), ..item }.path().map(Self::Path)
    }

    /// The same for all ways to write it.
    pub fn canonical(&self) -> String {
        let found = match self {
            Self::Tcp(host, port) => (host.as_str(), *port)
                .to_socket_addrs()
                .ok()
                .and_then(Iterator::min)
                .map(|it| it.to_string()),
            Self::Path(path) => path.canonicalize().ok().map(|path| path.display().to_string()),
        };
        found.unwrap_or(self.to_string())
    }

    pub fn connect(&self) -> io::Result<OwnedFd> {
        let (host, port) = match self {
            Self::Tcp(host, port) => (host.as_str(), *port),
            Self::Path(path) if path.metadata()?.file_type().is_char_device() => {
                return terminal::open_raw(path);
            }
            Self::Path(path) => return Ok(UnixStream::connect(path)?.into()),
        };
        let mut stream = Err(io::ErrorKind::NotFound.into());
        for address in (host, port).to_socket_addrs()? {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&address, TIME_TO_CONNECT));
        }
        let stream = stream?;
        stream.set_nodelay(true)?;
        Ok(stream.into())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(host, port) => write!(f, "{host}:{port}"),
            Self::Path(path) => path.display().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use mutrig_input::Source;

    use super::*;

    fn read(text: &str) -> Result<Address> {
        Address::read(&mut Table::parse(&Source::new("lab/campaign.toml", text))?)
    }

    #[test]
    fn each_spelling_is_understood() {
        let tcp = |host: &str| Address::Tcp(host.into(), 3333);
        for (text, address) in [
            ("address = 'bench:3333'", tcp("bench")),
            ("address = 'tcp::3333'", tcp("localhost")),
            ("address = '[::1]:3333'", tcp("::1")),
            ("address = 3333", tcp("localhost")),
            ("port = 3333", tcp("localhost")),
            ("host = 'bench'\nport = 3333", tcp("bench")),
            ("address = 'gdb.sock'", Address::Path("lab/gdb.sock".into())),
            ("address = 'unix:/run/a:1'", Address::Path("/run/a:1".into())),
        ] {
            assert_eq!(read(text), Ok(address), "{text}");
        }
        for text in ["", "address = ':70000'", "host = 'a'", "port = 1\naddress = ':2'"] {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
