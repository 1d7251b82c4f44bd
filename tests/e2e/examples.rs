//! The examples on a serial port, on other processors and in Rust, and the images that the demo embeds.

use std::fs;
use std::path::Path;
use std::process::Command;

use mutrig_tests::{Lift, Output, QEMU, SIM, mutrig, repository};

const MISMATCH: &str = r#""kind":"mismatch""#;
const CRASH: &str = r#""kind":"crash""#;
const HANG: &str = r#""kind":"hang""#;

/// One bug for each way to fail, and what its failure must mention.
const BUGS: [(&str, &[&str]); 4] = [
    ("BUG=door_interlock", &[MISMATCH, "moves with the door open"]),
    ("BUG=double_chime", &[MISMATCH, "[chime chime]"]),
    ("BUG=endless_ramp", &[HANG, "motor_slow_to_stop"]),
    ("BUG=null_callback", &[CRASH, "`stop`", "lift_handle("]),
];

/// They expose those bugs, in far less time than the generated suite takes.
const TESTS: [&str; 4] = ["open up", "up arrive down arrive", "stop resume", "overload unload"];

fn check_lift(board: &str, target: &str) {
    Lift::build(&[board]).on(target).run().exits(0);
    Lift::build(&[board, "OPT=-O0"]).on(target).suite(&TESTS).run_suite().exits(0);
    for (bug, mentions) in BUGS {
        Lift::build(&[board, bug]).on(target).suite(&TESTS).run_suite().fails_with(mentions);
    }
}

/// A build with one of the campaigns for the lift's console, which run on QEMU's UART.
fn with_console(campaign: &str, bug: &str) -> Lift {
    let lift = Lift::build(&["SERIAL=1", bug]);
    let text = fs::read_to_string(lift.path().join(campaign)).unwrap();
    lift.write("campaign.toml", text.replace("build/serial.elf", "lift.elf")).suite(&TESTS);
    lift
}

#[test]
fn the_lift_runs_as_a_black_box_on_a_serial_port() {
    with_console("serial.toml", "BUG=").run().exits(0);
    for (bug, mentions) in &BUGS[..2] {
        let run = with_console("serial.toml", bug).run_suite().fails_with(mentions).json();
        let console = run["failures"][0]["console"].as_str().unwrap();
        assert!(console.contains("lift ready") && console.contains("motor=1"), "{console}");
    }
}

#[test]
fn serial_and_debug_bindings_mix() {
    with_console("mixed.toml", "BUG=").run().exits(0);
    for (bug, mentions) in [BUGS[0], BUGS[1], BUGS[3], ("BUG=missing_alarm", &["not [alarm]"])] {
        with_console("mixed.toml", bug)
            .run_suite()
            .fails_with(mentions)
            .fails_with(&["lift ready"]);
    }
}

#[test]
fn the_lift_runs_on_risc_v() {
    check_lift("BOARD=riscv", &QEMU.replace("mps2-an385", "virt"));
}

#[test]
fn the_lift_runs_as_a_process() {
    check_lift("BOARD=host", "[target]\nkind = \"process\"\nelf = \"lift.elf\"\n");
}

/// Builds the turnstile into `directory`, and runs its campaign there on the built-in board.
fn run_turnstile(directory: &Path, options: &[&str]) -> Output {
    let example = repository("examples/turnstile");
    // Where tests/install-rust-src puts the core library if rustup cannot provide it.
    let core = format!("-L{}", repository("target/thumbv6m/lib").display());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--target-dir"]).arg(directory).args(options);
    output(cargo.env("CARGO_ENCODED_RUSTFLAGS", core).current_dir(&example));

    let profile = if options.contains(&"--release") { "release" } else { "debug" };
    let target = SIM.replace("lift.elf", &format!("thumbv6m-none-eabi/{profile}/turnstile"));
    let campaign = fs::read_to_string(example.join("campaign.toml")).unwrap();
    let (rest, _) = campaign.split_once("[target]").unwrap();
    fs::write(directory.join("campaign.toml"), format!("{rest}{target}")).unwrap();
    fs::copy(example.join("turnstile.net"), directory.join("turnstile.net")).unwrap();
    mutrig(directory, &["run", "campaign.toml", "--json"])
}

#[test]
fn rust_firmware_binds_as_c_does() {
    let directory = tempfile::tempdir().unwrap();
    let run = |options: &[&str]| run_turnstile(directory.path(), options);
    run(&[]).exits(0);
    run(&["--release"]).exits(0);
    for (bug, kind, mention) in [
        ("service-interlock", MISMATCH, "turns while closed"),
        ("double-refund", MISMATCH, "[refund refund]"),
        ("credit-underflow", CRASH, "gate.rs"),
    ] {
        run(&["--release", "--features", bug]).fails_with(&[kind, mention]);
    }
}

/// The bytes that are loaded, and the line table, which changes if a source line only moves.
fn essence(elf: &Path) -> [String; 2] {
    let readelf = |args: &[&str]| output(Command::new("arm-none-eabi-readelf").args(args).arg(elf));
    [readelf(&["--hex-dump=.text", "--hex-dump=.data"]), readelf(&["--debug-dump=decodedline"])]
}

#[test]
fn the_prebuilt_images_are_up_to_date() {
    for (name, variables) in [("right", &[][..]), ("door_interlock", &["BUG=door_interlock"])] {
        let prebuilt = essence(&repository(&format!("examples/lift/prebuilt/{name}.elf")));
        assert!(prebuilt[0].contains("0x00000000") && prebuilt[1].contains("lift.c"));
        let fresh = essence(&Lift::build(variables).path().join("lift.elf"));
        assert!(prebuilt == fresh, "{name}.elf is stale; run `make prebuilt` in examples/lift");
    }
}

fn output(command: &mut Command) -> String {
    Output::from(command.output().expect("the tool is installed")).exits(0).stdout
}
