//! What is particular to a program under gdbserver.

use mutrig_debug::{Adapter, PortError, Register};
use mutrig_gdb::process::Process;
use mutrig_target::Error;

use crate::fixture::*;

#[test]
fn a_signal_or_an_exit_is_a_crash_and_the_next_test_runs() {
    let firmware = Firmware::build(Board::Host);
    let mut running = firmware.start("");
    let stops = running.perform(Do::Crash, 0);
    let (cause, pc) = crash(&stops);
    assert!(cause.contains("SIGSEGV") && pc.unwrap() - running.address("crash") < 32, "{stops:?}");
    running.reboot();
    assert!(crash(&running.perform(Do::Exit, 0)).0.ends_with("exited with status 3"));
    running.reboot();
    assert_eq!(running.get("boots"), 1);
}

#[test]
fn arguments_arrive_as_they_are_and_output_is_kept() {
    let firmware = Firmware::build(Board::Host);
    let mut running = firmware.start(r#"args = ["a b", "$HOME;*", 7, '"é\']"#);
    running.perform(Do::Print, 0);
    assert_eq!(running.port.console(), "[a b][$HOME;*][7][\"é\\]one\ntwo\n");
    running.perform(Do::Flood, 10_000);
    assert_eq!(running.port.console().len(), 64 << 10);
    assert!(Process::read(&mut table(r#"args = ["it's"]"#)).is_err());
}

#[test]
fn each_arrival_of_each_thread_is_reported_once() {
    let firmware = Firmware::build(Board::Host);
    let mut running = firmware.start("");
    running.perform(Do::Tick, 0);
    running.arm(&["ready", "emit"]);
    assert_eq!(running.perform(Do::Threads, 50), vec![running.at("emit"); 200]);
    assert_eq!(running.get("emitted"), 200);
}

#[test]
fn vector_registers_keep_what_is_written() {
    let first = if cfg!(target_arch = "x86_64") { 17 } else { 64 };
    let registers = [first, first + 15].map(|it| [Register::Dwarf(it), Register::UpperHalf(it)]);
    Firmware::build(Board::Host).start("").keeps(registers.as_flattened());
}

#[test]
fn what_a_program_cannot_do_is_refused() {
    let firmware = Firmware::build(Board::Host);
    let mut running = firmware.start("");
    let buffer = running.address("buffer");
    let port = &mut running.port;
    let large = buffer..buffer + 1000;
    for result in [port.warm_reset(), port.pend_interrupt(0), port.watch(&[large])] {
        assert!(matches!(result, Err(PortError::Unable(_))), "{result:?}");
    }
}

#[test]
fn firmware_is_refused() {
    let firmware = Firmware::build(Board::CortexM0);
    let error = Process::default().connect(&firmware.image).err().unwrap();
    assert!(matches!(error, Error::BadInput(_)) && error.to_string().contains("not built for"));
}
