//! Has an application's own tests judge the mutants of the queries that they send.

use std::io::{self, Read, Seek};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use mutrig_input::Position;
use mutrig_neo4j::{Backup, Failure, Proxy, Session, Swap, Traffic};
use mutrig_proto::event::Kind;
use mutrig_proto::{Outcome, Status};
use mutrig_sdk::{Access, Fields, File, Samples};
use mutrig_target::Child;

use super::score::{self, Scored};
use crate::campaign::{Application, Campaign};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::mutants::{self, Ids};
use crate::plugins::Catalogue;

/// Unless the campaign gives a time-out, the first run may take this long.
const FIRST_TIME: Duration = Duration::from_secs(3600);
/// Any other may take this long, and a few times as long as the first.
const LATER_TIME: Duration = Duration::from_secs(10);
const SLOWDOWN: u32 = 3;
const POLL: Duration = Duration::from_millis(50);
const SHOWN_OUTPUT: u64 = 4000;

struct Tester<'a> {
    application: &'a Application,
    proxy: Proxy<'a>,
    session: Session<'a>,
    backup: Backup,
    timeout: Duration,
    runs: u64,
    context: &'a Context<'a>,
}

struct TestRun {
    /// Absent if the time ran out.
    status: Option<ExitStatus>,
    /// The end of what it printed.
    output: String,
    traffic: Traffic,
}

pub fn run(
    campaign: &Campaign,
    application: &Application,
    catalogue: &Catalogue,
    context: &Context,
) -> Result<Outcome> {
    let database = super::database(campaign)?;
    if !database.scratch {
        let error = application
            .at
            .error("an application's tests commit, and so do the mutants of their queries");
        return Err(error
            .help(
                "use a database whose data may be lost, and say `scratch = true` under `[target]`",
            )
            .into());
    }
    context.leases.take(&[format!("the database at {}", database.address())], context)?;
    // It has no permit, since the data is put back even when the job is cancelled.
    let mut session = Session::new(&database, Default::default());
    let (backup, proxy) = (Backup::take(&mut session)?, Proxy::new(&database)?);
    let timeout = application.timeout.unwrap_or(FIRST_TIME);
    let mut tester = Tester { application, proxy, session, backup, timeout, runs: 0, context };

    let start = Instant::now();
    let (traffic, graph) = tester.baseline("before any mutant")?;
    tester.timeout = application.timeout.unwrap_or(LATER_TIME + SLOWDOWN * start.elapsed());
    let samples = Samples { graph, parameters: Vec::new() };
    let (originals, mut mutants) =
        mutate(traffic, &samples, campaign, application, catalogue, context)?;

    let total = mutants.len() as u64;
    let ran =
        originals.iter().zip(&mut mutants).zip(0..).try_for_each(|((original, mutant), done)| {
            context.progress("mutants run", done, Some(total), 0);
            tester.judge(original, mutant)
        });
    // Tests that have come to fail by themselves would have killed every mutant since.
    let ran = ran
        .and_then(|()| tester.baseline("after the mutants, so no kill can be trusted").map(drop));
    if matches!(ran, Err(Error::BadInput(_) | Error::Rig(_))) {
        mutants.iter_mut().for_each(|it| it.settle(Status::Unknown, "the run broke off"));
    }
    let outcome = score::conclude(
        mutants,
        vec![score::result("application", None)],
        tester.runs,
        ran.is_ok(),
        &campaign.scoring,
        context,
    )?;
    ran.map(|()| outcome)
}

/// Each mutant, and beside it the text that it takes the place of.
fn mutate(
    traffic: Traffic,
    samples: &Samples,
    campaign: &Campaign,
    application: &Application,
    catalogue: &Catalogue,
    context: &Context,
) -> Result<(Vec<String>, Vec<Scored>)> {
    let (mut all, mut ids) = (Vec::new(), Ids::default());
    let is_wanted = |(text, _): &(String, Vec<Fields>)| {
        !application.ignore.iter().any(|it| text.contains(&it.text))
    };
    for (text, parameters) in traffic.queries.into_iter().filter(is_wanted) {
        let brief = Vec::from_iter(text.split_whitespace()).join(" ");
        let file =
            File { name: format!("query{}", mutrig_neo4j::ENDING), bytes: text.clone().into() };
        let (formalism, at) = (catalogue.formalism_for(&file)?, Position::whole(&file.name));
        let plain = match formalism.load(&file) {
            Err(mutrig_sdk::Error::BadInput(cause)) => {
                context.emit(Kind::Caveat(format!("`{brief}` was not mutated: {}", cause.message)));
                continue;
            }
            model => super::queries_of(&*model?, &at)?,
        };
        let [statement] = &plain.statements()?[..] else { continue };
        if statement.command.access > Access::Writes {
            context.emit(Kind::Caveat(format!(
                "`{brief}` was not mutated, since its mutants could not be undone"
            )));
            continue;
        }
        let model = plain.informed(&Samples { parameters, ..samples.clone() })?;
        let queries = super::queries_of(&*model, &at)?;
        let operators = campaign.operators(&formalism.info(), catalogue)?;
        for mut mutant in mutants::list(&*model, &operators, context)? {
            mutant.id = ids.of(format!("{brief}\n{}", mutant.id).as_bytes());
            let mut scored = Scored::new(mutant, &*queries, |_| &statement.command)?;
            scored.named.at = Some(brief.clone());
            all.push((text.clone(), scored));
        }
    }
    if all.is_empty() {
        let error = application.at.error("the command sent no query that has a mutant");
        return Err(error.help("it must connect to the address in NEO4J_URI").into());
    }
    Ok(all.into_iter().unzip())
}

impl Tester<'_> {
    /// Also gives data that shows the types of properties.
    fn baseline(&mut self, when: &str) -> Result<(Traffic, mutrig_sdk::Graph)> {
        let run = self.run(None);
        let left = self.session.sample(&[], &Fields::new());
        self.backup.restore(&mut self.session)?;
        let TestRun { status, output, traffic } = run?;
        if !status.is_some_and(|status| status.success()) {
            self.context.note(format!("the command printed:\n{}", output.trim_end()));
            let cause = status
                .map_or(format!("it did not end within {:?}", self.timeout), |it| it.to_string());
            return Err(self
                .application
                .at
                .error(format!("the command fails {when}: {cause}"))
                .into());
        }
        Ok((traffic, left?.unwrap_or_default()))
    }

    fn judge(&mut self, original: &str, mutant: &mut Scored) -> Result<()> {
        let Some(variant) = &mutant.variant else { return Ok(()) };
        let run = self.run(Some(Swap { original, mutant: &variant.command.text }));
        self.backup.restore(&mut self.session)?;
        let TestRun { status, traffic, .. } = run?;
        let failure = traffic.failures.iter().find(|it| !matches!(it, Failure::Raised(_)));
        match (status, failure) {
            (_, Some(Failure::Malformed(cause) | Failure::IllTyped(cause))) => {
                mutant.settle(Status::Invalid, cause)
            }
            (_, Some(failure)) => mutant.settle(Status::Unknown, failure.text()),
            (None, _) => mutant.settle(
                Status::Unknown,
                format!("the command did not end within {:?}", self.timeout),
            ),
            _ if traffic.swaps == 0 => {
                mutant.settle(Status::Unknown, "this time the command did not send the query")
            }
            (Some(status), _) if status.success() => {
                mutant.settle(Status::Survived, "the command passes")
            }
            (Some(status), _) => {
                mutant.settle(Status::Killed, format!("the command fails: {status}"))
            }
        }
        Ok(())
    }

    fn run(&mut self, swap: Option<Swap>) -> Result<TestRun> {
        self.runs += 1;
        let mut command = self.application.command.command()?;
        command.env("NEO4J_URI", self.proxy.uri());
        let execute = || -> io::Result<_> {
            let mut log = tempfile::tempfile()?;
            command.stdout(log.try_clone()?).stderr(log.try_clone()?);
            let (mut child, start) = (Child::spawn(command, Vec::new())?, Instant::now());
            let may_go_on =
                |_: &_| start.elapsed() < self.timeout && self.context.proceed().is_ok();
            let status =
                std::iter::repeat(POLL).take_while(may_go_on).find_map(|time| child.status(time));
            drop(child);
            let mut output = Vec::new();
            log.seek(io::SeekFrom::Start(log.metadata()?.len().saturating_sub(SHOWN_OUTPUT)))?;
            log.read_to_end(&mut output)?;
            Ok((status, String::from_utf8_lossy(&output).into_owned()))
        };
        let (ended, traffic) = self.proxy.serve(swap, execute)?;
        let (status, output) = ended.map_err(|cause| {
            self.application.at.error(format!("cannot run the command: {cause}"))
        })?;
        self.context.proceed().map(|()| TestRun { status, output, traffic })
    }
}
