//! A suite on a target: all of it at once, or the shards that the daemon orders.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mutrig_input::{FileRead, Snippet, files_read};
use mutrig_proto::event::Kind;
use mutrig_proto::{Executed, Outcome, Plan, Reply, Tally, Verdict, order, reply};
use mutrig_target::Rig;

use super::upload;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::executor::{self, Activity, Course, Referee, Runner, Share};
use crate::subject::{Driven, Subject};
use crate::suite;
use crate::suite::Suite;

/// All that a suite needs, checked as far as it can be without running.
pub struct Prepared {
    pub driven: Driven,
    pub referee: Referee,
    /// Or else the board that the job wants, and does not have.
    pub rig: std::result::Result<Box<dyn Rig>, Snippet>,
}

pub fn alone(
    subject: &Subject,
    prepared: Prepared,
    suite: Suite,
    context: &Context,
) -> Result<Outcome> {
    execute(subject, prepared, suite, context, |course, mut runner| {
        let (mut tally, runner) = (Tally::default(), runner.as_mut().expect("it has its target"));
        (0..course.shards()).for_each(|shard| tally.add(course.run(runner, shard, context)));
        Ok(tally)
    })
}

/// With an `origin`, the suite is new, and the daemon first gets the plan.
pub fn as_ordered(
    subject: &Subject,
    prepared: Prepared,
    suite: Suite,
    origin: Option<u64>,
    context: &Context,
) -> Result<Outcome> {
    let foreman = context.foreman().expect("only a worker takes orders");
    let reply = |kind, files| foreman.reply(Reply { kind: Some(kind), files, events: Vec::new() });
    let wants = prepared.rig.as_ref().err().map(|name| name.text.clone());
    // A shard must not wait for one board of a pool while another could take it.
    let pooled = prepared.rig.iter().filter(|_| context.assignment.board.is_some());
    let pooled = Vec::from_iter(pooled.flat_map(|rig| rig.devices()));
    let plan = origin.map(|origin| {
        wants.iter().for_each(|_| upload::read_inputs(subject));
        let inputs =
            files_read().into_iter().map(|(path, it)| (path.display().to_string(), it.hash));
        let below_score = suite.below_score;
        let (suite, tests) =
            (suite::file::write(&suite, &prepared.driven.interface), suite.tests.len() as u64);
        Plan { suite, shards: 0, tests, wants, inputs: inputs.collect(), origin, below_score }
    });
    execute(subject, prepared, suite, context, |course, mut runner| {
        if let Some(plan) = plan {
            let gather = context.assignment.gather && plan.wants.is_some();
            let files = if gather { upload::read_so_far()? } else { Vec::new() };
            reply(reply::Kind::Plan(Plan { shards: course.shards(), ..plan }), files);
        }
        loop {
            match (foreman.order(), &mut runner) {
                (Some(order::Kind::Shard(shard)), Some(runner)) => {
                    let busy = context.leases.try_take(&pooled)?.map(reply::Kind::Busy);
                    reply(
                        busy.unwrap_or_else(|| {
                            reply::Kind::Tally(course.run(runner, shard, context))
                        }),
                        Vec::new(),
                    )
                }
                (Some(order::Kind::Conclusion(tally)), _) => return Ok(*tally),
                _ => return Err(Error::Cancelled),
            }
        }
    })
}

/// Verdicts on two builds of the firmware must not add up to one.
pub fn require_unchanged(plan: &Plan) -> Result<()> {
    let differs = |(path, read): &(PathBuf, FileRead)| {
        plan.inputs.get(&path.display().to_string()).is_some_and(|&hash| hash != read.hash)
    };
    match files_read().into_iter().find(differs) {
        Some((path, _)) => Err(Error::Changed(path)),
        None => Ok(()),
    }
}

fn execute(
    subject: &Subject,
    Prepared { driven, referee, rig }: Prepared,
    suite: Suite,
    context: &Context,
    run: impl FnOnce(&mut Course, Option<&mut Runner>) -> Result<Tally>,
) -> Result<Outcome> {
    let (interface, options) = (&driven.interface, subject.campaign.run);
    let mut runner =
        rig.as_ref().ok().map(|rig| Runner::new(&**rig, referee, interface, options, context));
    let mut course = Course::new(&suite.tests);
    // A job that is resumed or on a pool of boards may be asked for any of its shards.
    let has_all = context.assignment.plan.is_none() && context.assignment.board.is_none();
    let has_copies = has_all && rig.as_ref().is_ok_and(|rig| rig.gains_from_copies());
    let shares = if has_copies { course.share_out(context.limits().threads) } else { Vec::new() };
    let files = files_read();
    let tally = std::thread::scope(|scope| {
        for share in shares {
            scope.spawn(|| run_on_a_copy(share, subject, &files, context));
        }
        let tally = run(&mut course, runner.as_mut());
        course.recall_shares();
        tally
    })?;

    let complete = !tally.incomplete && tally.tests == suite.tests.len() as u64 && !suite.cut_short;
    let least = if complete { Verdict::Pass } else { Verdict::Inconclusive };
    let tested = executor::settle(&tally, interface, context).max(least);
    let verdict = if suite.below_score && complete { Verdict::Fail } else { tested };
    let mut activity = Activity::new(interface);
    activity.add(&tally.active);
    let sent = suite.tests.iter().flat_map(|test| &test.inputs).map(|input| input.action);
    activity.caveats(sent, interface).into_iter().for_each(|it| context.emit(Kind::Caveat(it)));
    context.emit(Kind::Executed(Executed {
        verdict: verdict.into(),
        complete,
        steps: tally.steps,
    }));

    if verdict == Verdict::Fail {
        context.found_something();
    }
    if let Some(runner) = runner.as_mut().filter(|_| tested == Verdict::Fail) {
        let mutants = || suite.mutants.map_or_else(|| subject.mutants(context), Ok);
        executor::explain_failures(
            runner,
            course,
            &tally,
            &*driven.behaviour,
            mutants,
            options,
            context,
        );
    }
    if suite.cut_short {
        context.note("generation met a limit, so the suite lacks tests and cannot give a pass");
    }
    match tally.stopped_by {
        Some(finished) => Err(Error::Relayed(Box::new(finished))),
        None if suite.cut_short && context.proceed().is_err() => Err(Error::OutOfTime),
        None if verdict == Verdict::Pass => Ok(Outcome::Clean),
        None => Ok(Outcome::Incomplete),
    }
}

/// Leaves its share alone if the copy does not start, or if one of the `files` has changed.
fn run_on_a_copy(
    share: Share,
    subject: &Subject,
    files: &BTreeMap<PathBuf, FileRead>,
    context: &Context,
) {
    let Ok(Prepared { driven, referee, rig: Ok(rig) }) = super::run::prepare(subject) else {
        return;
    };
    let now = files_read();
    let is_same =
        files.iter().all(|(path, it)| now.get(path).is_some_and(|now| now.hash == it.hash));
    let mut runner = Runner::new(&*rig, referee, &driven.interface, subject.campaign.run, context);
    if is_same && runner.target().is_ok() {
        share.run(&mut runner, context);
    }
}
