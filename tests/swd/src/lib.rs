//! A simulated SWD probe in front of the built-in board, which the unmodified probe-rs can drive.
//!
//! A request passes through `glasgow` (the probe's protocol), `dap` (the debug and access ports)
//! and `chip` (the debug registers and the flash). `noise` upsets it on the way.

mod chip;
mod dap;
mod glasgow;
mod noise;

use std::io::Write;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use tempfile::NamedTempFile;

pub use chip::{Model, OPTION_BYTES};
pub use noise::Upset;

use chip::Chip;
use dap::Dap;
use noise::Noise;

/// It listens on loopback until it is dropped. The chip keeps its state between connections.
pub struct SimulatedProbe {
    address: SocketAddr,
    model: Model,
    description: NamedTempFile,
    bench: Arc<Mutex<Bench>>,
    is_unplugged: Arc<AtomicBool>,
}

struct Bench {
    dap: Dap,
    noise: Noise,
    round_trips: u64,
}

impl SimulatedProbe {
    /// The chip's flash is empty.
    pub fn start(model: Model) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
        let address = listener.local_addr().expect("a bound port");
        let mut description = NamedTempFile::new().expect("a scratch file");
        description.write_all(chip::description(model).as_bytes()).expect("room for the file");
        let dap = Dap::new(Chip::new(model));
        let bench = Arc::new(Mutex::new(Bench { dap, noise: Noise::default(), round_trips: 0 }));
        let probe = Self { address, model, description, bench, is_unplugged: Arc::default() };
        let (bench, is_unplugged) = (probe.bench.clone(), probe.is_unplugged.clone());
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for stream in streams.take_while(|_| !is_unplugged.load(Ordering::SeqCst)) {
                // A client may go away at any time.
                glasgow::serve(&stream, &bench).ok();
            }
        });
        probe
    }

    /// A campaign's `[target]` table. Further keys can be appended.
    pub fn target(&self, elf: &str) -> String {
        format!("[target]\nkind = \"probe\"\nelf = {elf:?}\n{}", self.keys())
    }

    /// The keys that name this probe and its chip.
    pub fn keys(&self) -> String {
        let (chip, file) = (self.model.name(), self.description.path());
        let probe = format!("20b7:9db1:tcp:{}", self.address);
        format!("probe = {probe:?}\nchip = {chip:?}\nchip_description = {file:?}\n")
    }

    /// How often a client has had to wait for an answer.
    pub fn round_trips(&self) -> u64 {
        self.bench().round_trips
    }

    /// How often a sector or the whole chip has been erased.
    pub fn erases(&self) -> u64 {
        self.bench().dap.chip.erases
    }

    /// How many transfers have been upset.
    pub fn upsets(&self) -> u64 {
        self.bench().noise.count
    }

    /// From now on, upsets about one in so many transfers, each in one of these ways.
    pub fn disturb(&self, seed: u64, one_in: u32, upsets: &[Upset]) {
        self.bench().noise.start(seed, one_in, upsets);
    }

    /// Lets so many transfers pass, and upsets the next one alone.
    pub fn upset_after(&self, transfers: u32, upset: Upset) {
        self.bench().noise.once(transfers, upset);
    }

    /// Looks at the chip's memory, past the probe.
    pub fn peek(&self, address: u32) -> u32 {
        self.bench().dap.chip.peek(address).expect("memory at the address")
    }

    /// Presses the board's reset button.
    pub fn reset(&self) {
        self.bench().dap.chip.reset();
    }

    fn bench(&self) -> MutexGuard<'_, Bench> {
        lock(&self.bench)
    }
}

impl Drop for SimulatedProbe {
    fn drop(&mut self) {
        self.is_unplugged.store(true, Ordering::SeqCst);
        // One more connection makes the listener's thread notice.
        TcpStream::connect(self.address).ok();
    }
}

fn lock(bench: &Mutex<Bench>) -> MutexGuard<'_, Bench> {
    bench.lock().expect("the simulation has not panicked")
}
