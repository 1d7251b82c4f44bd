//! What ends a check or a generation early.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use mutrig_sdk::{
    CheckRequest, Criterion, GenerateRequest, Host, Limit, Limits, Method, Progress, Search, Test,
};

use crate::Subject;

const FORK: &str = r#"
places = { start = 1 }
variables = { way = "0..2 := 0" }
transitions.left = { in = "start", action = "way := 1" }
transitions.right = { in = "start", action = "way := 2" }
"#;

/// Takes so long over the first goal that the time is then up.
struct Dawdler {
    delay: Duration,
    goals: AtomicU32,
}

impl Host for Dawdler {
    fn cancelled(&self) -> bool {
        false
    }

    fn progress(&self, progress: &Progress) {
        if progress.stage.starts_with("goals") && self.goals.fetch_add(1, Ordering::Relaxed) == 0 {
            std::thread::sleep(self.delay);
        }
    }

    fn tests(&self, _: Vec<Test>) {}
}

#[test]
fn the_time_limit_ends_the_writing_of_tests_and_is_reported() {
    let (subject, time) = (Subject::of(FORK), Duration::from_millis(300));
    let request = GenerateRequest {
        scenario: subject.scenario.clone(),
        criteria: vec![Criterion::Transitions],
        limits: Limits { time: Some(time), ..Limits::default() },
        ..GenerateRequest::default()
    };
    let host = Dawdler { delay: time + Duration::from_secs(1), goals: AtomicU32::new(0) };
    let report = subject.behaviour.generate(&request, &host).unwrap();
    assert_eq!((report.limit, report.coverage[0].covered), (Some(Limit::Time), 0));
    assert!(host.goals.into_inner() <= 1);
}

#[test]
fn a_model_with_few_walks_gets_each_once() {
    let request = GenerateRequest { criteria: vec![Criterion::Random], ..Default::default() };
    let (report, tests) = Subject::of(FORK).generate(request);
    assert_eq!((report.coverage[0].covered, tests.len()), (2, 2));
}

/// Counts how often the ants look at the clock, which they do after a fixed amount of work.
#[derive(Default)]
struct Polls(AtomicU32);

impl Host for Polls {
    fn cancelled(&self) -> bool {
        self.0.fetch_add(1, Ordering::Relaxed);
        false
    }

    fn progress(&self, _: &Progress) {
        self.0.store(0, Ordering::Relaxed);
    }

    fn tests(&self, _: Vec<Test>) {}
}

#[test]
fn ants_only_glance_at_an_endless_model_unless_a_fault_is_stated() {
    let subject = Subject::of(
        "places.p = 1\nvariables.n = 0\ntransitions.up = { read = 'p', action = 'n := n + 1' }",
    );
    let request = CheckRequest { scenario: subject.scenario.clone(), ..Default::default() };
    let host = Polls::default();
    assert!(!subject.behaviour.check(&request, &host).unwrap().complete);
    let polls = host.0.into_inner();
    assert!((1..200).contains(&polls), "{polls}");
}

#[test]
fn a_check_of_endless_values_with_arguments_ends_early() {
    let subject = Subject::of(
        "places.p = 1\nvariables.n = 0
transitions.add = { read = 'p', args = 'k: 1..2', action = 'n := n + k' }",
    );
    let search = Search { method: Method::Exact, ..Search::default() };
    let report = subject.check(CheckRequest { search, ..Default::default() });
    assert!(!report.complete && report.states < 100_000, "{}", report.states);
}
