use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use crate::{Running, eventually};

/// A QEMU that mutrig did not start, whose GDB stub listens on loopback until this is dropped.
pub struct Stub {
    _qemu: Running,
    address: SocketAddr,
}

impl Stub {
    pub fn start(directory: &Path, elf: &str) -> Self {
        let free = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
        let address = free.expect("a port on loopback");
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args(["-M", "mps2-an385", "-nodefaults", "-display", "none", "-S", "-kernel", elf]);
        qemu.args(["-gdb", &format!("tcp:{address}")]).current_dir(directory);
        let _qemu = Running::start(qemu);
        eventually("QEMU's stub", || TcpStream::connect(address).ok());
        Self { _qemu, address }
    }

    /// A campaign's `[target]` table. Further keys can be appended.
    pub fn target(&self, elf: &str) -> String {
        format!("[target]\nkind = \"gdb\"\naddress = \"{}\"\nelf = {elf:?}\n", self.address)
    }
}
