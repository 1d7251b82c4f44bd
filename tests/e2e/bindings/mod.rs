//! Each form of binding, on every kind of target where it has a meaning: a right build passes and
//! a buggy one fails.

mod inputs;
mod locations;
mod observations;
mod resets;
mod valve;

use mutrig_swd::{Model, SimulatedProbe};
use mutrig_tests::{Output, Project, Stub, make, repository};

use Kind::{Gdb, Probe, Process, Qemu, Sim};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Sim,
    Qemu,
    Gdb,
    Probe,
    Process,
}

const BOARDS: &[Kind] = &[Sim, Qemu, Gdb, Probe];
const ALL: &[Kind] = &[Sim, Qemu, Gdb, Probe, Process];

/// What every firmware starts with.
const PRELUDE: &str = r#"#include <stdbool.h>
#include <stdint.h>
#define REGISTER(address) (*(volatile uint32_t *)(address))
#define NOINIT __attribute__((section(".noinit")))
#define OPAQUE __attribute__((noipa))
OPAQUE void idle(void) { __asm__ volatile("nop" ::: "memory"); }
"#;

/// Each press switches the lamp.
const LAMP: &str = "tr light : press lit?-1 -> lit\n tr darken : press lit ->";

#[derive(Clone, Copy)]
struct Case<'a> {
    /// C text, in which `BUG` is 0 or 1.
    firmware: &'a str,
    net: &'a str,
    /// All but `[model]` and `[target]`.
    campaign: &'a str,
}

impl Case<'_> {
    /// Checks that the right build passes, and that the buggy one's first failure has these texts.
    fn finds(self, kinds: &[Kind], mentions: &[&str]) {
        self.finds_with(kinds, "", mentions);
    }

    /// The same, with further keys in `[target]`.
    fn finds_with(self, kinds: &[Kind], keys: &str, mentions: &[&str]) {
        let [right, buggy] = [false, true].map(|bug| self.project(bug));
        for &kind in kinds {
            run(&right, kind, keys).exits(0);
            run(&buggy, kind, keys).fails_with(mentions);
        }
    }

    fn project(self, bug: bool) -> Project {
        let project = Project::empty();
        let Self { firmware, net, campaign } = self;
        project.write("main.c", format!("{PRELUDE}#define BUG {}\n{firmware}\n", u8::from(bug)));
        project.write("model.net", net);
        project
            .write("campaign.toml", format!("[model]\nfile = 'model.net'\n{campaign}\n[target]"));
        project
    }
}

/// Builds `main.c` for a kind of target, unless that is done.
fn compile(project: &Project, kind: Kind) -> &'static str {
    let (board, elf) = match kind {
        Process => ("BOARD=host", "host.elf"),
        _ => ("BOARD=cortex-m", "firmware.elf"),
    };
    if !project.path().join(elf).exists() {
        let rules = format!("--file={}", repository("examples/boards/board.mk").display());
        // Some functions are called by the campaign alone.
        let flags = "OPT=-O2 -g3 -Wl,--gc-keep-exported";
        make(project.path(), &[&rules, "SOURCES=main.c", flags, board, &format!("OUT={elf}")]);
    }
    elf
}

/// Runs the campaign with these further keys in `[target]`.
fn run(project: &Project, kind: Kind, keys: &str) -> Output {
    on(kind, project, compile(project, kind), keys, Project::run)
}

/// Provides a target for as long as `work` takes.
fn on<T>(kind: Kind, project: &Project, elf: &str, keys: &str, work: impl Fn(&Project) -> T) -> T {
    eprintln!("on {kind:?}");
    let work = |target: String| work(project.on(&format!("{target}{keys}\n")));
    let plain = |keys: &str| format!("[target]\n{keys}\nelf = '{elf}'\n");
    match kind {
        Sim => work(plain("kind = 'sim'\nclock = '25MHz'")),
        Qemu => work(plain("kind = 'qemu'\nmachine = 'mps2-an385'")),
        Gdb => work(Stub::start(project.path(), elf).target(elf)),
        Probe => work(SimulatedProbe::start(Model::Plain).target(elf)),
        Process => work(plain("kind = 'process'")),
    }
}
