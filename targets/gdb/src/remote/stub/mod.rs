//! The commands of the protocol, sent in as few round trips as the stub allows.

mod file_io;
mod running;

use std::time::Instant;

use mutrig_debug::{PortError, PortResult};
use mutrig_target::Error;

use super::packet::{escape, unescape};
use super::{Link, PATIENCE, StopReply, broken, number, unexpected};
use crate::console::Console;

/// Few enough requests at once that neither side's socket buffer can fill.
const PIPELINE_DEPTH: usize = 16;
/// What GDB assumes of a stub that names no size.
const DEFAULT_PACKET_SIZE: usize = 400;
const MAX_PACKET_SIZE: usize = 4096;
/// Room for a command's name, address, length and framing.
const HEADER_SIZE: usize = 48;
const MAX_DOCUMENT_SIZE: usize = 1 << 20;

pub struct Stub {
    link: Link,
    features: Vec<String>,
    /// How many bytes of memory fit in one packet.
    chunk_size: usize,
    /// How many requests may await their replies.
    depth: usize,
    has_vcont: bool,
    /// Whether an interrupt was sent since the target was last started.
    is_interrupting: bool,
    /// Requests that are held back, each with what it means if the stub refuses it.
    held: Vec<(Vec<u8>, PortError)>,
    /// Requests that were asked ahead, with their replies. Whatever else is sent ends their life.
    foreseen: Vec<(Vec<u8>, Vec<u8>)>,
    pub is_qemu: bool,
    pub console: Console,
}

impl Stub {
    pub fn greet(link: Link, console: Console) -> PortResult<Self> {
        let mut stub = Self {
            link,
            features: Vec::new(),
            chunk_size: 0,
            depth: 1,
            has_vcont: false,
            is_interrupting: false,
            held: Vec::new(),
            foreseen: Vec::new(),
            is_qemu: false,
            console,
        };
        let mut reply =
            stub.ask("qSupported:swbreak+;hwbreak+;vContSupported+;xmlRegisters=i386")?;
        if StopReply::parse(&reply).is_some() {
            // A stub that halts its target for a new client may say so unasked.
            reply = stub.reply()?;
        }
        stub.features = String::from_utf8_lossy(&reply).split(';').map(Into::into).collect();
        let size = stub.features.iter().find_map(|feature| feature.strip_prefix("PacketSize="));
        let size = size.and_then(|size| number(size.as_bytes()));
        let size = size.map_or(DEFAULT_PACKET_SIZE, |size| size as usize);
        // Whole words, since some memory takes no narrower access.
        stub.chunk_size = (size.clamp(HEADER_SIZE + 8, MAX_PACKET_SIZE) - HEADER_SIZE) / 8 * 4;
        if stub.supports("QStartNoAckMode") && stub.ask("QStartNoAckMode")? == b"OK" {
            stub.link.acknowledges = false;
        }
        stub.is_qemu = stub.ask("qqemu.sstepbits")?.starts_with(b"ENABLE=");
        if stub.is_qemu {
            stub.pipeline();
        }
        stub.has_vcont = stub.ask("vCont?")?.split(|&byte| byte == b';').any(|kind| kind == b"s");
        Ok(stub)
    }

    /// For a stub that is known to need no acknowledgements, and to read requests in batches.
    pub fn pipeline(&mut self) {
        self.link.acknowledges = false;
        self.depth = PIPELINE_DEPTH;
    }

    fn supports(&self, feature: &str) -> bool {
        self.features.iter().any(|offered| offered.strip_suffix('+') == Some(feature))
    }

    pub fn ask(&mut self, request: impl Into<Vec<u8>>) -> PortResult<Vec<u8>> {
        Ok(self.ask_all(&[request.into()])?.remove(0))
    }

    /// Sends what was held back and then these requests, and gives the replies to these.
    pub fn ask_all(&mut self, requests: &[Vec<u8>]) -> PortResult<Vec<Vec<u8>>> {
        let foreseen =
            |request: &Vec<u8>| Some(self.foreseen.iter().find(|it| it.0 == *request)?.1.clone());
        if self.held.is_empty()
            && let Some(replies) = requests.iter().map(foreseen).collect()
        {
            return Ok(replies);
        }
        self.foreseen.clear();
        let held = std::mem::take(&mut self.held);
        let all: Vec<_> = held.iter().map(|(request, _)| request).chain(requests).collect();
        let mut replies = Vec::with_capacity(all.len());
        for batch in all.chunks(self.depth) {
            self.link.send(batch.iter().map(|request| request.as_slice()))?;
            for _ in batch {
                replies.push(self.reply()?);
            }
        }
        let wanted = replies.split_off(held.len());
        refusal(held, &replies).map_or(Ok(wanted), Err)
    }

    /// Asks for the registers and this memory in one round trip, before they are wanted.
    pub fn foresee(&mut self, reads: &[(u64, usize)]) -> PortResult<()> {
        let reads = reads.iter().map(|&(address, size)| read_request(address, size));
        let requests: Vec<_> = reads.chain(["g".into()]).collect();
        let replies = self.ask_all(&requests)?;
        self.foreseen = requests.into_iter().zip(replies).collect();
        Ok(())
    }

    /// Sends a request whose answer should be `OK` along with the next that needs an answer.
    pub fn hold(&mut self, request: impl Into<Vec<u8>>, refusal: PortError) {
        self.held.push((request.into(), refusal));
    }

    pub fn discard_held(&mut self) {
        self.held.clear();
    }

    pub fn hang_up(&self) {
        self.link.hang_up();
    }

    pub fn flush(&mut self) -> PortResult<()> {
        self.ask_all(&[]).map(drop)
    }

    /// A busy stub prints, or just shows that it is alive, before it answers.
    fn reply(&mut self) -> PortResult<Vec<u8>> {
        let start = Instant::now();
        while start.elapsed() < 4 * PATIENCE {
            let Some(reply) = self.link.receive(Instant::now() + PATIENCE)? else { break };
            match output(&reply) {
                Some(text) => self.console.push(&text),
                None => return Ok(reply),
            }
        }
        Err(broken(format!("did not answer in {} seconds", start.elapsed().as_secs())))
    }

    pub fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        let size = self.chunk_size;
        let chunks = reads
            .iter_mut()
            .flat_map(|(start, buffer)| addresses(*start, size).zip(buffer.chunks_mut(size)));
        let mut chunks: Vec<_> = chunks.collect();
        while !chunks.is_empty() || !self.held.is_empty() {
            let requests: Vec<_> =
                chunks.iter().map(|(at, it)| read_request(*at, it.len())).collect();
            let replies = self.ask_all(&requests)?;
            for ((address, chunk), reply) in std::mem::take(&mut chunks).into_iter().zip(replies) {
                // A stub may give fewer bytes than were asked for.
                let (given, rest) = chunk.split_at_mut(chunk.len().min(reply.len() / 2));
                if given.is_empty() || hex::decode_to_slice(&reply, given).is_err() {
                    return Err(PortError::NoMemory(address));
                } else if !rest.is_empty() {
                    chunks.push((address.wrapping_add(given.len() as u64), rest));
                }
            }
        }
        Ok(())
    }

    pub fn write(&mut self, start: u64, bytes: &[u8]) {
        for (address, chunk) in addresses(start, self.chunk_size).zip(bytes.chunks(self.chunk_size))
        {
            let request = format!("M{address:x},{:x}:{}", chunk.len(), hex::encode(chunk));
            self.hold(request, PortError::NoMemory(address));
        }
    }

    /// Writes to flash that has been erased; `vFlashDone` completes it.
    pub fn write_flash(&mut self, start: u64, bytes: &[u8], refusal: &PortError) {
        for (address, chunk) in addresses(start, self.chunk_size).zip(bytes.chunks(self.chunk_size))
        {
            let mut request = format!("vFlashWrite:{address:x}:").into_bytes();
            escape(chunk, &mut request);
            self.hold(request, refusal.clone());
        }
    }

    /// One of the stub's `qXfer` objects, or nothing if it has none of that kind.
    pub fn document(&mut self, object: &str, annex: &str) -> PortResult<Vec<u8>> {
        let mut document = Vec::new();
        while self.supports(&format!("qXfer:{object}:read")) {
            let (offset, size) = (document.len(), self.chunk_size);
            let reply = self.ask(format!("qXfer:{object}:read:{annex}:{offset:x},{size:x}"))?;
            match reply.as_slice() {
                [b'm', part @ ..] if !part.is_empty() && offset < MAX_DOCUMENT_SIZE => {
                    document.extend(unescape(part));
                }
                [b'l', part @ ..] => return Ok([document, unescape(part)].concat()),
                [] | [b'E', ..] if offset == 0 => break,
                _ => return Err(unexpected(&reply, &format!("its {object}"))),
            }
        }
        Ok(document)
    }

    /// Runs a command of the stub's own, and gives what that printed.
    pub fn monitor(&mut self, command: &str) -> PortResult<String> {
        let console = std::mem::take(&mut self.console);
        let reply = self.ask(format!("qRcmd,{}", hex::encode(command)));
        let (printed, reply) = (std::mem::replace(&mut self.console, console), reply?);
        match hex::decode(&reply) {
            Ok(text) if !text.is_empty() => printed.push(&text),
            _ if reply == b"OK" => {}
            _ => {
                let refusal =
                    format!("the GDB stub refused `monitor {command}` {}", printed.take());
                return Err(Error::Fatal(refusal.trim().into()).into());
            }
        }
        Ok(printed.take())
    }
}

fn refusal(held: Vec<(Vec<u8>, PortError)>, replies: &[Vec<u8>]) -> Option<PortError> {
    held.into_iter().zip(replies).find(|(_, reply)| *reply != b"OK").map(|((_, error), _)| error)
}

fn read_request(address: u64, size: usize) -> Vec<u8> {
    format!("m{address:x},{size:x}").into()
}

fn addresses(start: u64, stride: usize) -> impl Iterator<Item = u64> {
    (0..).step_by(stride).map(move |offset| start.wrapping_add(offset))
}

/// The text of a console packet.
fn output(reply: &[u8]) -> Option<Vec<u8>> {
    hex::decode(reply.strip_prefix(b"O")?).ok()
}
