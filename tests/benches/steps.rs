//! Steps a second of `mutrig run`, against a tuned GDB script, on the lift example.
//!
//! `cargo bench -p mutrig-tests --bench steps [-- STEPS]` prints a Markdown table.

use std::fs;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Instant;

use mutrig_tests::{Lift, Output, QEMU, Running, SIM, binary, eventually};

const DEFAULT_STEPS: usize = 10_000;
const ROUNDS: usize = 3;
const INPUTS: [&str; 11] = [
    "open", "close", "hold", "release", "up", "down", "arrive", "overload", "unload", "stop",
    "resume",
];

/// As fast as GDB gets: breakpoints stay inserted, `stop` never returns to the prompt, and no
/// expression is evaluated in a step.
const SCRIPT: &str = r#"
set breakpoint always-inserted on
set trust-readonly-sections on
set print frame-arguments none
target remote stub
python
inferior = gdb.selected_inferior()
def place(name):
    value = gdb.parse_and_eval(name)
    return int(value.address), value.type.sizeof
event, size = place("pending_event")
observed = [place("lift"), place("relays")]
actions = open("inputs").read().upper().split()
codes = {name: int(gdb.parse_and_eval("EV_" + name)) for name in set(actions)}
inputs = [codes[name].to_bytes(size, "little") for name in actions]
states, outputs = [], []

class Input(gdb.Breakpoint):
    def stop(self):
        states.append([bytes(inferior.read_memory(*place)) for place in observed])
        if len(states) > len(inputs):
            return True
        inferior.write_memory(event, inputs[len(states) - 1])
        return False

class Output(gdb.Breakpoint):
    def stop(self):
        outputs.append(self.number)
        return False

Input("take_event")
Output("alarm_sound")
Output("chime_sound")
gdb.execute("continue")
print("steps:", len(states) - 1, "outputs:", len(outputs) > 0)
end
kill
"#;

fn main() {
    let steps = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(DEFAULT_STEPS);
    let mut random = fastrand::Rng::with_seed(0);
    let inputs: Vec<_> = (0..steps).map(|_| INPUTS[random.usize(..INPUTS.len())]).collect();
    let lift = Lift::build(&[]);
    lift.suite(&[inputs.join(" ")]);
    fs::write(lift.path().join("inputs"), inputs.join(" ")).expect("a scratch file");
    fs::write(lift.path().join("script.gdb"), SCRIPT).expect("a scratch file");
    binary();

    let sides: [(&str, &dyn Fn()); 3] = [
        ("Tuned GDB script on QEMU", &|| script(&lift, steps)),
        ("`mutrig run` on `qemu`", &|| mutrig(&lift, QEMU, steps)),
        ("`mutrig run` on `sim`", &|| mutrig(&lift, SIM, steps)),
    ];
    // The sides take turns, so that a change in the machine's load hits them alike.
    let rounds = [(); ROUNDS].map(|()| sides.map(|(_, run)| seconds(run)));
    let median = |side: usize| {
        let mut times = rounds.map(|round| round[side]);
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    };

    println!("| Driver | Seconds | Steps a second | Times the script's |\n|---|--:|--:|--:|");
    for (side, (name, _)) in sides.iter().enumerate() {
        let time = median(side);
        println!("| {name} | {time:.3} | {:.0} | {:.1} |", steps as f64 / time, median(0) / time);
    }
    println!(
        "\nOne test of {steps} random inputs to the lift example; the median of {ROUNDS} runs, \
         each from the start of the programs to their end. In each step both sides write the \
         input, watch two outputs and read the state. The script only stores the bytes that it \
         reads, and its QEMU does not count instructions. mutrig also evaluates 12 expressions, \
         judges each step against the model, and keeps QEMU's time repeatable. `sim` is another \
         emulator, which runs inside mutrig."
    );
}

fn seconds(run: &dyn Fn()) -> f64 {
    let start = Instant::now();
    run();
    start.elapsed().as_secs_f64()
}

fn mutrig(lift: &Lift, target: &str, steps: usize) {
    assert_eq!(lift.on(target).run_suite().exits(0).json()["steps"], steps);
}

fn script(lift: &Lift, steps: usize) {
    let mut qemu = Command::new("qemu-system-arm");
    qemu.args(["-nodefaults", "-display", "none", "-machine", "mps2-an385", "-kernel", "lift.elf"]);
    qemu.args(["-S", "-gdb", "unix:stub,server=on,wait=off"]).current_dir(lift.path());
    let _qemu = Running::start(qemu);
    eventually("QEMU's stub", || UnixStream::connect(lift.path().join("stub")).ok());

    let mut gdb = Command::new("gdb-multiarch");
    gdb.args(["-nx", "-batch", "-x", "script.gdb", "lift.elf"]).current_dir(lift.path());
    let output = Output::from(gdb.output().expect("gdb-multiarch is installed"));
    output.says(&format!("steps: {steps} outputs: True"));
}
