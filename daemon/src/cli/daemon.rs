//! `serve`, and the commands that only a daemon answers.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use mutrig_input::Position;
use mutrig_proto::{Outcome, RerunRequest};
use serde_json::json;

use super::args::Options;
use super::report::Reports;
use super::session::{self, block_on, connect};
use super::{conclude, print, text};
use crate::error::Result;
use crate::service::{self, Address, Config, default_state};

#[derive(Subcommand)]
pub enum DaemonCommand {
    /// Run the daemon
    Serve {
        /// The daemon's own directory [default: ~/.local/state/mutrig]
        #[arg(long, value_name = "DIR")]
        state: Option<PathBuf>,
        /// Where to listen, as unix:PATH or HOST:PORT; can be repeated [default: unix:DIR/mutrig.sock]
        #[arg(long, value_name = "ADDR")]
        listen: Vec<Address>,
        /// A file with its boards, tokens and limits
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
        /// How many jobs run at once, besides those on its boards [default: 4]
        #[arg(long, value_name = "N")]
        jobs: Option<NonZero<u16>>,
    },
    /// List the daemon's jobs
    Jobs {
        /// Leave out those that have finished
        #[arg(long)]
        unfinished: bool,
    },
    /// Follow a job of the daemon, and end as the job's own command would have
    Watch {
        job: String,
        #[command(flatten)]
        reports: Reports,
    },
    /// Stop a job of the daemon
    Cancel { job: String },
    /// Run a job of the daemon again, with its suite if the model has not changed
    Rerun {
        job: String,
        /// Only the tests that did not pass
        #[arg(long)]
        failed: bool,
        /// Print the new job's id, and do not wait for it
        #[arg(long)]
        detach: bool,
    },
    /// List the daemon's boards
    Targets {
        /// First put this board back in the pool
        #[arg(long, value_name = "NAME")]
        enable: Option<String>,
    },
}

pub fn dispatch(command: DaemonCommand, options: &Options) -> Result<Outcome> {
    let client = connect(options.server.as_ref());
    match command {
        DaemonCommand::Serve { state, listen, config, jobs } => {
            let mut config = Config::read(config.as_deref(), state.unwrap_or_else(default_state))?;
            config.jobs = jobs.map_or(config.jobs, |jobs| jobs.get().into());
            serve(config, listen, options)
        }
        DaemonCommand::Jobs { unfinished } => {
            let jobs = block_on(async { client.await?.list(unfinished).await })?;
            Ok(print(options, &json!({ "jobs": jobs }), |out| text::jobs(out, &jobs)))
        }
        DaemonCommand::Watch { job, reports } => {
            let watch = || block_on(async { session::watch(client.await?, &job).await });
            Ok(conclude(&reports.of(options, watch)?, options))
        }
        DaemonCommand::Cancel { job } => {
            block_on(async { client.await?.cancel(&job).await })?;
            Ok(print(options, &json!({ "job": job }), |out| {
                writeln!(out, "asked job {job} to stop")
            }))
        }
        DaemonCommand::Rerun { job, failed, detach } => block_on(async {
            let (mut client, key) = (client.await?, options.key.clone());
            let id = client.rerun(RerunRequest { job, failed, key, files: Vec::new() }).await?.id;
            Ok(if detach {
                detached(&id, options)
            } else {
                conclude(&session::follow(client, &id).await?, options)
            })
        }),
        DaemonCommand::Targets { enable } => {
            let targets = block_on(async { client.await?.targets(enable).await })?;
            Ok(print(options, &json!({ "targets": targets }), |out| text::targets(out, &targets)))
        }
    }
}

pub fn detached(id: &str, options: &Options) -> Outcome {
    print(options, &json!({ "job": id }), |out| writeln!(out, "{id}"))
}

fn serve(mut config: Config, listen: Vec<Address>, options: &Options) -> Result<Outcome> {
    if !listen.is_empty() {
        config.listen = listen;
    }
    if !config.listen.iter().any(|address| matches!(address, Address::Unix(_))) {
        config.listen.insert(0, Address::in_state(&config.state));
    }
    // Workers start in their clients' directories.
    for directory in &options.plugins {
        let unreadable = |cause| {
            Position::whole(directory).error(format!("cannot read the plugins there: {cause}"))
        };
        config
            .plugins
            .directories
            .push(Path::new(directory).canonicalize().map_err(unreadable)?.display().to_string());
    }
    config.plugins.without_bundled = options.no_bundled_plugins;
    let runtime = tokio::runtime::Runtime::new().expect("the system grants an event loop");
    Ok(runtime.block_on(service::serve(config)).map(|()| Outcome::Clean)?)
}
