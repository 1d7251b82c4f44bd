//! `mutrig demo`: the lift example, from files inside the binary.

use std::fs;
use std::path::{Path, PathBuf};

use console::style;
use mutrig_input::Position;
use mutrig_proto::job_request::Work;
use mutrig_proto::{Outcome, Run};
use serde::Serialize;

use super::args::Options;
use super::json::Json;
use super::{conclude, print, session, text};
use crate::error::Result;

macro_rules! example {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../../examples/lift/", $name)).as_slice())),*]
    };
}

const CAMPAIGN: &str = include_str!("../../../examples/lift/campaign.toml");
const FILES: [(&str, &[u8]); 10] = example![
    "lift.pnml",
    "lift.c",
    "lift.h",
    "drivers.c",
    "drivers.h",
    "events.c",
    "events.h",
    "main.c",
    "prebuilt/right.elf",
    "prebuilt/door_interlock.elf"
];
/// Each build's name, and what is said before its run.
const BUILDS: [(&str, &str); 2] = [
    ("right", "A lift controller on the built-in board, tested against its Petri net"),
    ("door_interlock", "The same controller, with one interlock forgotten"),
];

#[derive(Serialize)]
struct Runs<'a> {
    right: Json<'a>,
    buggy: Json<'a>,
}

pub fn demo(out: Option<PathBuf>, options: &Options) -> Result<Outcome> {
    let scratch = tempfile::tempdir().map_err(|cause| unwritable(&std::env::temp_dir(), &cause))?;
    let directory = out.as_deref().unwrap_or(scratch.path());
    unpack(directory).map_err(|cause| unwritable(directory, &cause))?;

    let mut reports = Vec::new();
    for (build, _) in BUILDS {
        let campaign = directory.join(format!("{build}.toml")).display().to_string();
        let request = options.request(campaign, Work::Run(Run::default()));
        let mut report = session::run(request, options.server.as_ref())?;
        if !matches!(report.outcome(), Outcome::Clean | Outcome::Finding) {
            return Ok(conclude(&report, options));
        }
        report.started.get_or_insert_default().file = out
            .as_deref()
            .unwrap_or(Path::new("DIR"))
            .join(format!("{build}.toml"))
            .display()
            .to_string();
        reports.push(report);
    }
    Ok(print(options, &Runs { right: Json(&reports[0]), buggy: Json(&reports[1]) }, |text| {
        for ((_, title), report) in BUILDS.iter().zip(&reports) {
            writeln!(text, "{}", style(title).bold().underlined())?;
            text::report(text, report)?;
            writeln!(text)?;
        }
        match &out {
            Some(out) => writeln!(
                text,
                "The model, the campaigns and the firmware are in {}.",
                out.display()
            ),
            None => writeln!(
                text,
                "`mutrig demo --out DIR` keeps the model, the campaigns and the firmware."
            ),
        }
    }))
}

/// Overwrites nothing.
fn unpack(directory: &Path) -> std::io::Result<()> {
    fs::create_dir_all(directory.join("prebuilt"))?;
    let write = |name: &str, bytes: &[u8]| {
        std::io::Write::write_all(&mut fs::File::create_new(directory.join(name))?, bytes)
    };
    FILES.into_iter().try_for_each(|(name, bytes)| write(name, bytes))?;
    let tables =
        CAMPAIGN.find("[model]").unwrap_or(0)..CAMPAIGN.rfind("[target]").unwrap_or(CAMPAIGN.len());
    BUILDS.into_iter().try_for_each(|(build, _)| {
        let target = format!("[target]\nkind = \"sim\"\nelf = \"prebuilt/{build}.elf\"\n");
        write(&format!("{build}.toml"), (CAMPAIGN[tables.clone()].to_owned() + &target).as_bytes())
    })
}

fn unwritable(directory: &Path, cause: &std::io::Error) -> mutrig_input::Diagnostic {
    Position::whole(directory.display()).error(format!("cannot write the example there: {cause}"))
}
