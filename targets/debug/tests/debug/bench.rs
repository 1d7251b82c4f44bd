//! Builds firmware, and drives it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use mutrig_input::{Source, Table};
use mutrig_target::{Bindings, Event, Observation, Outcome, Result, Rig, Target, Value};
use tempfile::TempDir;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Board {
    /// A Cortex-M0.
    Sim,
    /// With hardware floating point.
    CortexM4,
    RiscV32,
    RiscV64,
    Host,
}

/// A board, a compiler, and further flags.
#[derive(Clone, Copy, Debug)]
pub struct Build(pub Board, pub &'static str, pub &'static str);

pub const PLAIN: Build = Build(Board::Sim, "gcc", "-O2");

pub const BUILDS: [Build; 15] = [
    Build(Board::Sim, "gcc", "-O0 -gdwarf-4"),
    Build(Board::Sim, "gcc", "-O1"),
    PLAIN,
    Build(Board::Sim, "gcc", "-Os -gdwarf-4"),
    Build(Board::Sim, "clang", "-O0"),
    Build(Board::Sim, "clang", "-O1 -gdwarf-4"),
    Build(Board::Sim, "clang", "-O2"),
    Build(Board::CortexM4, "gcc", "-O2"),
    Build(Board::RiscV32, "gcc", "-O0"),
    Build(Board::RiscV32, "gcc", "-O2"),
    Build(Board::RiscV64, "gcc", "-O1"),
    Build(Board::Host, "gcc", "-O0"),
    Build(Board::Host, "gcc", "-O2"),
    Build(Board::Host, "gcc", "-O2 -flto -fno-ipa-sra"),
    Build(Board::Host, "clang", "-O2"),
];

pub struct Firmware {
    pub build: Build,
    directory: Rc<TempDir>,
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn table(name: &Path, text: &str) -> Table {
    Table::parse(&Source::new(&name.display().to_string(), text)).unwrap()
}

impl Build {
    /// One of the files in `tests/firmware`.
    pub fn fixture(self, name: &str) -> Firmware {
        let path = repository("targets/debug/tests/firmware").join(name);
        self.compile(name, &std::fs::read_to_string(path).unwrap())
    }

    pub fn compile(self, name: &str, source: &str) -> Firmware {
        let Self(board, compiler, flags) = self;
        let firmware = Firmware { build: self, directory: Rc::new(TempDir::new().unwrap()) };
        std::fs::write(firmware.path(name), source).unwrap();
        if compiler == "rustc" {
            let mut rustc = Command::new(compiler);
            rustc.current_dir(firmware.path("")).args([
                "-g",
                "-Awarnings",
                flags,
                name,
                "-o",
                "firmware.elf",
            ]);
            assert!(rustc.status().unwrap().success());
            return firmware;
        }
        let (command, memory) = match (board, compiler) {
            (Board::Sim, "gcc") => ("arm-none-eabi-gcc -mcpu=cortex-m0", "cortex-m"),
            (Board::Sim, _) => ("clang --target=thumbv6m-none-eabi -fuse-ld=lld", "cortex-m"),
            (Board::CortexM4, _) => {
                ("arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard", "cortex-m")
            }
            (Board::RiscV32, _) => {
                ("riscv64-unknown-elf-gcc -march=rv32imac_zicsr -mabi=ilp32", "riscv")
            }
            (Board::RiscV64, _) => (
                "riscv64-unknown-elf-gcc -march=rv64imac_zicsr -mabi=lp64 -mcmodel=medany",
                "riscv",
            ),
            (Board::Host, _) => (compiler, ""),
        };
        let mut words = command.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.current_dir(firmware.path("")).args(words).args(["-g", name, "-o", "firmware.elf"]);
        command.args(flags.split(' ')).args(["-w", "-ffunction-sections", "-Wl,--gc-sections"]);
        if board == Board::Host {
            command.args(["-fPIE", "-pie"]);
        } else {
            let boards = repository("examples/boards");
            command.args(["-ffreestanding", "-nostdlib", "-L"]).arg(&boards).arg("-I").arg(&boards);
            command.arg("-T").arg(boards.join(memory).join("memory.ld"));
            if !source.contains("Reset_Handler") {
                command.arg(boards.join(memory).join("startup.c"));
            }
            command
                .arg(boards.join("start.c"))
                .arg(repository("targets/debug/tests/firmware/memory.c"));
        }
        if memory == "cortex-m" {
            let mut gcc = Command::new("arm-none-eabi-gcc");
            let core = if board == Board::Sim {
                "-mcpu=cortex-m0"
            } else {
                "-mcpu=cortex-m4 -mfloat-abi=hard"
            };
            let library =
                gcc.args(core.split(' ')).arg("-print-libgcc-file-name").output().unwrap().stdout;
            command.arg(String::from_utf8(library).unwrap().trim());
        }
        let output = command.output().expect("the compiler is installed");
        assert!(output.status.success(), "{self:?}: {}", String::from_utf8_lossy(&output.stderr));
        firmware
    }
}

impl Firmware {
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn table(&self, text: &str) -> Table {
        table(&self.path("campaign.toml"), text)
    }

    pub fn bindings(&self, bind: &str) -> Result<Bindings> {
        Ok(Bindings::parse(self.table(bind))?)
    }

    /// `target` holds further keys of that table.
    pub fn rig(&self, bindings: &Bindings, target: &str) -> Result<Box<dyn Rig>> {
        let table = |keys| self.table(&format!("elf = 'firmware.elf'\n{keys}\n{target}"));
        match self.build.0 {
            Board::Sim => mutrig_sim::prepare(table(""), bindings),
            Board::CortexM4 => mutrig_gdb::qemu::prepare(table("machine = 'mps2-an386'"), bindings),
            Board::RiscV32 | Board::RiscV64 => mutrig_gdb::qemu::prepare(table(""), bindings),
            Board::Host => mutrig_gdb::process::prepare(table(""), bindings),
        }
    }

    /// Boots it.
    pub fn start(&self, bind: &str) -> Bench {
        let context = |error| panic!("{:?}: {error}", self.build);
        let bindings = self.bindings(bind).unwrap();
        let bench = Bench::start(&*self.rig(&bindings, "").unwrap_or_else(context), bindings);
        Bench { _files: Some(self.directory.clone()), ..bench }
    }

    /// Why the bindings are bad input.
    pub fn refusal(&self, bind: &str) -> String {
        refusal(self.bindings(bind).and_then(|it| self.rig(&it, "")?.connect()).map(drop))
    }
}

pub fn refusal(result: Result<()>) -> String {
    match result {
        Err(mutrig_target::Error::BadInput(error)) => error.to_string(),
        other => panic!("it was not refused: {other:?}"),
    }
}

pub struct Bench {
    pub target: Box<dyn Target>,
    bindings: Bindings,
    /// What the boot showed.
    pub boot: String,
    /// A program is started from its file at each reset.
    _files: Option<Rc<TempDir>>,
}

impl Bench {
    pub fn start(rig: &dyn Rig, bindings: Bindings) -> Self {
        let mut bench =
            Self { target: rig.connect().unwrap(), bindings, boot: String::new(), _files: None };
        bench.restart();
        bench
    }

    pub fn restart(&mut self) -> &str {
        self.target.reset().unwrap();
        let boot = self.target.observe().unwrap();
        self.boot = self.show(&boot);
        &self.boot
    }

    /// `input` is an action, and perhaps its argument `p` after a space.
    pub fn send(&mut self, input: &str) -> Result<()> {
        let (action, argument) = input.split_once(' ').map_or((input, None), |(a, b)| (a, Some(b)));
        let binding = self.bindings.inputs.iter().position(|it| it.action.text == action).unwrap();
        let value = |text: &str| text.parse().map_or(Value::Text(text.into()), Value::Int);
        let args = argument.map(|argument| ("p".into(), value(argument))).into_iter().collect();
        self.target.send(&Event { binding, args })
    }

    pub fn observe(&mut self, input: &str) -> Observation {
        self.send(input).unwrap();
        self.target.observe().unwrap()
    }

    pub fn step(&mut self, input: &str) -> String {
        let observation = self.observe(input);
        self.show(&observation)
    }

    /// The outputs and then the values, or what went wrong and in which functions.
    pub fn show(&self, observation: &Observation) -> String {
        let output = |event: &Event| {
            let args = event.args.iter().map(|(name, value)| format!("({name}={value})"));
            format!(
                "!{}{}",
                self.bindings.outputs[event.binding].action.text,
                args.collect::<String>()
            )
        };
        let mut words: Vec<_> = observation.outputs.iter().map(output).collect();
        match &observation.outcome {
            Outcome::Settled(values) => words.extend(values.iter().map(Value::to_string)),
            Outcome::Crashed { cause, frames } | Outcome::Hung { cause, frames } => {
                let kind = if matches!(observation.outcome, Outcome::Hung { .. }) {
                    "hung"
                } else {
                    "crashed"
                };
                words.push(format!("{kind}: {cause} in"));
                words.extend(
                    frames.iter().map(|frame| frame.function.clone().unwrap_or("?".into())),
                );
            }
        }
        words.join(" ")
    }
}
