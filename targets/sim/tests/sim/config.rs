//! The memory map in `[target]`, and firmware that does not fit it.

use mutrig_target::{Bindings, Error};

use crate::support::{Firmware, assert_says, table};

const HELLO: &str = r#"int boots; int main(void) { show("hello", ++boots); }"#;

fn refusal(firmware: &Firmware, keys: &str) -> String {
    let keys = format!("elf = '{}'\n{keys}", firmware.image.path.display());
    match mutrig_sim::prepare(table(&keys), &Bindings::default()) {
        Err(Error::BadInput(error)) => error.to_string(),
        _ => panic!("not refused as bad input: {keys}"),
    }
}

fn linked_with(symbols: &[&str]) -> Firmware {
    let flags: Vec<_> = symbols.iter().map(|symbol| format!("-Wl,--defsym={symbol}")).collect();
    Firmware::from_c(HELLO, &flags.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn the_memory_of_an_mps2_needs_no_keys() {
    for symbols in [&["stack_top=0x20400000"][..], &["ram_start=0x100000", "stack_top=0x400000"]] {
        let firmware = linked_with(symbols);
        assert_eq!(firmware.output(firmware.on_sim()), "hello 00000001\n");
    }
}

#[test]
fn another_layout_is_refused_until_the_keys_describe_it() {
    let firmware =
        linked_with(&["flash_start=0x08000000", "ram_start=0x1ffff000", "stack_top=0x30000400"]);
    let flash = "flash = { start = 0x08000000 }";
    let ram = format!("{flash}\nram = {{ start = 0x1ffff000, size = '16k' }}");
    let region = r#"regions = [{ start = 0x30000000, size = "64K", kind = "ram" }]"#;
    assert_says(refusal(&firmware, ""), &[flash]);
    assert_says(refusal(&firmware, flash), &["uses 0x1ffff000", "`ram`"]);
    assert_says(refusal(&firmware, &ram), &["stack", region]);
    let port = firmware.on_sim_with(&format!("{ram}\n{region}")).unwrap();
    assert_eq!(firmware.output(port), "hello 00000001\n");
}

#[test]
fn firmware_for_a_larger_core_is_refused() {
    for (cpu, name) in
        [("m3", "ARMv7 "), ("m4", "ARMv7E-M"), ("m23", "ARMv8-M"), ("m33", "ARMv8-M")]
    {
        let firmware = Firmware::from_c(HELLO, &[&format!("-mcpu=cortex-{cpu}")]);
        assert_says(refusal(&firmware, ""), &["firmware.elf", name, "-mcpu=cortex-m0"]);
    }
    assert!(Firmware::from_c(HELLO, &["-mcpu=cortex-m0plus"]).on_sim_with("").is_ok());
}

#[test]
fn stubs_ignore_writes_and_fill_what_is_left() {
    let text = r#"int main(void) {
        WORD(0x40021000) = WORD(0x50000000) = 5;
        show("ready", WORD(0x40021000)), show("byte", *(volatile uint8_t *)0x40021002);
        show("other", WORD(0x50000000));
        WORD(0x40004008) = 1, WORD(0x40004000) = '!';
    }"#;
    let keys = "regions = [{ start = 0x40021000, size = 4, kind = 'stub', value = 0x12345678 },
                           { start = 0x40000000, size = '512M', kind = 'stub' }]";
    let firmware = Firmware::from_c(text, &[]);
    let output = firmware.output(firmware.on_sim_with(keys).unwrap());
    assert_eq!(output, "ready 12345678\nbyte 00000034\nother 00000000\n!");
}

#[test]
fn the_uart_can_move() {
    let firmware = Firmware::named("uart.c", &["-DUART=0x40070000"]);
    let port = firmware.on_sim_with("uart = { start = 0x40070000, transmit_irq = 1 }").unwrap();
    assert_says(firmware.output(port), &[">ready"]);
}

#[test]
fn bad_keys_are_refused_with_their_place() {
    let firmware = linked_with(&[]);
    for (keys, expected) in [
        ("clok = 1", "2:1: unknown key `clok`; did you mean `clock`?"),
        ("clock = 0", "between 1 Hz"),
        ("clock = 'fast'", "such as \"48MHz\""),
        ("ram = { size = 0 }", "2:16: `size` must be a positive multiple of 4"),
        ("ram = { size = '-1K' }", "positive"),
        ("ram = { size = '300M' }", "at most 256 MiB"),
        ("ram = { start = 2 }", "multiple of 4"),
        ("ram = { start = 0x1000 }", "RAM (0x00001000 to 0x00400fff) overlaps flash"),
        ("ram = { start = 0xfffffff0 }", "ends past"),
        ("flash = { length = 4 }", "unknown key `length`"),
        ("regions = [{ start = 0, size = 4 }]", "`kind` is missing"),
        ("regions = [{ start = 0x30000000, size = 4, kind = 'ram', value = 1 }]", "`value`"),
        ("uart = { receive_irq = 32 }", "below 32"),
    ] {
        assert_says(refusal(&firmware, keys), &["campaign.toml:", expected]);
    }
}
