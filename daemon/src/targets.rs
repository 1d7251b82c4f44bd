//! The kinds of target that a campaign can name.

use mutrig_input::Table;
use mutrig_target::{Bindings, Finding, Health, Prepare, Result, Rig};

const KINDS: &[(&str, Prepare)] = &[
    ("sim", mutrig_sim::prepare),
    ("qemu", mutrig_gdb::qemu::prepare),
    ("gdb", mutrig_gdb::attach::prepare),
    ("process", mutrig_gdb::process::prepare),
    ("probe", mutrig_probe::prepare),
    ("serial", |table, bindings| mutrig_serial::prepare(table, bindings, prepare)),
];

/// Each program, what needs it, and the Debian package that has it.
const TOOLS: [(&str, &str, &str); 4] = [
    ("qemu-system-arm", "`qemu` targets with Cortex-M firmware", "qemu-system-arm"),
    ("qemu-system-riscv32", "`qemu` targets with RISC-V firmware", "qemu-system-misc"),
    ("gdbserver", "`process` targets", "gdbserver"),
    (
        "gdb-multiarch",
        "attaching to `mutrig debug`, though any GDB for the core will do",
        "gdb-multiarch",
    ),
];

/// Reads a `[target]` table.
pub fn prepare(mut table: Table, bindings: &Bindings) -> Result<Box<dyn Rig>> {
    table.require("kind")?.choice(KINDS)?(table, bindings)
}

/// The tools, probes and ports of this machine.
pub fn examine_host() -> Vec<Finding> {
    let tools = TOOLS.iter().map(|(program, purpose, package)| match which::which(program) {
        Ok(path) => Health::Good.of(*program, path.display().to_string()),
        Err(_) => Health::Warning
            .of(*program, format!("not found; it is for {purpose} (Debian: {package})")),
    });
    tools.chain(mutrig_probe::examine_host()).chain(mutrig_serial::examine_host()).collect()
}
