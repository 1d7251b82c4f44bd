use std::sync::Mutex;

use mutrig_sdk::{Host, Test};

use super::Context;

/// The job as a plugin sees it.
pub struct JobHost<'a> {
    context: &'a Context<'a>,
    tests: Mutex<Vec<Test>>,
}

impl<'a> JobHost<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, tests: Mutex::default() }
    }

    pub fn into_tests(self) -> Vec<Test> {
        self.tests.into_inner().expect("collecting tests does not panic")
    }
}

impl Host for JobHost<'_> {
    fn cancelled(&self) -> bool {
        self.context.cancelled()
    }

    fn progress(&self, progress: &mutrig_sdk::Progress) {
        self.context.progress(&progress.stage, progress.done, progress.total, 0);
    }

    fn tests(&self, chunk: Vec<Test>) {
        self.tests.lock().expect("collecting tests does not panic").extend(chunk);
    }
}
