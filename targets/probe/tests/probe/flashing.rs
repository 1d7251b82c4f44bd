use mutrig_debug::Adapter;
use mutrig_swd::{Model, OPTION_BYTES, SimulatedProbe};
use mutrig_target::Health;

use crate::bench::{DRIVERS, FIRMWARE, adapter, assert_says, at, build, connect};

/// The keys for the simulated probe, with another chip's name.
fn with_chip(probe: &SimulatedProbe, chip: &str) -> String {
    format!("{}\nchip = {chip:?}\n", probe.keys().lines().next().unwrap())
}

#[test]
fn a_chip_description_is_read_as_editors_save_it() {
    let probe = SimulatedProbe::start(Model::Plain);
    let keys = probe.keys();
    let path = keys.rsplit('"').nth(1).unwrap();
    let clean = std::fs::read_to_string(path).unwrap();
    std::fs::write(path, format!("\u{FEFF}{}", clean.replace('\n', "\r\n"))).unwrap();
    connect(&probe, "", &FIRMWARE).unwrap();
    std::fs::write(path, clean.replace("armv6m", "z80")).unwrap();
    assert_says(adapter(&keys), &format!("{path}:4:"));
}

#[test]
fn flash_is_written_only_when_the_image_differs() {
    let other = build(&["-DVERSION=2"]);
    for keys in DRIVERS {
        let probe = SimulatedProbe::start(Model::Plain);
        for (image, version, erases) in [(&*FIRMWARE, 1, 1), (&FIRMWARE, 1, 1), (&other, 2, 2)] {
            connect(&probe, keys, image).unwrap();
            assert_eq!((probe.peek(at("version") as u32), probe.erases()), (version, erases));
        }
    }
}

#[test]
fn other_firmware_is_refused_when_flashing_is_off() {
    let probe = SimulatedProbe::start(Model::Plain);
    assert_says(connect(&probe, "flash = false", &FIRMWARE), "holds other firmware");
    assert_eq!(probe.erases(), 0);
    connect(&probe, "", &FIRMWARE).unwrap();
    connect(&probe, "flash = false", &FIRMWARE).unwrap();
}

#[test]
fn flash_that_does_not_take_the_image_is_noticed_and_not_worn() {
    let probe = SimulatedProbe::start(Model::WriteProtected);
    assert_says(connect(&probe, "", &FIRMWARE), "write-protected");
    assert_eq!(probe.erases(), 1);
}

#[test]
fn a_locked_chip_is_erased_only_on_request() {
    let probe = SimulatedProbe::start(Model::Locked);
    assert_says(connect(&probe, "", &FIRMWARE), "the chip is locked");
    assert_eq!(probe.erases(), 0);
    connect(&probe, "allow_erase_all = true", &FIRMWARE).unwrap();
    assert_eq!(probe.peek(at("version") as u32), 1);
}

#[test]
fn option_bytes_are_changed_only_on_request() {
    let (probe, image) =
        (SimulatedProbe::start(Model::Plain), build(&["-DVERSION=1", "-DOPTIONS=0xCC"]));
    assert_says(connect(&probe, "", &image), "would change 0x1ffff800");
    assert_eq!(probe.erases(), 0);
    connect(&probe, "allow_option_bytes = true", &image).unwrap();
    assert_eq!(probe.peek(OPTION_BYTES), 0xCC);
    // They are as the image has them now, so there is nothing to allow.
    connect(&probe, "", &image).unwrap();
    assert_eq!(probe.erases(), 2);
}

#[test]
fn an_examination_touches_no_board() {
    let probe = SimulatedProbe::start(Model::Plain);
    for keys in [probe.keys(), with_chip(&probe, "nrf51822_xxaa")] {
        let findings = adapter(&keys).unwrap().examine(&FIRMWARE);
        assert!(findings.iter().all(|finding| finding.health == Health::Good), "{findings:?}");
    }
    assert_eq!(probe.round_trips(), 0);
}

#[test]
fn firmware_for_another_chip_is_refused() {
    let probe = SimulatedProbe::start(Model::Plain);
    for (chip, complaint) in
        [("STM32F429ZI", "has no flash for 0x0"), ("GD32VF103CBT6", "Riscv core")]
    {
        let adapter = adapter(&with_chip(&probe, chip)).unwrap();
        assert_says(adapter.connect(&FIRMWARE), complaint);
    }
    assert_eq!(probe.round_trips(), 0);
    assert_says(adapter("chip = \"STM32F4\""), "several chips start with");
    assert_says(adapter("chip = \"nRF52840_xxAB\""), "nRF52840_xxAA");
}
