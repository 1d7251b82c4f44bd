//! Reads QEMU's virtual clock, and keeps it from leaping at breakpoints.
//!
//! With `-icount sleep=off`, time owes nothing to the host: it counts instructions, and leaps to
//! the next timer when the core is idle. But QEMU takes each stop for idleness too, which would
//! cost a whole tick of an RTOS. So a timer of our own is always due soon.
//!
//! The only timer that every machine can be given is that of a network filter. Another filter
//! stamps packets with the virtual time. Both sit on a link that leads nowhere.

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use mutrig_debug::PortResult;
use rustix::event::PollFlags;

use crate::remote::{PATIENCE, Stub, broken, is_ready};

/// One byte, after its length.
const PACKET: [u8; 5] = [0, 0, 0, 1, 0];
const PCAP_HEADER_SIZE: usize = 24;
/// Seconds, microseconds, two lengths and the packet's byte.
const PCAP_RECORD_SIZE: usize = 17;

pub struct Metronome {
    packets: UnixStream,
    stamps: io::PipeReader,
    /// How much comes before the next record.
    header_size: usize,
}

/// QEMU's ends of a [`Metronome`].
pub struct Wiring {
    pub descriptors: [OwnedFd; 2],
    pub options: [String; 8],
}

impl Metronome {
    /// The most that a stop costs the firmware. A shorter beat would slow the emulation down.
    pub const BEAT: Duration = Duration::from_micros(20);

    pub fn new() -> io::Result<(Self, Wiring)> {
        let ((packets, link), (stamps, dump)) = (UnixStream::pair()?, io::pipe()?);
        let options = [
            "-netdev".into(),
            format!("socket,id=time,fd={}", link.as_raw_fd()),
            "-netdev".into(),
            "hubport,id=nowhere,hubid=9999,netdev=time".into(),
            "-object".into(),
            format!("filter-dump,id=stamp,netdev=time,file=/dev/fd/{}", dump.as_raw_fd()),
            "-object".into(),
            format!("filter-buffer,id=beat,netdev=time,interval={}", Self::BEAT.as_micros()),
        ];
        let wiring = Wiring { descriptors: [link.into(), dump.into()], options };
        Ok((Self { packets, stamps, header_size: PCAP_HEADER_SIZE }, wiring))
    }

    /// Starts beating anew, at this interval. No snapshot holds the timer.
    pub fn restart(stub: &mut Stub, interval: Duration) {
        let interval = format!("interval {}", interval.as_micros().clamp(1, u32::MAX.into()));
        for setting in ["status off", &interval, "status on"] {
            let command = hex::encode(format!("qom-set beat {setting}"));
            stub.hold(format!("qRcmd,{command}"), broken("cannot set a timer"));
        }
    }

    pub fn now(&mut self) -> PortResult<Duration> {
        self.stamp().map_err(|cause| broken(format!("does not tell the time: {cause}")))
    }

    fn stamp(&mut self) -> io::Result<Duration> {
        self.packets.write_all(&PACKET)?;
        self.read(self.header_size)?;
        self.header_size = 0;
        let record = self.read(PCAP_RECORD_SIZE)?;
        let field = |index: usize| u32::from_ne_bytes(record.as_chunks().0[index]).into();
        Ok(Duration::from_secs(field(0)) + Duration::from_micros(field(1)))
    }

    /// QEMU writes each part whole.
    fn read(&mut self, size: usize) -> io::Result<Vec<u8>> {
        if size > 0 && !is_ready(&self.stamps, PollFlags::IN, PATIENCE)? {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let mut bytes = vec![0; size];
        self.stamps.read_exact(&mut bytes).map(|()| bytes)
    }
}
