//! Watchpoints, spans of time, interrupts and warm resets, which not every port has.

use std::time::Duration;

use mutrig_debug::{PortError, Stop};

use crate::support::{Firmware, PATIENCE, RAM, words};

#[test]
fn each_write_that_overlaps_a_watched_range_stops_the_core_once() {
    let text = r#"int main(void) { ASM("ldr r0, =0x20000100; movs r1, #1\n"
        ".global first, byte, word, pair\n"
        "first: strb r1, [r0, #5]; byte: strb r1, [r0, #4]; strb r1, [r0, #7]; ldr r2, [r0, #4]\n"
        "str r1, [r0, #4]; word: stm r0!, {r1, r2}; pair: b .; .ltorg"); }"#;
    let firmware = Firmware::from_c(text, &[]);
    let [first, byte, word, pair] =
        ["first", "byte", "word", "pair"].map(|at| firmware.address(at));
    let (mut port, watched) = (firmware.on_sim(), 0x2000_0105..0x2000_0107);
    port.watch(&[watched]).unwrap();
    port.arm(&[first, word]).unwrap();
    for _ in 0..2 {
        port.write(0x2000_0104, &[0; 4]).unwrap();
        assert_eq!(port.resume(PATIENCE).unwrap(), Stop::Breakpoint(first));
        assert_eq!(port.resume(PATIENCE).unwrap(), Stop::Watched(byte));
        assert_eq!(words(&mut port, 0x2000_0104, 1), [0x100]);
        assert_eq!(port.resume(PATIENCE).unwrap(), Stop::Watched(word));
        assert_eq!(port.resume(PATIENCE).unwrap(), Stop::Breakpoint(word));
        assert_eq!(port.step().unwrap(), Stop::Watched(pair));
        assert_eq!(port.resume(PATIENCE).unwrap(), Stop::Paused(pair));
        port.reset().unwrap();
    }
}

#[test]
fn a_span_of_time_is_not_stretched_by_the_stops_within_it() {
    let text = r#"volatile uint32_t ticks; void systick(void) { ticks++; }
        int main(void) { start_ticks(16000); for (;;) ASM("wfi"); }"#;
    let firmware = Firmware::from_c(text, &[]);
    let (mut port, mut span) = (firmware.on_sim(), Duration::from_micros(100_500));
    port.arm(&[firmware.address("systick")]).unwrap();
    let mut stops = 0;
    while let Stop::Breakpoint(_) = port.run_for(&mut span).unwrap() {
        stops += 1;
    }
    assert_eq!((stops, span), (100, Duration::ZERO));
    assert_eq!(words(&mut port, RAM.into(), 1), [100]);
}

#[test]
fn a_count_of_interrupts_outlasts_a_warm_reset_only() {
    let text = r#"volatile uint32_t count; void irq(void) { count++; }
        int main(void) { ISER = 1u << 31; for (;;) ASM("wfi"); }"#;
    let mut port = Firmware::from_c(text, &[]).on_sim();
    for (warm, count) in [(true, 1), (true, 2), (false, 1)] {
        if warm { port.warm_reset() } else { port.reset() }.unwrap();
        port.pend_interrupt(31).unwrap();
        port.resume(PATIENCE).unwrap();
        assert_eq!(words(&mut port, RAM.into(), 1), [count]);
    }
    assert!(matches!(port.pend_interrupt(32), Err(PortError::Unable(_))));
}
