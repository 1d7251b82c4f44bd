//! Commands that go on while a test watches them.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::{Output, eventually};

/// A process in a group of its own, as a shell starts it. Dropping this kills it.
pub struct Running {
    child: Child,
    stderr: Box<dyn BufRead + Send>,
    said: String,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        command.env("MUTRIG_PROGRESS", "1");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
        let mut child = command.spawn().expect("the command starts");
        Self {
            stderr: Box::new(BufReader::new(child.stderr.take().expect("it is piped"))),
            child,
            said: String::new(),
        }
    }

    /// Reads standard error up to a line with the text, and returns that line.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        loop {
            let start = self.said.len();
            let read = self.stderr.read_line(&mut self.said).expect("standard error is text");
            assert!(read > 0, "it ended without saying `{text}`:\n{}", self.said);
            if self.said[start..].contains(text) {
                return self.said[start..].trim_end().into();
            }
        }
    }

    /// Keeps a program that logs much from blocking on a full pipe.
    pub fn discard_errors(&mut self) {
        let mut stderr = std::mem::replace(&mut self.stderr, Box::new(std::io::empty()));
        std::thread::spawn(move || std::io::copy(&mut stderr, &mut std::io::sink()));
    }

    pub fn process(&self) -> Process {
        Process::of(&self.child)
    }

    /// Signals the whole group, as a terminal does.
    pub fn ctrl_c(&self) {
        kill_process_group(self.process().0, Signal::INT).expect("it is running");
    }

    pub fn finish(mut self) -> Output {
        let mut stdout = String::new();
        let mut pipe = self.child.stdout.take().expect("it is piped");
        std::thread::scope(|scope| {
            scope.spawn(|| self.stderr.read_to_string(&mut self.said));
            pipe.read_to_string(&mut stdout).expect("standard output is text");
        });
        let status = self.child.wait().expect("it ends").code();
        Output { status, stdout, stderr: std::mem::take(&mut self.said) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Process(Pid);

impl Process {
    pub fn of(child: &Child) -> Self {
        Self(Pid::from_child(child))
    }

    pub fn signal(self, signal: Signal) {
        kill_process(self.0, signal).expect("it is running");
    }

    /// An absolute path as it sees that, with its own mounts.
    pub fn view(self, path: &Path) -> PathBuf {
        format!("/proc/{}/root{}", self.0.as_raw_nonzero(), path.display()).into()
    }

    /// In bytes.
    pub fn resident(self) -> u64 {
        let status = fs::read_to_string(self.view(Path::new("/")).with_file_name("status"))
            .expect("it is running");
        let line =
            status.lines().find_map(|line| line.strip_prefix("VmRSS:")).expect("it has memory");
        line.trim().trim_end_matches(" kB").parse::<u64>().expect("a number") << 10
    }

    /// Waits for a descendant whose name starts like this.
    #[track_caller]
    pub fn descendant(self, name: &str) -> Self {
        let is_named =
            |process: &Self| process.status().is_some_and(|status| status.name.starts_with(name));
        eventually(name, || self.descendants().into_iter().find(is_named))
    }

    pub fn descendants(self) -> Vec<Self> {
        let entries = fs::read_dir("/proc").expect("this is Linux").flatten();
        let all = entries
            .filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?).map(Self));
        let children = all.filter(|process| {
            process.status().is_some_and(|status| status.parent == Pid::as_raw(Some(self.0)))
        });
        children.flat_map(|child| std::iter::once(child).chain(child.descendants())).collect()
    }

    #[track_caller]
    pub fn ends(self) {
        eventually("the end of a process", || {
            self.status().is_none_or(|status| status.is_zombie).then_some(())
        });
    }

    fn status(self) -> Option<Status> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.as_raw_nonzero())).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
        let mut fields = rest.split_whitespace();
        Some(Status {
            name: name.into(),
            is_zombie: fields.next()? == "Z",
            parent: fields.next()?.parse().ok()?,
        })
    }
}

struct Status {
    name: String,
    is_zombie: bool,
    parent: i32,
}
