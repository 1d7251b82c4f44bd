//! What arrives over a wire.

use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixListener;
use std::sync::LazyLock;
use std::time::Duration;

use mutrig_debug::{Adapter, DebugPort, Image, Register};
use mutrig_gdb::attach::Attach;
use mutrig_input::Table;
use mutrig_neo4j::bolt::{Packed, Reply, datum, message};
use mutrig_serial::{Lines, Pattern};

use crate::campaign::source;
use crate::{Input, beside_lift};

/// The input as Bolt's chunks, and as one value.
pub fn bolt(input: &Input<'_>) {
    let mut stream = input.body;
    while let Ok(body) = message::read(&mut stream) {
        if message::tag(&body).is_some() {
            Reply::failure(&body).ok();
        }
    }
    let Ok(value) = Packed::decode(input.body) else { return };
    // As bytes, since a NaN equals nothing.
    assert_eq!(encoded(&Packed::decode(&encoded(&value)).unwrap()), encoded(&value));
    if let Ok(value) = datum::unpack(&value) {
        datum::unpack(&datum::pack(&value)).unwrap();
    }
}

fn encoded(value: &Packed) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

/// Each line is a stub's next reply. It goes into a packet, unless it begins with `!`.
pub fn gdb(input: &Input<'_>) {
    static LIFT: LazyLock<Image> =
        LazyLock::new(|| Image::read(&beside_lift("prebuilt/right.elf")).unwrap());
    // SAFETY: it installs no handler. Rust's own `main` does the same, but libFuzzer's runs here.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let packet = |line: &[u8]| {
        let sum = line.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte));
        let framed = || [b"$", line, format!("#{sum:02x}").as_bytes()].concat();
        line.strip_prefix(b"!").map_or_else(framed, Vec::from)
    };
    let replies = Vec::from_iter(input.body.split(|&byte| byte == b'\n').flat_map(packet));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stub");
    let listener = UnixListener::bind(&path).unwrap();
    let mut table = Table::parse(&source(format!("address = {path:?}"))).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (mut client, _) = listener.accept()?;
            // A client that comes back is turned away, and none waits for a reply in vain.
            drop(listener);
            client.write_all(&replies)?;
            client.shutdown(Shutdown::Write)?;
            io::copy(&mut client, &mut io::sink())
        });
        if let Ok(mut port) = Attach::read(&mut table).unwrap().connect(&LIFT) {
            drive(&mut *port);
        }
    });
}

/// Goes on past refusals, so that one wrong reply does not hide those after it.
fn drive(port: &mut dyn DebugPort) {
    const RAM: u64 = 0x2000_0000;
    port.reset().ok();
    port.arm(&[0x100]).ok();
    port.watch(std::slice::from_ref(&(RAM..RAM + 4))).ok();
    port.resume(Duration::from_millis(10)).ok();
    port.read(&mut [(RAM, &mut [0; 4])]).ok();
    port.write(RAM, &[1]).ok();
    for register in [Register::Dwarf(0), Register::Dwarf(65), Register::Status] {
        port.set_register(register, 1).and_then(|()| port.register(register)).ok();
    }
    port.step().ok();
}

/// The parts are what the firmware prints, its prompt and the pattern of an output.
pub fn serial(input: &Input<'_>) {
    let pattern = |index| Pattern::new(input.text(index)?).ok();
    let prompt = pattern(1).and_then(|prompt| prompt.anchored().ok());
    let hear = |size| {
        let mut lines = Lines::new(prompt.as_ref());
        let mut heard = Vec::from_iter(input.part(0).chunks(size).flat_map(|it| lines.push(it)));
        heard.extend(lines.take_prompt());
        heard
    };
    let lines = hear(usize::MAX);
    assert_eq!(hear(3), lines);
    if let Some(output) = pattern(2) {
        lines.iter().for_each(|line| drop(output.events(line, 0)));
    }
}
