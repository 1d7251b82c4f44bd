//! What the tests of a plugin need in place of the daemon.

use std::sync::Mutex;

use mutrig_input::Source;

use crate::operator::with_options;
use crate::{Host, Message, Mutations, Operator, Progress, Result, Table, Test, View};

/// Reads what `mutrig export MODEL --to view` has written.
pub fn view<V: View>(exported: &[u8]) -> Result<V> {
    Message(exported.into()).decode()
}

/// The operator's mutants, given the lines of its table in a campaign.
pub fn mutate<O: Operator>(
    operator: O,
    options: &str,
    view: &O::View,
) -> Result<Mutations<O::View>> {
    with_options(operator, Table::parse(&Source::new("options", options))?)?.mutate(view)
}

/// A host that never cancels, and keeps the tests that it is sent.
#[derive(Default)]
pub struct Collector(Mutex<Vec<Test>>);

impl Collector {
    pub fn into_tests(self) -> Vec<Test> {
        self.0.into_inner().expect("no holder of the lock panics")
    }
}

impl Host for Collector {
    fn cancelled(&self) -> bool {
        false
    }

    fn progress(&self, _: &Progress) {}

    fn tests(&self, chunk: Vec<Test>) {
        self.0.lock().expect("no holder of the lock panics").extend(chunk);
    }
}
