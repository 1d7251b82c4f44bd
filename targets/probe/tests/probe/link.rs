use mutrig_debug::{PortError, PortResult, Stop};
use mutrig_swd::{Model, SimulatedProbe, Upset};
use mutrig_target::Error;

use crate::abilities::{byte, watched_counts};
use crate::bench::{Bench, FIRMWARE, LONG, Order, assert_says, at, connect};

/// Whether the work was done. It may only have failed in the way that is worth a retry.
fn is_done(result: PortResult<()>) -> bool {
    assert!(matches!(result, Ok(()) | Err(PortError::Rig(Error::Transient(_)))), "{result:?}");
    result.is_ok()
}

/// Repeats the work, each time upsetting a later transfer. Gives how often it was done all the same.
fn upset_each_transfer(
    bench: &mut Bench,
    upset: Upset,
    work: fn(&mut Bench) -> PortResult<()>,
) -> usize {
    let mut survived = 0;
    for transfers in 0.. {
        let before = bench.probe.upsets();
        bench.probe.upset_after(transfers, upset);
        let result = work(bench);
        if bench.probe.upsets() == before {
            result.unwrap();
            break;
        } else if is_done(result) {
            survived += 1;
        } else {
            bench.port.reset().unwrap();
            while bench.port.resume(LONG).unwrap() != Stop::Breakpoint(at("idle")) {}
        }
    }
    survived
}

#[test]
fn a_step_takes_at_most_twenty_round_trips_and_an_output_fifteen() {
    let mut bench = Bench::new(Model::Plain, "");
    let before = bench.probe.round_trips();
    for _ in 0..10 {
        bench.order(Order::Nothing, LONG).unwrap();
        bench.port.read(&mut [(at("count"), &mut [0; 4]), (at("boots"), &mut [0; 4])]).unwrap();
    }
    let round_trips = bench.probe.round_trips() - before;
    assert!(round_trips <= 200, "{round_trips}");

    bench.order(Order::Count, LONG).unwrap();
    let before = bench.probe.round_trips();
    assert_eq!(bench.port.resume(LONG).unwrap(), Stop::Breakpoint(at("output")));
    let round_trips = bench.probe.round_trips() - before;
    assert!(round_trips <= 15, "{round_trips}");
}

#[test]
fn no_upset_of_any_one_transfer_gives_a_wrong_answer() {
    let mut bench = Bench::new(Model::Plain, "");
    for upset in Upset::PROMPT {
        let survived = upset_each_transfer(&mut bench, upset, Bench::count);
        assert!(survived > 30 || upset == Upset::Disconnect, "{upset:?}: {survived}");
    }
    assert_eq!(bench.probe.erases(), 1);
}

#[test]
fn no_upset_hides_a_watched_write() {
    let mut bench = Bench::new(Model::Plain, "");
    upset_each_transfer(&mut bench, Upset::Garble, |bench| {
        bench.port.watch(&[byte("count", 0)])?;
        let before = bench.word("count")?;
        assert_eq!(watched_counts(bench)?, [before + 1, before + 2]);
        bench.port.watch(&[])
    });
}

#[test]
fn a_reset_overcomes_any_one_upset() {
    let mut bench = Bench::new(Model::Plain, "");
    for upset in [Upset::Wait, Upset::Fault] {
        upset_each_transfer(&mut bench, upset, |bench| {
            bench.port.reset().unwrap();
            bench.port.resume(LONG).map(|stop| assert_eq!(stop, Stop::Breakpoint(at("idle"))))
        });
    }
}

#[test]
fn an_upset_while_attaching_or_flashing_is_overcome() {
    for seed in 0..24 {
        let probe = SimulatedProbe::start(Model::Plain);
        probe.upset_after(seed * 53, Upset::PROMPT[seed as usize % 4]);
        connect(&probe, "", &FIRMWARE).unwrap_or_else(|error| panic!("{seed}: {error}"));
        assert_eq!((probe.upsets(), probe.peek(at("version") as u32)), (1, 1), "{seed}");
    }
}

#[test]
fn a_probe_that_falls_silent_is_given_up_and_opened_again() {
    let mut bench = Bench::new(Model::Plain, "");
    bench.probe.upset_after(5, Upset::Silence);
    assert!(!is_done(bench.count()));
    bench.reboot().unwrap();
    bench.count().unwrap();
}

#[test]
fn a_board_that_never_answers_is_fatal() {
    let mut bench = Bench::new(Model::Plain, "");
    bench.probe.disturb(0, 1, &[Upset::Disconnect]);
    let result = bench.port.reset();
    assert!(matches!(result, Err(PortError::Rig(Error::Fatal(_)))));
    assert_says(result, "check its power and wiring");
}
