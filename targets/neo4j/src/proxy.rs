//! Stands between an application and the database, notes its queries and swaps one of them.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use mutrig_abi::data::{Datum, Fields};
use mutrig_target::{Error, Permit, Result};

use crate::bolt::message::{self, DISCARD, FAILURE, GOODBYE, PULL, RECORD, ROUTE, RUN, SUCCESS};
use crate::bolt::{MAGIC, Packed, Reply, Stream, datum};
use crate::{Database, Failure};

/// The version with which a client offers a longer handshake. It offers plain ones beside it.
const MANIFEST: u8 = 0xff;
const MAX_SAMPLES: usize = 20;

/// Listens on loopback. The application logs on through it, with its own credentials.
pub struct Proxy<'a> {
    database: &'a Database,
    listener: TcpListener,
    address: SocketAddr,
}

#[derive(Clone, Copy)]
pub struct Swap<'a> {
    pub original: &'a str,
    pub mutant: &'a str,
}

/// What went over the wire.
#[derive(Default)]
pub struct Traffic {
    /// Each text, with the parameters of its first few runs.
    pub queries: BTreeMap<String, Vec<Fields>>,
    /// How often the mutant was sent.
    pub swaps: usize,
    /// Those of the mutant.
    pub failures: Vec<Failure>,
    /// Why the database could not be reached, if so.
    lost: Option<io::Error>,
}

impl<'a> Proxy<'a> {
    pub fn new(database: &'a Database) -> Result<Self> {
        let bound =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|it| Ok((it.local_addr()?, it)));
        let (address, listener) =
            bound.map_err(|cause| Error::Fatal(format!("the proxy cannot listen: {cause}")))?;
        Ok(Self { database, listener, address })
    }

    pub fn uri(&self) -> String {
        format!("bolt://{}", self.address)
    }

    /// Serves connections for as long as `work` runs, and then closes them.
    pub fn serve<T>(&self, swap: Option<Swap>, work: impl FnOnce() -> T) -> Result<(T, Traffic)> {
        let (is_over, traffic) = (Arc::new(AtomicBool::new(false)), Mutex::default());
        let flag = is_over.clone();
        let permit = Permit::until(move || flag.load(Ordering::Relaxed));
        let relay = &Relay { proxy: self, swap, traffic: &traffic, permit };
        let result = thread::scope(|scope| {
            scope.spawn(move || {
                for client in self.listener.incoming().take_while(|_| !relay.permit.has_ended()) {
                    // The application sees a connection's errors for itself.
                    scope.spawn(move || client.and_then(|client| relay.relay(client)));
                }
            });
            let result = work();
            is_over.store(true, Ordering::Relaxed);
            // This wakes the listener.
            let _ = TcpStream::connect(self.address);
            result
        });
        let traffic: Traffic = traffic.into_inner().expect("relaying does not panic");
        match &traffic.lost {
            Some(cause) => Err(Error::Fatal(format!(
                "cannot connect to Neo4j at {}: {cause}",
                self.database.address()
            ))),
            None => Ok((result, traffic)),
        }
    }
}

struct Relay<'a> {
    proxy: &'a Proxy<'a>,
    swap: Option<Swap<'a>>,
    traffic: &'a Mutex<Traffic>,
    permit: Permit,
}

impl Relay<'_> {
    fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().expect("relaying does not panic")
    }

    /// One request and its reply at a time, so that each failure is known to be the mutant's or not.
    fn relay(&self, client: TcpStream) -> io::Result<()> {
        let mut client = BufReader::new(Stream::plain(client, self.permit.clone())?);
        let Some(mut server) = self.shake_hands(&mut client)? else { return Ok(()) };
        let mut is_swapped = false;
        loop {
            let request = message::read(&mut client)?;
            let tag = message::tag(&request);
            is_swapped &= matches!(tag, Some(PULL | DISCARD));
            let swapped = if tag == Some(RUN) { self.note_and_swap(&request)? } else { None };
            is_swapped |= swapped.is_some();
            server.get_mut().send(&swapped.unwrap_or_else(|| message::chunked(&request)))?;
            let mut is_answered = matches!(tag, None | Some(GOODBYE));
            while !is_answered {
                let reply = message::read(&mut server)?;
                is_answered = !matches!(message::tag(&reply), None | Some(RECORD));
                let reply = match message::tag(&reply) {
                    Some(SUCCESS) if tag == Some(ROUTE) => self.reroute(&reply)?,
                    Some(FAILURE) if is_swapped => {
                        if let Reply::Failure { code, message } = Reply::failure(&reply)? {
                            self.traffic().failures.push(Failure::new(&code, &message));
                        }
                        message::chunked(&reply)
                    }
                    _ => message::chunked(&reply),
                };
                client.get_mut().send(&reply)?;
            }
        }
    }

    fn shake_hands(&self, client: &mut BufReader<Stream>) -> io::Result<Option<BufReader<Stream>>> {
        let (mut offer, mut version) = ([[0; 4]; 5], [0; 4]);
        client.read_exact(offer.as_flattened_mut())?;
        if offer[0] != MAGIC {
            return Ok(None);
        }
        offer[1..].sort_by_key(|version| version[3] == MANIFEST);
        offer.iter_mut().filter(|version| version[3] == MANIFEST).for_each(|it| *it = [0; 4]);
        let mut server = match self.proxy.database.stream(self.permit.clone()) {
            Ok(server) => server,
            Err(cause) => {
                self.traffic().lost = Some(cause);
                return Ok(None);
            }
        };
        server.send(offer.as_flattened())?;
        server.read_exact(&mut version)?;
        server.allow(None);
        client.get_mut().send(&version)?;
        Ok(Some(BufReader::new(server)))
    }

    /// Gives the message with the mutant in it, if this is its original.
    fn note_and_swap(&self, run: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let Packed::Structure(_, mut fields) = Packed::decode(run)? else { return Ok(None) };
        let [Packed::Text(text), parameters, ..] = &mut fields[..] else { return Ok(None) };
        let mut traffic = self.traffic();
        let samples = traffic.queries.entry(text.clone()).or_default();
        if samples.len() < MAX_SAMPLES
            && let Ok(Datum::Map(parameters)) = datum::unpack(parameters)
        {
            samples.push(parameters);
        }
        let Some(swap) = self.swap.filter(|swap| swap.original == text) else { return Ok(None) };
        traffic.swaps += 1;
        *text = swap.mutant.into();
        Ok(Some(message::encode(RUN, fields)))
    }

    /// A routing table with the servers' own addresses would lead the application past the proxy.
    fn reroute(&self, success: &[u8]) -> io::Result<Vec<u8>> {
        let mut details = Packed::decode(&success[2..])?;
        if let Some(Packed::List(servers)) = details.entry("rt").and_then(|it| it.entry("servers"))
        {
            let own = Packed::List(vec![Packed::Text(self.proxy.address.to_string())]);
            servers
                .iter_mut()
                .filter_map(|it| it.entry("addresses"))
                .for_each(|it| *it = own.clone());
        }
        Ok(message::encode(SUCCESS, vec![details]))
    }
}
