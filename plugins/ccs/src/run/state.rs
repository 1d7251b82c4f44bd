//! A state, and its bytes.

use mutrig_sdk::Value;
use mutrig_search::varint::{put, take};

use super::process::{Leaf, Process};

pub struct State {
    /// The action of the last step, if it is watched.
    pub last: Option<u32>,
    /// The watched variables as a formula sees them: after the action, and before any call.
    pub seen: Vec<Option<Value>>,
    /// The same after the calls.
    pub bound: Vec<Option<Value>>,
    pub process: Process,
}

impl State {
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer(Vec::with_capacity(64));
        put(self.last.map_or(0, |action| u64::from(action) + 1), &mut writer.0);
        put(self.seen.len() as u64, &mut writer.0);
        self.seen.iter().chain(&self.bound).for_each(|value| writer.value(value.as_ref()));
        writer.process(&self.process);
        writer.0
    }

    /// Bytes after the state are left alone.
    pub fn decode(bytes: &[u8]) -> Self {
        let mut reader = Reader(bytes);
        let (last, watched) = ((take(&mut reader.0) as u32).checked_sub(1), take(&mut reader.0));
        let [seen, bound] = [(); 2].map(|()| (0..watched).map(|_| reader.value()).collect());
        Self { last, seen, bound, process: reader.process() }
    }
}

/// Each value and process begins with one number, which holds its kind and a count.
const KINDS: u64 = 5;

struct Writer(Vec<u8>);

impl Writer {
    fn head(&mut self, kind: u64, count: usize) {
        put(count as u64 * KINDS + kind, &mut self.0);
    }

    fn value(&mut self, value: Option<&Value>) {
        match value {
            None => self.head(0, 0),
            Some(Value::Bool(truth)) => self.head(1, usize::from(*truth)),
            Some(Value::Int(small @ 0..0x1000_0000)) => self.head(2, *small as usize),
            Some(Value::Int(number)) => {
                self.head(3, 0);
                put(*number as u64, &mut self.0);
            }
            Some(Value::Text(text)) => {
                self.head(4, text.len());
                self.0.extend(text.bytes());
            }
        }
    }

    fn process(&mut self, process: &Process) {
        match process {
            Process::Stop => self.head(0, 0),
            Process::Prefix(leaf) => {
                self.head(1, leaf.term);
                put(leaf.values.len() as u64, &mut self.0);
                leaf.values.iter().for_each(|value| self.value(Some(value)));
            }
            Process::Choice(branches) => self.head(2, branches.len()),
            Process::Parallel(parts) => self.head(3, parts.len()),
            Process::Scoped(scope, _) => self.head(4, *scope),
        }
        process.parts().iter().for_each(|part| self.process(part));
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn head(&mut self) -> (u64, usize) {
        let head = take(&mut self.0);
        (head % KINDS, (head / KINDS) as usize)
    }

    fn value(&mut self) -> Option<Value> {
        Some(match self.head() {
            (0, _) => return None,
            (1, truth) => Value::Bool(truth == 1),
            (2, small) => Value::Int(small as i64),
            (3, _) => Value::Int(take(&mut self.0) as i64),
            (_, length) => {
                let text = self.0.split_off(..length).expect("the bytes are those of a state");
                Value::Text(String::from_utf8_lossy(text).into())
            }
        })
    }

    fn process(&mut self) -> Process {
        match self.head() {
            (0, _) => Process::Stop,
            (1, term) => {
                let values = (0..take(&mut self.0))
                    .map(|_| self.value().expect("a leaf has all its values"));
                Process::Prefix(Leaf { term, values: values.collect() })
            }
            (2, count) => Process::Choice((0..count).map(|_| self.process()).collect()),
            (3, count) => Process::Parallel((0..count).map(|_| self.process()).collect()),
            (_, scope) => Process::Scoped(scope, self.process().into()),
        }
    }
}
