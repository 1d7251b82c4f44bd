//! Stands between the driver and a Glasgow on the network.
//!
//! The driver waits for ever on a connection that has been closed or has gone silent. The relay
//! turns both into a frame that the driver reports as an error.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use probe_rs::probe::{DebugProbeError, DebugProbeInfo, Probe};

/// A probe that has not answered within twice this time is taken to be gone.
const PATIENCE: Duration = Duration::from_secs(2);
/// Ends any frame under way, and is itself one for an endpoint that does not exist.
const BAD_FRAME: [u8; 4] = [0, 2, 0xFF, 0];

pub fn open(probe: &DebugProbeInfo, address: &str) -> Result<Probe, DebugProbeError> {
    let failed = |cause| DebugProbeError::Other(format!("cannot connect to {address}: {cause}"));
    let remote = connect(address).map_err(failed)?;
    let directory = tempfile::tempdir().map_err(failed)?;
    let path = directory.path().join("probe");
    let listener = UnixListener::bind(&path).map_err(failed)?;
    thread::spawn(move || listener.accept().map(|(driver, _)| relay(&driver, &remote)));
    let mut local = probe.clone();
    local.serial_number = Some(format!("unix:{}", path.display()));
    local.open()
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let mut result = Err(ErrorKind::AddrNotAvailable.into());
    for address in address.to_socket_addrs()? {
        result = result.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE));
    }
    let remote = result?;
    remote.set_nodelay(true)?;
    remote.set_read_timeout(Some(PATIENCE))?;
    Ok(remote)
}

fn relay(driver: &UnixStream, remote: &TcpStream) {
    let is_awaited = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            pass_requests(driver, remote, &is_awaited).ok();
            remote.shutdown(Shutdown::Both).ok();
        });
        pass_answers(remote, driver, &is_awaited).ok();
        (&*driver).write_all(&BAD_FRAME).ok();
        driver.shutdown(Shutdown::Both).ok();
    });
}

fn pass_requests(
    mut from: &UnixStream,
    mut to: &TcpStream,
    is_awaited: &AtomicBool,
) -> io::Result<()> {
    let mut buffer = [0; 8192];
    while let length @ 1.. = from.read(&mut buffer)? {
        is_awaited.store(true, Ordering::SeqCst);
        to.write_all(&buffer[..length])?;
    }
    Ok(())
}

fn pass_answers(
    mut from: &TcpStream,
    mut to: &UnixStream,
    is_awaited: &AtomicBool,
) -> io::Result<()> {
    let mut buffer = [0; 8192];
    let mut is_overdue = false;
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => {
                is_awaited.store(false, Ordering::SeqCst);
                is_overdue = false;
                to.write_all(&buffer[..length])?;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock && !is_overdue => {
                is_overdue = is_awaited.load(Ordering::SeqCst);
            }
            Err(error) => return Err(error),
        }
    }
}
