//! A real GDB takes over from a port.

use std::net::TcpListener;
use std::process::{Command, Stdio};

use mutrig_debug::handoff;

use crate::fixture::*;

/// What GDB prints for these commands.
fn session(firmware: &Firmware, running: &mut Running, commands: &[&str]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let target = format!("target remote {}", listener.local_addr().unwrap());
    let mut gdb = Command::new("gdb-multiarch");
    gdb.args(["-nx", "-batch", "-iex", "set debuginfod enabled off"]).arg(&firmware.image.path);
    gdb.args(["-ex", "set remotetimeout 60", "-ex", &target]);
    gdb.args(commands.iter().flat_map(|command| ["-ex", command]));
    let gdb = gdb.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    handoff::serve(&mut *running.port, &firmware.image, listener.accept().unwrap().0).unwrap();
    let output = gdb.wait_with_output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn gdb_prints_writes_steps_and_stops_on_each_architecture() {
    for board in [Board::CortexM3, Board::RiscV32, Board::RiscV64, Board::Host] {
        let firmware = Firmware::build(board);
        let mut running = firmware.start("");
        running.perform(Do::Emit, 4);
        let commands = [
            "print emitted",
            "set var command = 1",
            "set var argument = 3",
            "break emit",
            "continue",
            "continue",
            "backtrace",
            "stepi",
            "delete",
            "watch rounds",
            "watch emitted",
            "continue",
            "delete",
            "print emitted",
            "detach",
        ];
        let said = session(&firmware, &mut running, &commands);
        for text in
            ["$1 = 4", "emit (value=value@entry=1)", "in main ()", "New value = 6", "$2 = 6"]
        {
            assert!(said.contains(text), "{board:?} lacks `{text}`:\n{said}");
        }
        running.arm(&["ready"]);
        assert_eq!(running.port.resume(LONG).unwrap(), running.at("ready"));
        assert_eq!(running.get("emitted"), 7);
    }
}

#[test]
fn gdb_is_told_of_output_and_crashes() {
    let firmware = Firmware::build(Board::Host);
    let mut running = firmware.start("");
    running.order(Do::Print, 0);
    let commands = ["tbreak ready", "continue", "set var command = 3", "continue", "frame"];
    let said = session(&firmware, &mut running, &commands);
    for text in ["one\ntwo\n", "the program got SIGSEGV", "crash ()"] {
        assert!(said.contains(text), "`{text}` is missing:\n{said}");
    }
}
