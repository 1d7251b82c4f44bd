//! Each execution of an armed instruction is reported once, and time is the target's own.

use std::time::Duration;

use mutrig_debug::{Register, Stop};

use crate::support::{Firmware, PATIENCE, RAM, words};

/// `counted` adds one to r4. The tick's period changes, so that it meets every instruction.
const COUNTER: &str = r#"
    volatile uint32_t ticks;
    void systick(void) { SYST_RVR = 150 + ticks++ % 16; }
    void irq(void) {}
    void nmi(void) {}
    int main(void) {
        ISER = 1;
        start_ticks(100);
        ASM("movs r4, #0\n .global counted\n counted: adds r4, #1\n nop\n b counted");
    }"#;

#[test]
fn interrupts_neither_repeat_nor_hide_a_breakpoint() {
    let firmware = Firmware::from_c(COUNTER, &[]);
    let (mut port, counted) = (firmware.on_sim(), firmware.address("counted"));
    let mut rng = fastrand::Rng::with_seed(1);
    port.arm(&[counted]).unwrap();
    for executions in 0..5000 {
        // Timeouts fall on every instruction too.
        let mut stops = (0..1000).map(|_| port.resume(Duration::from_nanos(rng.u64(1..500))));
        assert!(stops.any(|stop| stop.unwrap() == Stop::Breakpoint(counted)));
        assert_eq!(port.register(Register::Dwarf(4)).unwrap(), executions);
        if rng.u8(..4) == 0 {
            let (ispr, icsr, nmi) = (0xE000_E200, 0xE000_ED04, 1u32 << 31);
            let (address, value) = if rng.bool() { (ispr, 1) } else { (icsr, nmi) };
            port.write(address, &value.to_le_bytes()).unwrap();
        }
    }
    assert!(words(&mut port, RAM.into(), 1)[0] > 100);
}

#[test]
fn steps_and_breakpoints_change_nothing_that_firmware_sees() {
    let firmware = Firmware::named("scheduler.c", &[]);
    let (choose, finished) = (firmware.address("choose"), firmware.address("finished"));
    let end = |armed: &[u64], steps| {
        let mut port = firmware.on_sim();
        port.arm(armed).unwrap();
        for _ in 0..steps {
            assert!(matches!(port.step().unwrap(), Stop::Paused(_)));
        }
        while port.resume(PATIENCE).unwrap() != Stop::Breakpoint(finished) {}
        words(&mut port, RAM.into(), 0x1000)
    };
    let plain = end(&[finished], 0);
    assert!(plain == end(&[finished], 100_000));
    assert!(plain == end(&[finished, choose], 0));
}

#[test]
fn a_breakpoint_can_be_armed_and_removed_in_code_that_has_run() {
    let firmware = Firmware::from_c(COUNTER, &[]);
    let (mut port, counted) = (firmware.on_sim(), firmware.address("counted"));
    for armed in [&[][..], &[counted], &[], &[counted]] {
        port.arm(armed).unwrap();
        let stop = port.resume(Duration::from_millis(1)).unwrap();
        assert_eq!(stop == Stop::Breakpoint(counted), !armed.is_empty());
    }
    port.reset().unwrap();
    assert_eq!(port.resume(PATIENCE).unwrap(), Stop::Breakpoint(counted));
}

#[test]
fn timeouts_count_the_clock_that_the_campaign_gives() {
    for idle in [r#"ASM("wfi")"#, r#"ASM("wfe")"#, r#"ASM("nop")"#, "", "SCR = 2"] {
        let text = format!(
            "volatile uint32_t ticks; void systick(void) {{ ticks++; }}
             int main(void) {{ start_ticks(8000); for (;;) {idle}; }}"
        );
        let firmware = Firmware::from_c(&text, &[]);
        for (keys, ticks) in [("", 200), ("clock = '8 MHz'", 100)] {
            let mut port = firmware.on_sim_with(keys).unwrap();
            assert!(matches!(port.resume(Duration::from_micros(100_100)), Ok(Stop::Paused(_))));
            assert_eq!(words(&mut port, RAM.into(), 1), [ticks], "{idle}");
        }
    }
}

#[test]
fn sleep_and_an_empty_loop_skip_any_time() {
    for idle in [r#"ASM("wfi")"#, ""] {
        let mut port =
            Firmware::from_c(&format!("int main(void) {{ for (;;) {idle}; }}"), &[]).on_sim();
        assert!(matches!(port.resume(Duration::MAX), Ok(Stop::Paused(_))));
    }
}
