//! A worker process, from the inside.
//!
//! Its standard input is a socket. The daemon sends an assignment and then orders, and the worker
//! signals, each as a protobuf message after its length. When the daemon closes its side, by choice
//! or by dying, the job is cancelled.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mutrig_proto::{Assignment, Event, Order, Reply, Signal, order, signal};
use prost::Message;

use crate::context::{Cancel, Foreman};
use crate::job;

const HEARTBEAT: Duration = Duration::from_millis(250);

pub fn frame(message: &impl Message) -> Vec<u8> {
    let mut frame = (message.encoded_len() as u32).to_be_bytes().to_vec();
    message.encode(&mut frame).expect("a vector grows");
    frame
}

struct Daemon {
    socket: Mutex<UnixStream>,
    orders: Mutex<Receiver<order::Kind>>,
}

pub fn work(cancel: &Cancel) -> io::Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // Programs that the job starts must not inherit the way to the daemon.
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    // If the host runs out of memory, this goes before the daemon does.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    // It was started as `/proc/self/exe`, and would be listed as `exe`.
    let _ = std::fs::write("/proc/self/comm", "mutrig");
    let assignment: Assignment = receive(&mut socket)?;

    let (sender, orders) = mpsc::channel();
    let daemon =
        Arc::new(Daemon { socket: Mutex::new(socket.try_clone()?), orders: Mutex::new(orders) });
    let stop = cancel.clone();
    std::thread::spawn(move || {
        while let Ok(Order { kind: Some(order) }) = receive(&mut socket) {
            match order {
                order::Kind::Cancel(_) => stop.request(),
                order => drop(sender.send(order)),
            }
        }
        drop(sender);
        stop.request_or_exit();
    });
    let (listener, pulse) = (daemon.clone(), cancel.clone());
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(HEARTBEAT);
            if pulse.was_heeded() {
                listener.send(None);
            }
        }
    });
    let send = |kind| {
        daemon.send(Some(signal::Kind::Event(Box::new(Event { sequence: 0, kind: Some(kind) }))))
    };
    job::run(&assignment, Some(&*daemon), &send, cancel);
    Ok(())
}

fn receive<M: Message + Default>(socket: &mut UnixStream) -> io::Result<M> {
    let mut length = [0; 4];
    socket.read_exact(&mut length)?;
    let mut bytes = vec![0; u32::from_be_bytes(length) as usize];
    socket.read_exact(&mut bytes)?;
    Ok(M::decode(&*bytes)?)
}

impl Daemon {
    /// A write only fails once the daemon is gone, and then the job is being ended.
    fn send(&self, kind: Option<signal::Kind>) {
        drop(self.socket.lock().map(|mut socket| socket.write_all(&frame(&Signal { kind }))));
    }
}

impl Foreman for Daemon {
    fn reply(&self, reply: Reply) {
        self.send(Some(signal::Kind::Reply(Box::new(reply))));
    }

    fn order(&self) -> Option<order::Kind> {
        self.orders.lock().ok()?.recv().ok()
    }
}
