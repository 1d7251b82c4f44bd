//! What a request may ask for, and where its upload goes.

use std::io;
use std::path::{Component, Path, PathBuf};

use mutrig_proto::job_request::Work;
use mutrig_proto::{File, JobRequest};
use prost::Message;
use tempfile::TempDir;
use tonic::Status;

use super::config::is_name;

pub const MAX_UPLOAD_BYTES: usize = 128 << 20;
const MAX_FILES: usize = 10_000;
const MAX_TEXT: usize = 4096;

pub fn check(request: &JobRequest, is_remote: bool) -> Result<(), Status> {
    let invalid = |message: &str| Err(Status::invalid_argument(message));
    let paths = || request.files.iter().map(|file| &file.path).chain([&request.directory]);
    let is_uploaded = is_remote || !request.files.is_empty();
    if request.work.is_none() {
        return invalid("the request names no work");
    } else if request.target.as_ref().is_some_and(|target| !is_name(target)) {
        return invalid("`target` is no name or label");
    } else if paths().chain(&request.key).chain([&request.file]).any(|text| text.len() > MAX_TEXT) {
        return invalid(&format!("a path or key is longer than {MAX_TEXT} bytes"));
    } else if request.files.len() > MAX_FILES || request.encoded_len() > MAX_UPLOAD_BYTES {
        let limits =
            format!("an upload may have {} MiB in {MAX_FILES} files", MAX_UPLOAD_BYTES >> 20);
        return Err(Status::resource_exhausted(limits));
    } else if !is_uploaded && !Path::new(&request.directory).is_absolute() {
        return invalid("`directory` must be an absolute path");
    } else if let Some(path) =
        paths().find(|path| is_uploaded && within(Path::new(""), path).is_none())
    {
        return invalid(&format!("the path `{path}` leads out of the upload"));
    }
    match refusal(request, is_remote).filter(|_| is_uploaded) {
        Some(what) => Err(Status::permission_denied(format!("a remote job cannot {what}"))),
        None => Ok(()),
    }
}

fn refusal(request: &JobRequest, is_remote: bool) -> Option<&'static str> {
    let has_plugins = request.plugins.as_ref().is_some_and(|it| !it.directories.is_empty());
    let writes = match request.work.as_ref()? {
        _ if is_remote && has_plugins => return Some("load a plugin"),
        Work::Debug(_) => return Some("open a port for GDB"),
        Work::Doctor(_) => return Some("examine the host"),
        Work::Check(check) => check.trail.is_some(),
        Work::Mutate(mutate) => mutate.out.is_some(),
        Work::Repair(repair) => repair.out.is_some() || repair.apply.is_some(),
        Work::Run(run) => run.killing_data.is_some(),
        Work::Generate(_)
        | Work::Cover(_)
        | Work::Export(_)
        | Work::Replay(_)
        | Work::ListPlugins(_) => false,
    };
    writes.then_some("write files")
}

/// A job's files on disk, which are deleted with it.
pub struct Upload {
    root: TempDir,
    pub directory: PathBuf,
}

impl Upload {
    pub fn unpack(files: &[File], directory: &str, parent: &Path) -> io::Result<Self> {
        let root = tempfile::tempdir_in(parent)?;
        let place = |path| within(root.path(), path).ok_or(io::ErrorKind::InvalidFilename);
        for File { path, content } in files {
            let path = place(path)?;
            path.parent().map(std::fs::create_dir_all).transpose()?;
            std::fs::write(path, content)?;
        }
        let directory = place(directory)?;
        std::fs::create_dir_all(&directory)?;
        Ok(Self { root, directory })
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }
}

fn within(root: &Path, path: &str) -> Option<PathBuf> {
    Path::new(path).components().try_fold(root.to_path_buf(), |inside, component| match component {
        Component::Normal(name) => Some(inside.join(name)),
        Component::RootDir | Component::CurDir => Some(inside),
        Component::ParentDir | Component::Prefix(_) => None,
    })
}
