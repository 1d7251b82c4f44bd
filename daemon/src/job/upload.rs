//! Finds the files that a job needs, to send it to another host.

use std::path::PathBuf;

use mutrig_input::{FileRead, files_read, read_file};
use mutrig_proto::job_request::Work;
use mutrig_proto::{File, JobRequest};
use mutrig_target::Bindings;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::lockstep;
use crate::subject::{self, Subject};

/// Reads all that the job would, without touching a target. Each file keeps its absolute path.
pub fn gather(request: &JobRequest) -> Result<Vec<File>> {
    if !request.file.is_empty() {
        let catalogue = subject::catalogue(request)?;
        read_inputs(&Subject::new(
            subject::campaign(request.file.as_ref(), &catalogue)?,
            &catalogue,
        )?);
    }
    let named = match &request.work {
        Some(Work::Run(run)) => run.suite.as_ref(),
        Some(Work::Cover(cover)) => cover.suite.as_ref(),
        Some(Work::Replay(replay)) => replay.test.as_ref().and_then(|test| test.suite.as_ref()),
        Some(Work::Repair(repair)) => repair.trail.as_ref(),
        _ => None,
    };
    named.map(|path| read_file(path.as_ref())).transpose()?;
    read_so_far()
}

/// Changes with any of the job's files, as far as those can be found from here.
pub fn digest(request: &JobRequest) -> u64 {
    drop(gather(request));
    xxh3_64(format!("{:?}", files_read()).as_bytes())
}

pub fn read_so_far() -> Result<Vec<File>> {
    let file = |(name, read): (PathBuf, FileRead)| match read_file(&read.path)? {
        content if xxh3_64(&content) == read.hash => {
            Ok(File { path: name.display().to_string(), content })
        }
        _ => Err(Error::Changed(name)),
    };
    files_read().into_iter().map(file).collect()
}

/// The firmware, and the packets and sources that the bindings name. A mistake among those is
/// reported by the job that needs them.
pub fn read_inputs(subject: &Subject) {
    let Some(elf) = subject.campaign.placement.elf.clone() else { return };
    let linked = || lockstep::lines(&subject.driven().ok()?.interface.signature.links);
    let bindings = subject.campaign.bindings.clone();
    let bindings = bindings
        .unwrap_or_else(|| Bindings { lines: linked().unwrap_or_default(), ..Bindings::default() });
    mutrig_debug::read_inputs(elf, &bindings);
}
