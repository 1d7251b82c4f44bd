//! A program of this host, run under gdbserver.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use mutrig_debug::{Adapter, Architecture, DebugPort, Image, PortResult, Stop};
use mutrig_input::{Item, Position, Table};
use mutrig_target::{Bindings, Error, Finding, Result, Rig};
use rustix::fs::Access;
use rustix::process::Pid;

use crate::console::Console;
use crate::core::{Core, Progress};
use crate::port::{Host, Port};
use crate::remote::{Link, Signal, StopReply, Stub, broken};
use crate::terminal::Terminal;
use crate::time::{Clock, ProcessClock};
use crate::tool;
use mutrig_target::Child;

/// The key of the entry point in the auxiliary vector.
const AT_ENTRY: u64 = 9;

pub fn prepare(mut table: Table, bindings: &Bindings) -> Result<Box<dyn Rig>> {
    let elf = table.take("program").map_or_else(|| table.require("elf"), Ok)?;
    let reset = table.take("reset");
    let process = Process::read(&mut table)?;
    table.finish()?;
    mutrig_debug::rig(elf, reset, bindings, process)
}

#[derive(Clone, Debug, Default)]
pub struct Process {
    at: Position,
    command: Option<PathBuf>,
    args: Vec<String>,
}

impl Process {
    /// Takes the keys from a `[target]` table, all but `elf`.
    pub fn read(table: &mut Table) -> Result<Self> {
        Ok(Self {
            at: table.at.clone(),
            command: table.get("command", tool::path)?,
            args: table.get_all("args", argument)?,
        })
    }

    fn server(&self) -> Result<PathBuf> {
        let program = self.command.as_deref().unwrap_or(Path::new("gdbserver"));
        Ok(tool::find(program, "gdbserver", &self.at)?)
    }

    /// The request that starts the program.
    fn launch(&self, image: &Image) -> Result<String> {
        let at = Position::whole(image.path.display());
        let is_native = match image.architecture {
            Architecture::X86_64 => cfg!(target_arch = "x86_64"),
            Architecture::Aarch64 => cfg!(target_arch = "aarch64"),
            _ => false,
        };
        if !is_native {
            let error = at.error("the program was not built for this host");
            return Err(error.help("firmware runs with `kind = \"qemu\"` or `\"sim\"`").into());
        }
        let path = rustix::fs::access(&image.path, Access::EXEC_OK)
            .map_err(io::Error::from)
            .and_then(|()| std::path::absolute(&image.path))
            .map_err(|cause| at.error(format!("cannot run the program: {cause}")))?;
        let args: String = self.args.iter().map(|arg| format!(";{}", hex::encode(arg))).collect();
        Ok(format!("vRun;{}{args}", hex::encode(path.as_os_str().as_bytes())))
    }
}

/// Versions of gdbserver differ in how they spoil some arguments.
fn argument(item: Item) -> mutrig_input::Result<String> {
    let error = item.at.error("gdbserver cannot pass an empty argument, a `'` or a line break");
    let text = tool::argument(item)?;
    if text.is_empty() || text.contains(['\'', '\n']) { Err(error) } else { Ok(text) }
}

impl Adapter for Process {
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>> {
        ProcessHost::start(self, image).map(Port::boxed).map_err(Error::from)
    }

    fn examine(&self, image: &Image) -> Vec<Finding> {
        let server = self.connect(image).and_then(|_| self.server());
        tool::finding("gdbserver", server.map(|path| format!("{} runs it", path.display())))
    }
}

struct ProcessHost {
    core: Core,
    server: Child,
    /// Unless it has ended.
    program: Option<Pid>,
    launch: String,
    /// The program's file, which each reset starts anew, and its state when it was read.
    file: (PathBuf, Option<(u64, SystemTime)>),
    entry: u64,
    load_bias: u64,
}

impl ProcessHost {
    fn start(process: &Process, image: &Image) -> PortResult<Self> {
        let launch = process.launch(image)?;
        let file = (image.path.clone(), version(&image.path));
        if !std::fs::read(&image.path).is_ok_and(|bytes| bytes == image.bytes) {
            return Err(changed(&image.path).into());
        }
        let program = process.server()?;
        let (server, socket, console) = spawn(&program)
            .map_err(|cause| Error::Fatal(format!("cannot run {}: {cause}", program.display())))?;
        let mut stub = Stub::greet(Link::new(socket)?, console)?;
        stub.pipeline();
        stub.ask("!")?;
        stub.ask("QDisableRandomization:1")?;
        let (id, load_bias) = run(&mut stub, &launch, image.entry)?;
        let core = Core::new(stub, image, Clock::Process(ProcessClock::new(id)))?;
        Ok(Self { core, server, program: Some(id), launch, file, entry: image.entry, load_bias })
    }
}

impl Host for ProcessHost {
    fn core(&mut self) -> &mut Core {
        &mut self.core
    }

    fn reset(&mut self) -> PortResult<()> {
        if let Some(id) = self.program.take() {
            self.core.stub.discard_held();
            self.core.stub.ask(format!("vKill;{:x}", id.as_raw_pid()))?;
        }
        if version(&self.file.0) != self.file.1 {
            return Err(changed(&self.file.0).into());
        }
        self.core.forget_traps();
        self.core.renew(Progress::default());
        let (id, load_bias) = run(&mut self.core.stub, &self.launch, self.entry)?;
        self.program = Some(id);
        self.core.clock = Clock::Process(ProcessClock::new(id));
        if load_bias != self.load_bias {
            let message = "the program is loaded at a new address each time, since this host does \
                           not let gdbserver turn that off; link it with -no-pie";
            return Err(Error::Fatal(message.into()).into());
        }
        Ok(())
    }

    fn revive(&mut self) -> PortResult<()> {
        self.program = None;
        Ok(())
    }

    fn explain(&mut self, complaint: String) -> Error {
        Error::Fatal(match self.server.status(Duration::from_secs(1)) {
            Some(status) => format!("gdbserver died ({status})"),
            None => complaint,
        })
    }

    fn judge(&mut self, end: PortResult<Stop>) -> PortResult<Stop> {
        // The program may have been killed along with gdbserver.
        end.and_then(|stop| self.core.stub.ask("!").map(|_| stop))
    }

    fn load_bias(&self) -> u64 {
        self.load_bias
    }

    fn process(&self) -> Option<Pid> {
        self.program
    }
}

fn version(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn changed(path: &Path) -> Error {
    Error::Fatal(format!("{} has changed since the job began", path.display()))
}

fn spawn(program: &Path) -> io::Result<(Child, UnixStream, Console)> {
    let (socket, stub) = UnixStream::pair()?;
    // The program prints to gdbserver's standard error. On a terminal it flushes each line.
    let terminal = Terminal::open()?;
    let mut command = Command::new(program);
    // gdbserver starts the program through a shell, and quotes the arguments for this one.
    command.args(["--once", "--multi", "stdio"]).env("SHELL", "/bin/sh");
    command.stdin(OwnedFd::from(stub.try_clone()?)).stdout(OwnedFd::from(stub));
    command.stderr(terminal.slave);
    Ok((Child::spawn(command, Vec::new())?, socket, Console::reading(terminal.master)?))
}

/// Starts the program, and gives its process id and load bias.
fn run(stub: &mut Stub, launch: &str, entry: u64) -> PortResult<(Pid, u64)> {
    let reply = StopReply::parse(&stub.ask(launch)?);
    // The program has not run yet, so this is only gdbserver's own talk.
    let talk = stub.console.take();
    let id = match reply {
        Some(StopReply::Halted(halt)) if halt.signal == Signal::TRAP => halt.thread,
        _ => None,
    };
    let id =
        id.and_then(|id| Pid::from_raw(i32::from_str_radix(&id, 16).ok()?)).ok_or_else(|| {
            Error::Fatal(format!("gdbserver cannot start the program: {}", talk.trim()))
        })?;
    let vector = stub.document("auxv", "")?;
    let words: Vec<_> = vector.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    let loaded = words.as_chunks().0.iter().find_map(|&[key, at]| (key == AT_ENTRY).then_some(at));
    let loaded = loaded.ok_or_else(|| broken("does not say where the program is loaded"))?;
    Ok((id, loaded.wrapping_sub(entry)))
}
