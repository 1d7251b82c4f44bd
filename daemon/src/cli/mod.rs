//! The `mutrig` command: it turns arguments into a job, and the job's events into output.

mod args;
mod demo;
mod json;
mod live;
mod report;
mod searches;
mod session;
mod text;

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use mutrig_input::{Position, Result, read_file};
use mutrig_proto::job_request::Work;
use mutrig_proto::{self as proto, Outcome};
use serde::de::IgnoredAny;

use crate::error::Error;
use crate::service::{self, Address, Settings};
use args::{Cli, Command, Options, PluginCommand};
use report::Report;
use session::{block_on, connect};

pub fn main() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    let outcome = dispatch(command, &options).unwrap_or_else(|diagnostic| {
        let report = Report { finished: Error::from(diagnostic).into(), ..Report::default() };
        conclude(&report, &options)
    });
    ExitCode::from(match outcome {
        Outcome::Clean => 0,
        Outcome::Finding => 1,
        Outcome::BadInput => 2,
        Outcome::Incomplete | Outcome::Unspecified => 3,
    })
}

fn dispatch(command: Command, options: &Options) -> Result<Outcome> {
    let job = |file, work| {
        Ok(conclude(&session::run(options.request(file, work), options.server.as_ref())?, options))
    };
    match command {
        Command::Check { model, check } => job(model, Work::Check(check.into())),
        Command::Mutate { model, mutate } => job(model, Work::Mutate(mutate.into())),
        Command::Generate { model, generate, out } => {
            let work = Work::Generate(generate.into());
            let mut report = session::run(options.request(model, work), options.server.as_ref())?;
            if let Some(path) = out.filter(|_| report.finished.outcome() == Outcome::Clean) {
                save_suite(&report, &path)?;
                report.saved_to = Some(path);
            }
            Ok(conclude(&report, options))
        }
        Command::Coverage { model, goals, tests, suite } => {
            job(model, Work::Cover(proto::Cover { goals: Some(goals.into()), tests, suite }))
        }
        Command::Repair { model, repair } => job(model, Work::Repair(repair.into())),
        Command::Export { model, to } => job(model, Work::Export(proto::Export { format: to })),
        Command::Run { campaign, suite, killing_data, detach: false } => {
            job(campaign, Work::Run(proto::Run { suite, killing_data }))
        }
        Command::Run { campaign, suite, killing_data, detach: true } => {
            let request = options.request(campaign, Work::Run(proto::Run { suite, killing_data }));
            let job =
                block_on(async { connect(options.server.as_ref()).await?.submit(request).await })?;
            Ok(print(options, &serde_json::json!({ "job": job.id }), |out| {
                writeln!(out, "{}", job.id)
            }))
        }
        Command::Replay { campaign, selection, suite } => {
            job(campaign, Work::Replay(proto::Replay { test: selection.within(suite) }))
        }
        Command::Debug { campaign, selection, suite, before, port } => {
            let (test, port) = (selection.within(suite), port.unwrap_or(0).into());
            job(campaign, Work::Debug(proto::Debug { test, port, before }))
        }
        Command::Doctor { campaign } => {
            job(campaign.unwrap_or_default(), Work::Doctor(proto::Doctor {}))
        }
        Command::Plugin(PluginCommand::List) => {
            job(String::new(), Work::ListPlugins(proto::ListPlugins {}))
        }
        Command::Demo { out } => demo::demo(out, options),
        Command::Watch { job } => {
            Ok(conclude(&session::watch(&job, options.server.as_ref())?, options))
        }
        Command::Jobs => {
            let jobs = block_on(async { connect(options.server.as_ref()).await?.list().await })?;
            Ok(print(options, &serde_json::json!({ "jobs": jobs }), |out| text::jobs(out, &jobs)))
        }
        Command::Cancel { job } => {
            let job =
                block_on(async { connect(options.server.as_ref()).await?.cancel(&job).await })?;
            let json = serde_json::json!({ "job": job.id });
            Ok(print(options, &json, |out| writeln!(out, "asked job {} to stop", job.id)))
        }
        Command::Serve { state, listen, jobs } => {
            serve(listen.unwrap_or(Address::in_state(state)), jobs.get().into(), options)
        }
        Command::Worker => {
            let worked = service::worker::work(&session::cancel_on_signal());
            worked
                .map(|()| Outcome::Clean)
                .map_err(|cause| Position::whole("worker").error(cause.to_string()))
        }
    }
}

fn serve(address: Address, jobs: usize, options: &Options) -> Result<Outcome> {
    // Workers start in their clients' directories.
    let absolute = |directory: &String| {
        let found = Path::new(directory).canonicalize().map(|path| path.display().to_string());
        found.map_err(|cause| {
            Position::whole(directory).error(format!("cannot read the plugin directory: {cause}"))
        })
    };
    let plugins = options.plugins.iter().map(absolute).collect::<Result<_>>()?;
    let settings = Settings { jobs, plugins, without_bundled: options.no_bundled_plugins };
    block_on(service::serve(&address.0, settings)).map(|()| Outcome::Clean)
}

/// Prints a job's result and its error, if any.
fn conclude(report: &Report, options: &Options) -> Outcome {
    let printed = print(options, &json::Json(report), |out| text::report(out, report));
    if let Some(problem) = &report.finished.error {
        let _ = text::problem(&mut io::stderr(), problem);
    }
    match report.finished.outcome() {
        Outcome::Clean => printed,
        outcome => outcome,
    }
}

fn print(
    options: &Options,
    json: &impl serde::Serialize,
    text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    let written = if options.json { json::write(&mut out, json) } else { text(&mut out) };
    match written.and_then(|()| out.flush()) {
        // A reader such as `head` has all it wants.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot print the result: {cause}");
            Outcome::Incomplete
        }
        _ => Outcome::Clean,
    }
}

fn save_suite(report: &Report, path: &Path) -> Result<()> {
    let is_suite = |old: &[u8]| {
        serde_json::from_slice::<HashMap<String, IgnoredAny>>(old)
            .is_ok_and(|it| it.contains_key("tests"))
    };
    if path.is_file() && !read_file(path).is_ok_and(|old| old.is_empty() || is_suite(&old)) {
        let error =
            Position::whole(path.display()).error("this file is no suite, and stays as it is");
        return Err(error.help("choose another `--out`"));
    }
    let save = || {
        let mut file = BufWriter::new(std::fs::File::create(path)?);
        json::write(&mut file, &json::Json(report)).and_then(|()| file.flush())
    };
    save().map_err(|cause| {
        Position::whole(path.display()).error(format!("cannot write the suite: {cause}"))
    })
}
