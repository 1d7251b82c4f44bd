use std::sync::mpsc::{Sender, channel};

use mutrig_target::{Bindings, Event, Finding, Observation, Outcome, Result, Rig, Target, Value};

use crate::board::{Board, CONSOLE, PATIENT, event, step, table};

/// A debug target that reports its calls, and shows its last output in each step.
#[derive(Clone)]
struct Recorder(Sender<String>);

impl Recorder {
    fn record(&self, call: String) -> Result<()> {
        self.0.send(call).unwrap();
        Ok(())
    }
}

impl Rig for Recorder {
    fn connect(&self) -> Result<Box<dyn Target>> {
        Ok(Box::new(self.clone()))
    }

    fn examine(&self) -> Vec<Finding> {
        Vec::new()
    }
}

impl Target for Recorder {
    fn may_be_physical(&self) -> bool {
        false
    }

    fn reset(&mut self) -> Result<()> {
        self.record("reset".into())
    }

    fn send(&mut self, input: &Event) -> Result<()> {
        self.record(format!("send {}", input.binding))
    }

    fn observe(&mut self) -> Result<Observation> {
        self.record("observe".into())?;
        Ok(Observation {
            outputs: vec![event(0)],
            outcome: Outcome::Settled(vec![Value::Int(7)]),
            samples: vec![],
        })
    }
}

#[test]
fn bindings_are_split_and_joined_again() {
    let bind = r"settled = 'idle'
        actions.go = { send = 'go' }
        actions.press = { set = { button = 1 } }
        actions.beep = { reply = 'beep' }
        actions.flash = { at = 'flash' }
        observe.printed = { reply = 'n=(\d)' }
        observe.read = 'count'";
    let mut board = Board::answering("beep\nn=2\n> ");
    let (recorder, calls) = channel();
    let target = table(&format!("port = '{}'\n{CONSOLE}{PATIENT}debug = {{}}", board.path));
    let debug = |_, part: &Bindings| {
        let (input, output, observed) = (&part.inputs[0], &part.outputs[0], &part.observed[0]);
        let names = [&input.action.text, &output.action.text, &observed.name.text];
        assert_eq!(names, ["press", "flash", "read"]);
        Ok(Box::new(Recorder(recorder.clone())) as Box<dyn Rig>)
    };
    let rig = mutrig_serial::prepare(target, &Bindings::parse(table(bind)).unwrap(), debug);
    let mut target = rig.unwrap().connect().unwrap();
    let expected = |outputs: &[usize], printed| Observation {
        outputs: outputs.iter().copied().map(event).collect(),
        outcome: Outcome::Settled(vec![Value::Int(printed), Value::Int(7)]),
        samples: vec![],
    };

    target.reset().unwrap();
    board.say("ready\nn=1\n> ");
    assert_eq!(target.observe().unwrap(), expected(&[1], 1));
    assert_eq!(step(&mut *target, 0).unwrap(), expected(&[1, 0], 2));
    target.send(&event(1)).unwrap();
    board.say("n=3\n");
    assert_eq!(target.observe().unwrap(), expected(&[1], 3));
    let calls: Vec<_> = calls.try_iter().collect();
    assert_eq!(calls, ["reset", "observe", "observe", "send 0", "observe"]);
}
