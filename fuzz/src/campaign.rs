//! Campaigns, suites and bindings.

use std::time::{Duration, Instant};

use mutrig::{Campaign, Catalogue, Subject, notation, suite_file};
use mutrig_input::{Snippet, Source, Table};
use mutrig_target::{Bindings, Event, Outcome, Permit, Value};

use crate::{Input, beside_lift};

/// Checks the file against its model and firmware. It never connects, since the file could name
/// any address or command.
pub fn campaign(input: &Input<'_>) {
    let check = || {
        let campaign = Campaign::parse(&source(String::from_utf8_lossy(input.body))).ok()?;
        let catalogue = Catalogue::load(&Default::default()).ok()?;
        let subject = Subject::new(campaign, &catalogue).ok()?;
        let mut driven = subject.driven().ok()?;
        let mut oracle = driven.behaviour.oracle(&driven.interface.scenario).ok()?;
        subject.rig(&mut driven.interface, &mut *oracle).ok()
    };
    check();
}

/// The parts are a suite file and steps, both for the pump.
pub fn suite(input: &Input<'_>) {
    thread_local! {
        static PUMP: mutrig::Interface = {
            let campaign = Campaign::of_model(&beside_lift("../pump/pump.epn.toml"));
            let catalogue = Catalogue::load(&Default::default()).unwrap();
            Subject::new(campaign, &catalogue).unwrap().driven().unwrap().interface
        };
    }
    PUMP.with(|pump| {
        suite_file::parse(&source(String::from_utf8_lossy(input.part(0))), pump).ok();
        if let Some(events) = input.text(1).and_then(|steps| notation::read(&steps, pump).ok()) {
            let written = Snippet { text: pump.spell(&events), ..Snippet::default() };
            assert_eq!(notation::read(&written, pump), Ok(events));
        }
    });
}

/// The parts are a C expression to observe, one to assign to, its value, a location and that one's
/// condition. They take one step with the lift on the built-in board.
pub fn expression(input: &Input<'_>) {
    let part = |index, usual: &str| {
        serde_json::Value::from(input.text(index).map_or(usual.into(), |part| part.text))
    };
    let text = format!(
        "observe.value = {}
         actions.go.set = {{ {} = {} }}
         actions.seen = {{ at = {}, if = {} }}
         input = 'events.c:/= pending_event;/'",
        part(0, "lift.floor"),
        part(1, "pending_event"),
        part(2, "$p"),
        part(3, "alarm_sound"),
        part(4, "1"),
    );
    step(&text).ok();
}

fn step(bindings: &str) -> mutrig_target::Result<()> {
    let bindings = Bindings::parse(Table::parse(&source(bindings))?)?;
    let board = Table::parse(&source("elf = 'prebuilt/right.elf'"))?;
    let mut target = mutrig_sim::prepare(board, &bindings)?.connect()?;
    let start = Instant::now();
    target.set_permit(Permit::until(move || start.elapsed() > Duration::from_millis(20)));
    target.reset()?;
    if let Outcome::Settled(_) = target.observe()?.outcome {
        target.send(&Event { binding: 0, args: vec![("p".into(), Value::Int(1))] })?;
        target.observe()?;
    }
    Ok(())
}

pub fn source(text: impl Into<String>) -> Source {
    Source::new(&beside_lift("fuzzed.toml").display().to_string(), text)
}
