//! The command line, and the request that each command stands for.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::{ArgGroup, Args, Parser, Subcommand};
use mutrig_proto as proto;
use mutrig_proto::selection::By;

use super::daemon::DaemonCommand;
use super::report::{ReportArgs, Reports};
use super::searches::{CheckArgs, GenerateArgs, GoalArgs, MutateArgs, RepairArgs};
use crate::service::Address;

/// Model-based mutation testing with hardware in the loop.
///
/// Exit status: 0 nothing found, 1 a finding, 2 bad input or usage, 3 could not finish.
#[derive(Parser)]
#[command(name = "mutrig", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "Options for all commands")]
pub struct Options {
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Use the daemon at this address, written unix:PATH or https://HOST:PORT
    #[arg(long, global = true, value_name = "URL")]
    pub server: Option<Address>,
    /// Run on the daemon's boards with this name or label, or on `sim`, in place of the campaign's target
    #[arg(long, global = true, value_name = "NAME")]
    target: Option<String>,
    /// Of a daemon's jobs that wait, one with a higher number comes first [default: 0]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    priority: Option<i32>,
    /// The same request with the same key gives the daemon's job that exists already
    #[arg(long, global = true, value_name = "TEXT")]
    pub key: Option<String>,
    /// The same seed gives the same suite [default: 0]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Threads for searches [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZero<u32>>,
    /// Stop after this long, such as 90s or 5m; a bare number is seconds
    #[arg(long, global = true, value_name = "TIME", value_parser = time)]
    time_limit: Option<Duration>,
    /// Memory for searches, such as 2GiB; a bare number is MiB [default: half the machine's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
    /// The most states that one search may store
    #[arg(long, global = true, value_name = "N")]
    state_limit: Option<NonZero<u64>>,
    /// Load plugins: a directory of libraries, one library, or a crate that has been built
    #[arg(long, global = true, value_name = "DIR")]
    pub plugins: Vec<String>,
    /// Leave out the plugins that are linked in
    #[arg(long, global = true)]
    pub no_bundled_plugins: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Test a bundled lift controller, once right and once with a bug, on the built-in board
    Demo {
        /// Keep the example's files in this new directory, to try the other commands on
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Write a campaign file, with bindings proposed from the firmware's debug information
    Init {
        model: PathBuf,
        /// The firmware, compiled with -g
        elf: Option<PathBuf>,
        /// The file to write, which must not exist yet
        #[arg(long, value_name = "FILE", default_value = "campaign.toml")]
        out: PathBuf,
    },
    /// Verify the model itself: the given faults and formula, or else deadlock and its own properties
    Check {
        /// A model or a campaign file
        model: String,
        #[command(flatten)]
        check: CheckArgs,
    },
    /// List the model's mutants
    Mutate {
        /// A model or a campaign file
        model: String,
        #[command(flatten)]
        mutate: MutateArgs,
    },
    /// Make a suite
    Generate {
        /// A model or a campaign file
        model: String,
        #[command(flatten)]
        generate: GenerateArgs,
        /// Write the suite to this file, for `run --suite`
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        reports: Reports,
    },
    /// Measure tests that exist already
    #[command(group = ArgGroup::new("given").args(["tests", "suite"]).required(true).multiple(true))]
    Coverage {
        /// A model or a campaign file
        model: String,
        #[command(flatten)]
        goals: GoalArgs,
        /// A test's inputs, as in "open call(2)"; can be repeated
        #[arg(long = "test", value_name = "STEPS")]
        tests: Vec<String>,
        /// A file of tests, as `generate --out` writes it
        #[arg(long, value_name = "FILE")]
        suite: Option<String>,
    },
    /// Propose verified repairs for a Promela model that fails its check
    Repair {
        /// A model or a campaign file
        model: String,
        #[command(flatten)]
        repair: RepairArgs,
    },
    /// Convert or draw the model
    Export {
        /// A model or a campaign file
        model: String,
        /// dot, svg, pnml, promela or vdmpp
        #[arg(long, value_name = "FORMAT")]
        to: String,
    },
    /// Generate a suite and run it on the campaign's target
    Run {
        campaign: String,
        /// Run this suite, from `generate --out`; for queries, a file of further cases
        #[arg(long, value_name = "FILE")]
        suite: Option<String>,
        /// For queries: find data that kills the survivors, and add it to this file as cases
        #[arg(long, value_name = "FILE")]
        killing_data: Option<String>,
        /// Exit 1 if the mutation score is lower; for queries, a few survivors then pass
        #[arg(long, value_name = "PERCENT")]
        min_score: Option<f64>,
        /// Hand the job to the daemon and print its id
        #[arg(long, conflicts_with = "paths")]
        detach: bool,
        #[command(flatten)]
        reports: Reports,
    },
    /// Write a result as HTML, JUnit XML or Stryker's JSON
    Report(ReportArgs),
    /// Run one test again
    #[command(mut_group("Selection", |group| group.required(true)))]
    Replay {
        campaign: String,
        #[command(flatten)]
        selection: Selection,
        /// Look the id up in this suite
        #[arg(long, value_name = "FILE", requires = "id")]
        suite: Option<String>,
        #[command(flatten)]
        reports: Reports,
    },
    /// Run one test up to its failing step, and hand the halted target to your GDB
    Debug {
        campaign: String,
        #[command(flatten)]
        selection: Selection,
        /// Look the id up in this suite
        #[arg(long, value_name = "FILE", requires = "id")]
        suite: Option<String>,
        /// Halt with the failing input delivered, before the firmware acts on it
        #[arg(long)]
        before: bool,
        /// The port on 127.0.0.1 [default: any free one]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Check tools, probes, ports and permissions, and each binding of a campaign
    Doctor { campaign: Option<String> },
    #[command(flatten)]
    Daemon(DaemonCommand),
    /// Work with plugins
    #[command(subcommand)]
    Plugin(PluginCommand),
    /// Print the JSON Schema of campaign files, for editors
    Schema,
    /// Print the script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Worker,
}

#[derive(Subcommand)]
pub enum PluginCommand {
    /// List the formalisms and operators, and where each came from
    List,
    /// Write a crate with an operator to start from, which builds as it is
    New {
        /// A new or empty directory
        #[arg(value_name = "DIR")]
        directory: PathBuf,
        /// The formalism whose models it mutates, as `plugin list` names it
        #[arg(long = "for", value_name = "FORMALISM")]
        formalism: String,
    },
}

#[derive(Args)]
#[group(multiple = false)]
pub struct Selection {
    /// A test's id, or the start of it
    id: Option<String>,
    /// The test's inputs, as in "open close up"
    #[arg(long, value_name = "STEPS")]
    test: Option<String>,
}

impl Selection {
    pub fn within(self, suite: Option<String>) -> Option<proto::Selection> {
        Some(proto::Selection { by: self.id.map(By::Id).or(self.test.map(By::Steps)), suite })
    }
}

impl Options {
    pub fn plugins(&self) -> proto::Plugins {
        proto::Plugins {
            directories: self.plugins.clone(),
            without_bundled: self.no_bundled_plugins,
        }
    }

    pub fn request(&self, file: String, work: proto::job_request::Work) -> proto::JobRequest {
        proto::JobRequest {
            directory: std::env::current_dir().unwrap_or_default().display().to_string(),
            file,
            limits: Some(proto::Limits {
                seed: self.seed,
                threads: self.threads.map(NonZero::get),
                milliseconds: self.time_limit.map(milliseconds),
                memory_bytes: self.memory_limit,
                states: self.state_limit.map(NonZero::get),
            }),
            plugins: Some(self.plugins()),
            work: Some(work),
            files: Vec::new(),
            target: self.target.clone(),
            priority: self.priority.unwrap_or(0),
            key: self.key.clone(),
            digest: 0,
        }
    }
}

pub fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

pub fn time(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|cause| cause.to_string()),
        Err(_) => humantime::parse_duration(text).map_err(|cause| cause.to_string()),
    }
}

fn size(text: &str) -> Result<u64, String> {
    match text.parse::<u64>() {
        Ok(mebibytes) => Ok(mebibytes.saturating_mul(bytesize::MIB)),
        Err(_) => text.parse().map(|size: ByteSize| size.as_u64()),
    }
}
