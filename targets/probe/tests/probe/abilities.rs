//! Watchpoints, interrupts, time and floating-point registers.

use std::ops::Range;
use std::time::Duration;

use mutrig_debug::{PortError, PortResult, Register, Stop};
use mutrig_swd::Model;

use crate::bench::{Bench, DRIVERS, LONG, Order, assert_says, at};

pub fn byte(name: &str, offset: u64) -> Range<u64> {
    at(name) + offset..at(name) + offset + 1
}

/// Has the firmware count, and gives the count at each watched write.
pub fn watched_counts(bench: &mut Bench) -> PortResult<Vec<u32>> {
    let (mut counts, mut outputs) = (Vec::new(), 0);
    let mut stop = bench.order(Order::Count, LONG)?;
    while stop != Stop::Breakpoint(at("idle")) {
        match stop {
            Stop::Watched(_) => counts.push(bench.word("count")?),
            _ => outputs += 1,
        }
        stop = bench.port.resume(LONG)?;
    }
    assert_eq!(outputs, 2);
    Ok(counts)
}

#[test]
fn each_watched_write_is_reported_even_after_a_reset() {
    for model in [Model::Plain, Model::Mainline] {
        let mut bench = Bench::new(model, "");
        // The firmware writes the whole word.
        bench.port.watch(&[byte("count", 2)]).unwrap();
        assert_eq!(watched_counts(&mut bench).unwrap(), [1, 2]);
        bench.port.reset().unwrap();
        assert!(matches!(bench.port.resume(LONG).unwrap(), Stop::Watched(_)));
        bench.port.watch(&[]).unwrap();
        assert_eq!(bench.port.resume(LONG).unwrap(), Stop::Breakpoint(at("idle")));
        bench.count().unwrap();
    }
}

#[test]
fn a_write_is_reported_when_it_is_stepped_or_armed() {
    let mut bench = Bench::new(Model::Plain, "");
    bench.port.watch(&[byte("count", 0)]).unwrap();
    bench.port.write(at("command"), &[Order::Count as u8]).unwrap();
    let mut steps = std::iter::repeat_with(|| bench.port.step().unwrap()).take(50);
    let Some(Stop::Watched(after)) = steps.find(|stop| matches!(stop, Stop::Watched(_))) else {
        panic!("no step was reported");
    };
    bench.port.watch(&[]).unwrap();
    bench.reboot().unwrap();

    bench.port.watch(&[byte("count", 0)]).unwrap();
    bench.port.arm(&[after - 2, after]).unwrap();
    assert_eq!(bench.order(Order::Count, LONG).unwrap(), Stop::Breakpoint(after - 2));
    assert_eq!(bench.port.resume(LONG).unwrap(), Stop::Watched(after));
    assert_eq!(bench.port.resume(LONG).unwrap(), Stop::Breakpoint(after));
}

#[test]
fn ranges_share_comparators_or_are_refused() {
    let near = [byte("buffer", 0), byte("buffer", 8), byte("buffer", 16), byte("count", 0)];
    let far = [byte("buffer", 0), byte("buffer", 1000), byte("buffer", 2000)];
    let mut bench = Bench::new(Model::Plain, "");
    assert_says(bench.port.watch(&far), "more than 2 aligned blocks of 256 bytes");
    bench.port.watch(&near).unwrap();
    assert!(watched_counts(&mut bench).unwrap().starts_with(&[1, 2]));
    assert_says(Bench::new(Model::Mainline, "").port.watch(&near), "blocks of 4 bytes");
    assert_says(Bench::new(Model::Plain, DRIVERS[1]).port.watch(&near), "`fast = false`");
}

#[test]
fn an_interrupt_is_taken_once_and_one_that_the_chip_lacks_is_refused() {
    for keys in DRIVERS {
        let mut bench = Bench::new(Model::Plain, keys);
        bench.port.pend_interrupt(3).unwrap();
        assert_eq!(bench.word("interrupts").unwrap(), 0);
        bench.count().unwrap();
        assert_eq!(bench.word("interrupts").unwrap(), 1);
        for number in [40, u32::MAX] {
            assert!(matches!(bench.port.pend_interrupt(number), Err(PortError::Unable(_))));
        }
    }
}

#[test]
fn at_least_the_span_passes_and_no_time_while_the_core_is_halted() {
    for keys in DRIVERS {
        let mut bench = Bench::new(Model::Plain, &format!("{keys}wait_tolerance = \"1h\""));
        bench.order(Order::Clock, LONG).unwrap();
        std::thread::sleep(Duration::from_millis(30));
        bench.port.write(at("command"), &[Order::Count as u8]).unwrap();
        assert_eq!(bench.word("ticks").unwrap(), 0);
        bench.port.arm(&[at("output")]).unwrap();
        let mut span = Duration::from_millis(30);
        for _ in 0..2 {
            assert_eq!(bench.port.run_for(&mut span).unwrap(), Stop::Breakpoint(at("output")));
            assert_eq!(bench.word("ticks").unwrap(), 0);
        }
        assert!(matches!(bench.port.run_for(&mut span).unwrap(), Stop::Paused(_)));
        assert!(span.is_zero() && bench.word("ticks").unwrap() >= 30);
    }
}

#[test]
fn a_span_that_may_have_been_too_long_is_an_error() {
    let mut bench = Bench::new(Model::Plain, "wait_tolerance = \"1ns\"");
    bench.port.arm(&[]).unwrap();
    assert_says(bench.port.run_for(&mut Duration::from_millis(1)), "`wait_tolerance`");
}

#[test]
fn floating_point_registers_are_shown_only_where_there_are_any() {
    let registers = [Register::Dwarf(64), Register::Dwarf(95), Register::FloatStatus];
    for keys in DRIVERS {
        let (mut with, mut without) =
            (Bench::new(Model::Mainline, keys), Bench::new(Model::Plain, keys));
        (1..).zip(registers).for_each(|(value, it)| with.port.set_register(it, value).unwrap());
        with.count().unwrap();
        assert_eq!(registers.map(|it| with.port.register(it).unwrap()), [1, 2, 3]);
        for register in registers {
            assert!(matches!(without.port.register(register), Err(PortError::NoRegister(_))));
        }
    }
}
