//! What a port is asked, and what happens when it lacks something.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use mutrig_debug::{Adapter, DebugPort, Image, PortResult, Register, Stop};
use mutrig_sim::SimAdapter;
use mutrig_target::{Finding, Result, Rig};

use crate::bench::{Bench, Board, Build, Firmware, PLAIN, refusal};

/// The built-in board with few comparators and no optional ability. It records its calls.
#[derive(Clone, Default)]
struct Bare {
    limit: usize,
    /// What it holds in place of the campaign's file.
    flashed: Option<Image>,
    calls: Rc<RefCell<Vec<&'static str>>>,
}

struct BarePort(Bare, Box<dyn DebugPort>);

impl Adapter for Bare {
    fn connect(&self, image: &Image) -> Result<Box<dyn DebugPort>> {
        let port = SimAdapter::default().connect(self.flashed.as_ref().unwrap_or(image))?;
        Ok(Box::new(BarePort(self.clone(), port)))
    }

    fn examine(&self, _: &Image) -> Vec<Finding> {
        Vec::new()
    }
}

impl BarePort {
    fn call(&mut self, name: &'static str) -> &mut dyn DebugPort {
        self.0.calls.borrow_mut().push(name);
        &mut *self.1
    }
}

impl DebugPort for BarePort {
    fn may_be_physical(&self) -> bool {
        true
    }

    fn breakpoint_limit(&self) -> Option<usize> {
        Some(self.0.limit)
    }

    fn reset(&mut self) -> PortResult<()> {
        self.call("reset").reset()
    }

    fn read(&mut self, reads: &mut [(u64, &mut [u8])]) -> PortResult<()> {
        self.call("read").read(reads)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> PortResult<()> {
        // As QEMU does with a peripheral.
        if address == 0x2000_1000 { Ok(()) } else { self.call("write").write(address, bytes) }
    }

    fn register(&mut self, register: Register) -> PortResult<u64> {
        self.call("register").register(register)
    }

    fn set_register(&mut self, register: Register, value: u64) -> PortResult<()> {
        self.call("set_register").set_register(register, value)
    }

    fn arm(&mut self, addresses: &[u64]) -> PortResult<()> {
        assert!(addresses.len() <= self.0.limit && addresses.is_sorted());
        self.call("arm").arm(addresses)
    }

    fn resume(&mut self, timeout: Duration) -> PortResult<Stop> {
        self.call("resume").resume(timeout)
    }

    fn step(&mut self) -> PortResult<Stop> {
        self.call("step").step()
    }
}

impl Bare {
    fn with(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    fn rig(&self, firmware: &Firmware, bind: &str, target: &str) -> Box<dyn Rig> {
        let mut table = firmware.table(&format!("elf = 'firmware.elf'\n{target}"));
        let (elf, reset) = (table.take("elf").unwrap(), table.take("reset"));
        mutrig_debug::rig(elf, reset, &firmware.bindings(bind).unwrap(), self.clone()).unwrap()
    }

    fn start(&self, firmware: &Firmware, bind: &str) -> Bench {
        Bench::start(&*self.rig(firmware, bind, ""), firmware.bindings(bind).unwrap())
    }
}

const BIND: &str = "input = 'variables.c:/takes/'
    observe = { door = 'door', cell = 'grid[1][1]', level = 'panel.level', calls = 'calls' }
    actions.close.set = { event = 'EV_CLOSE' }
    actions.report.at = 'report'\n";

#[test]
fn a_plain_step_is_one_write_one_run_and_one_read() {
    let bare = Bare::with(4);
    let mut bench = bare.start(&PLAIN.fixture("variables.c"), BIND);
    bench.step("close");
    bare.calls.take();
    assert_eq!(bench.step("close"), "DOOR_CLOSED 5 -3 2");
    assert_eq!(bare.calls.take(), ["write", "resume", "read"]);
}

#[test]
fn any_number_of_inputs_fit_but_every_output_must() {
    let firmware = PLAIN.fixture("variables.c");
    let inputs =
        ["handle", "variables.c:/has taken/", "variables.c:/sink = never/"].iter().zip(0..);
    let inputs = inputs.map(|(at, index)| {
        format!("actions.i{index} = {{ input = '{at}', set = {{ hidden = 1 }} }}\n")
    });
    let bind = BIND.to_string() + &inputs.collect::<String>();
    let mut bench = Bare::with(2).start(&firmware, &bind);
    assert_eq!(["i0", "i1", "i2"].map(|input| bench.step(input).split(' ').count()), [4; 3]);
    let refusal = refusal(Bare::with(1).rig(&firmware, &bind, "").connect().map(drop));
    assert!(
        refusal.contains("2 breakpoints, and the core has 1; bind one shared function"),
        "{refusal}"
    );
}

#[test]
fn a_missing_ability_is_refused_before_the_first_test() {
    let firmware = PLAIN.fixture("variables.c");
    for (action, target, cause) in [
        ("irq = 0", "", "5:9: this target cannot raise an interrupt"),
        ("wait = '1s'", "", "5:9: this target cannot measure its own time"),
        ("reset = 'cold'", "", "5:9: this target cannot reset as at power-on"),
        ("reset = 'warm'", "reset = 'cold'", "2:9: this target cannot reset as at power-on"),
    ] {
        let rig =
            Bare::with(4).rig(&firmware, &format!("{BIND}actions.x = {{ {action} }}"), target);
        let refusal = refusal(rig.connect().map(drop));
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn other_code_on_the_board_is_refused() {
    let other = Build(Board::Sim, "gcc", "-O1").fixture("variables.c");
    let bare =
        Bare { flashed: Some(Image::read(&other.path("firmware.elf")).unwrap()), ..Bare::with(4) };
    let mut target = bare.rig(&PLAIN.fixture("variables.c"), BIND, "").connect().unwrap();
    assert!(refusal(target.reset()).contains("the target does not run this ELF file"));
}

#[test]
fn a_write_that_is_dropped_is_refused() {
    let firmware = Build(Board::Sim, "gcc", "-O1 -Wl,--section-start=.data=0x20001000").compile(
        "dropped.c",
        "volatile int flag = 1; __attribute__((noinline)) void poll(void) { flag; } int main(void) { for (;;) poll(); }",
    );
    let mut bench = Bare::with(4).start(&firmware, "input = 'poll'\nactions.go.set = { flag = 2 }");
    assert!(refusal(bench.send("go")).contains("a write to `flag` does not stick"));
}
