//! Interrupt-driven firmware prints the same on the built-in board as on QEMU.

use crate::support::{Firmware, assert_says};

fn agrees_with_qemu(name: &str, machine: &str, expected: &[&str]) {
    let outputs = ["-O0", "-O1", "-O2"].map(|level| {
        let firmware = Firmware::named(name, &[level]);
        let ours = firmware.output(firmware.on_sim());
        let theirs = firmware.output(firmware.on_qemu(machine));
        for (index, (ours, theirs)) in ours.lines().zip(theirs.lines()).enumerate() {
            assert_eq!(ours, theirs, "line {index} at {level}");
        }
        assert_eq!(ours, theirs, "at {level}");
        ours
    });
    for output in outputs {
        assert_says(output, expected);
    }
}

#[test]
fn priorities_nesting_and_masking() {
    let (nested, nmi, padded) = ("enter fffff1", "enter fffff902", "padded 00000001");
    agrees_with_qemu("nesting.c", "microbit", &["boot 00000001", nested, nmi, padded, "moved"]);
}

#[test]
fn a_preemptive_scheduler() {
    let expected = ["shared 00002ee0", "control 00000002", "preempted often 00000001"];
    agrees_with_qemu("scheduler.c", "microbit", &expected);
}

#[test]
fn faults_and_their_frames() {
    agrees_with_qemu("faults.c", "microbit", &["udf 3\nfault at 00000000", "survived"]);
}

#[test]
fn the_uart_and_its_transmit_interrupt() {
    agrees_with_qemu("uart.c", "mps2-an385", &[">ready\ninterrupts 00000000"]);
}
