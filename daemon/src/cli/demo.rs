//! `mutrig demo`: the lift example, from files inside the binary.

use std::fs;
use std::path::{Path, PathBuf};

use console::style;
use mutrig_input::Position;
use mutrig_proto::job_request::Work;
use mutrig_proto::{Outcome, Report, Run};
use serde::Serialize;

use super::args::Options;
use super::json::Json;
use super::report::Reporter;
use super::{conclude, print, session, text};
use crate::error::Result;
use crate::report::{Format, ReportFile};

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
    /// The page about the buggy build, unless it could not be written.
    report: Option<&'a str>,
}

pub fn demo(out: Option<PathBuf>, options: &Options) -> Result<Outcome> {
    let scratch = tempfile::tempdir().map_err(|cause| unwritable(&std::env::temp_dir(), &cause))?;
    let directory = out.as_deref().unwrap_or(scratch.path());
    unpack(directory).map_err(|cause| unwritable(directory, &cause))?;

    let mut reports = Vec::new();
    for (build, _) in BUILDS {
        let campaign = directory.join(format!("{build}.toml")).display().to_string();
        let request =
            options.request(campaign, Work::Run(Run { list_tests: true, ..Run::default() }));
        let mut report = session::run(request, options.server.as_ref())?;
        if !matches!(report.outcome(), Outcome::Clean | Outcome::Finding) {
            return Ok(conclude(&report, options));
        }
        let named = out.as_deref().unwrap_or(Path::new("DIR")).join(format!("{build}.toml"));
        report.started.get_or_insert_default().file = named.display().to_string();
        reports.push(report);
    }
    let page = write_page(&mut reports[1], directory, out.is_some(), options);
    let page = page.inspect_err(|cause| eprintln!("note: there is no report: {cause}")).ok();
    let runs = Runs { right: Json(&reports[0]), buggy: Json(&reports[1]), report: page.as_deref() };
    Ok(print(options, &runs, |text| {
        for ((_, title), report) in BUILDS.iter().zip(&reports) {
            writeln!(text, "{}", style(title).bold().underlined())?;
            text::report(text, report)?;
            writeln!(text)?;
        }
        page.iter().try_for_each(|page| writeln!(text, "The report, for your browser: {page}"))?;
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

/// Beside the example's files if those are `kept`. Otherwise each user has one page among the
/// temporary files, which the next demo replaces.
fn write_page(
    report: &mut Report,
    directory: &Path,
    kept: bool,
    options: &Options,
) -> Result<String> {
    let own = format!("mutrig-demo-{}.html", rustix::process::getuid().as_raw());
    let path = if kept { directory.join("report.html") } else { std::env::temp_dir().join(own) };
    if path.is_symlink() {
        return Err(Position::whole(path.display()).error("this is a link").into());
    }
    let file = ReportFile { path, format: Format::Html };
    let campaign = directory.join(format!("{}.toml", BUILDS[1].0));
    let reporter =
        Reporter { files: vec![file.clone()], places: vec![campaign], ..Reporter::new(options) };
    reporter.save(report).map(|()| file.absolute())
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
