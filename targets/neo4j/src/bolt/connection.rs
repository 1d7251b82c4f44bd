//! Requests and their replies.

use std::io::{BufReader, Error, Read, Result};

use mutrig_abi::data::Datum;

use super::message::{self, FAILURE, HELLO, IGNORED, LOGON, MAX_BYTES, RECORD, SUCCESS};
use super::{MAGIC, Packed, Stream, datum, malformed};

/// Bolt 5.2, and one minor version below it.
const VERSIONS: [u8; 16] = [0, 1, 2, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// Requests may be sent ahead. Each gets one reply, in order.
pub struct Connection(BufReader<Stream>);

pub enum Reply {
    Success(Vec<Vec<Datum>>),
    Failure {
        code: String,
        message: String,
    },
    /// An earlier request failed, and no `RESET` has followed.
    Ignored,
}

impl Connection {
    /// Also gives the reply to the credentials. With `routed`, the address by which a cluster knows
    /// the server, that may pass queries on to another member.
    pub fn open(
        mut stream: Stream,
        credentials: Packed,
        routed: Option<String>,
    ) -> Result<(Self, Reply)> {
        let mut version = [0; 4];
        stream.send(&[&MAGIC[..], &VERSIONS].concat())?;
        stream.read_exact(&mut version)?;
        let [0, 0, minor @ (1 | 2), 5] = version else {
            return Err(Error::other(match &version {
                b"HTTP" => "this port speaks HTTP, and Bolt's is usually 7687",
                _ => "it does not speak Bolt 5.1, as Neo4j does from 5.5 on",
            }));
        };
        let mut hello =
            vec![("user_agent", Packed::text(concat!("mutrig/", env!("CARGO_PKG_VERSION"))))];
        hello.extend(
            routed.map(|address| ("routing", Packed::map([("address", Packed::Text(address))]))),
        );
        hello.extend((minor == 2).then(|| ("notifications_minimum_severity", Packed::text("OFF"))));
        stream.send(
            &[
                message::encode(HELLO, vec![Packed::map(hello)]),
                message::encode(LOGON, vec![credentials]),
            ]
            .concat(),
        )?;
        let mut connection = Self(BufReader::with_capacity(64 << 10, stream));
        let reply = match connection.reply()? {
            Reply::Success(_) => connection.reply()?,
            refusal => refusal,
        };
        Ok((connection, reply))
    }

    pub fn stream(&mut self) -> &mut Stream {
        self.0.get_mut()
    }

    pub fn reply(&mut self) -> Result<Reply> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        loop {
            let body = message::read(&mut self.0)?;
            // A small record takes far more room once it is decoded.
            bytes += body.len() + size_of::<Datum>();
            match message::tag(&body) {
                _ if bytes > MAX_BYTES => return Err(message::too_large()),
                None => {}
                Some(RECORD) => match Packed::decode(&body[2..])? {
                    Packed::List(row) => rows.push(datum::unpack_all(&row)?),
                    _ => return Err(malformed("a record that is no list")),
                },
                Some(SUCCESS) => return Ok(Reply::Success(rows)),
                Some(IGNORED) => return Ok(Reply::Ignored),
                Some(FAILURE) => return Reply::failure(&body),
                Some(tag) => return Err(malformed(&format!("the unknown message {tag:#x}"))),
            }
        }
    }
}

impl Reply {
    pub fn failure(body: &[u8]) -> Result<Self> {
        let mut details = Packed::decode(&body[2..])?;
        let mut text = |key| match details.entry(key) {
            Some(Packed::Text(text)) => std::mem::take(text),
            _ => String::new(),
        };
        // The code has had the second name since Bolt 5.7.
        Ok(Self::Failure { code: text("code") + &text("neo4j_code"), message: text("message") })
    }
}
