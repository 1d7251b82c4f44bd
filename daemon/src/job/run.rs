use std::path::Path;

use mutrig_input::{Position, Snippet};
use mutrig_proto::event::Kind;
use mutrig_proto::selection::By;
use mutrig_proto::{Executed, Outcome, Replay, Run, Selection, Verdict};
use mutrig_sdk::Criterion;
use mutrig_target::Rig;

use super::Context;
use super::generate::{self, Generation};
use super::subject::{Driven, Subject};
use crate::campaign::Campaign;
use crate::error::{Error, Result};
use crate::executor::{self, Referee, Runner};
use crate::mutants::{Ids, Mutant};
use crate::plugins::Catalogue;
use crate::queries;
use crate::suite::{self, Test};

pub fn run(
    campaign: Campaign,
    catalogue: &Catalogue,
    options: &Run,
    context: &Context,
) -> Result<Outcome> {
    let refuse_killing_data = || match options.killing_data {
        Some(_) => Err(Position::whole("--killing-data").error("this is for a file of queries")),
        None => Ok(()),
    };
    if let Some(application) = &campaign.application {
        refuse_killing_data()?;
        return queries::run_application(&campaign, application, catalogue, context);
    }
    let subject = Subject::new(campaign, catalogue)?;
    if subject.model.queries()?.is_some() {
        return queries::run(&subject, options, context);
    }
    refuse_killing_data()?;
    run_suite(&subject, options, context)
}

fn run_suite(subject: &Subject, options: &Run, context: &Context) -> Result<Outcome> {
    let (driven, rig, referee) = prepare(subject)?;
    let Some(suite) = obtain(subject, &driven, options.suite.as_deref(), context)? else {
        return Ok(Outcome::Finding);
    };
    if suite.tests.is_empty() && !suite.cut_short {
        let error = match &options.suite {
            Some(file) => Position::whole(file).error("the suite is empty"),
            None => subject
                .campaign
                .at
                .error("the suite is empty: no mutant shows what the criteria ask for")
                .help("add a criterion under `[generate]`, such as `mutants`, or observe more"),
        };
        return Err(error.into());
    }
    if options.suite.is_none() && subject.campaign.criteria()? == [Criterion::Faults] {
        let caveat =
            "only ways to the faults were tested; add `mutants` to `criteria` for other mistakes";
        context.emit(Kind::Caveat(caveat.into()));
    }
    execute(subject, &driven, &*rig, referee, suite, context)
}

pub fn replay(subject: &Subject, options: &Replay, context: &Context) -> Result<Outcome> {
    let (driven, rig, mut referee) = prepare(subject)?;
    let test = select(subject, &driven, &options.test.clone().unwrap_or_default(), context)?;
    let mut ids = Ids::default();
    let witnesses = executor::witnesses(&mut referee, &test.inputs, &driven.interface)?;
    let witnesses =
        witnesses.into_iter().map(|inputs| Test::new(inputs, &driven.interface, &mut ids));
    let tests: Vec<_> = std::iter::once(test).chain(witnesses).collect();
    generate::emit_tests(&tests, &driven.interface, context);
    execute(
        subject,
        &driven,
        &*rig,
        referee,
        Generation { tests, mutants: None, cut_short: false },
        context,
    )
}

/// Finds every mistake that can be found before the first test, and before generation takes time.
pub fn prepare(subject: &Subject) -> Result<(Driven, Box<dyn Rig>, Referee)> {
    let mut driven = subject.driven()?;
    let mut referee = Referee::new(driven.behaviour.oracle(&driven.interface.scenario)?);
    let rig = subject.rig(&mut driven.interface, &mut *referee.oracle)?;
    Ok((driven, rig, referee))
}

/// The suite in the file, or else a generated one. There is none if the model reaches a fault.
fn obtain(
    subject: &Subject,
    driven: &Driven,
    file: Option<&str>,
    context: &Context,
) -> Result<Option<Generation>> {
    let Some(file) = file else { return generate::suite(subject, driven, context) };
    let stored = suite::file::read(Path::new(file), &driven.interface)?;
    let mutants = with_combinations(subject, &stored.mutants, context)?;
    match stored.fingerprint {
        Some(fingerprint) if fingerprint != subject.fingerprint(&driven.interface) => context.note(format!(
            "{file} was generated for another model or campaign, so its mutants' statuses are left out"
        )),
        _ => super::mutate::emit(stored.mutants, context),
    }
    Ok(Some(Generation { tests: stored.tests, mutants, cut_short: stored.cut_short }))
}

/// All mutants, if a stored suite has combinations that the operators alone would not make again.
fn with_combinations(
    subject: &Subject,
    stored: &[mutrig_proto::Mutant],
    context: &Context,
) -> Result<Option<Vec<Mutant>>> {
    let mut combinations = stored.iter().filter(|it| !it.parts.is_empty()).peekable();
    let Some(_) = combinations.peek() else { return Ok(None) };
    let mut mutants = subject.mutants(context)?;
    for combination in combinations {
        let parts = combination.parts.iter().map(|id| mutants.iter().find(|it| it.id == *id));
        if let Some(parts) = parts.collect::<Option<Vec<_>>>() {
            mutants.push(Mutant::combining(&parts)?);
        }
    }
    Ok(Some(mutants))
}

pub fn select(
    subject: &Subject,
    driven: &Driven,
    selection: &Selection,
    context: &Context,
) -> Result<Test> {
    let steps = |text| {
        let inputs = suite::notation::read(&Snippet::new("--test", text), &driven.interface)?;
        Ok(Test::new(inputs, &driven.interface, &mut Ids::default()))
    };
    let id = match &selection.by {
        None => return steps(""),
        Some(By::Steps(text)) => return steps(text),
        Some(By::Id(id)) => id,
    };
    let file = selection.suite.as_deref();
    let tests =
        obtain(subject, driven, file, context)?.map(|suite| suite.tests).unwrap_or_default();
    let exact = tests.iter().any(|test| test.id == *id);
    let mut found = tests
        .into_iter()
        .filter(|test| if exact { test.id == *id } else { test.id.starts_with(id) });
    let at = file.map_or(subject.campaign.at.clone(), Position::whole);
    match (found.next(), found.next()) {
        (Some(test), None) => Ok(test),
        (None, _) => Err(at
            .error(format!("the suite has no test `{id}`"))
            .help("give steps with `--test`")
            .into()),
        _ => Err(at.error(format!("several tests have an id that starts with `{id}`")).into()),
    }
}

fn execute(
    subject: &Subject,
    driven: &Driven,
    rig: &dyn Rig,
    referee: Referee,
    suite: Generation,
    context: &Context,
) -> Result<Outcome> {
    let options = subject.campaign.run;
    let mut runner = Runner::new(rig, referee, &driven.interface, options, context);
    let mut tally = executor::run_suite(&mut runner, &suite.tests, context);
    let sent = suite.tests.iter().flat_map(|test| &test.inputs).map(|input| input.action);
    for caveat in runner.judge.activity.caveats(sent, &driven.interface) {
        context.emit(Kind::Caveat(caveat));
    }
    let complete = tally.complete && !suite.cut_short;
    let verdict = tally.worst.max(if complete { Verdict::Pass } else { Verdict::Inconclusive });
    context.emit(Kind::Executed(Executed {
        verdict: verdict.into(),
        complete,
        steps: runner.steps(),
    }));

    if verdict == Verdict::Fail {
        let mutants = || suite.mutants.map_or_else(|| subject.mutants(context), Ok);
        executor::explain_failures(
            &mut runner,
            &mut tally,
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
        Some(error) => Err(error),
        None if suite.cut_short && context.proceed().is_err() => Err(Error::OutOfTime),
        None if verdict == Verdict::Pass => Ok(Outcome::Clean),
        None => Ok(Outcome::Incomplete),
    }
}
