//! What the tests of several crates share.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use mutrig_abi::data::{Fault, Scenario, Signature, Value};
use mutrig_input::Snippet;

/// Far more than anything takes, so that only a real hang fails a test.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A path in the folder of third-party files that `MUTRIG_CORPUS` names.
///
/// Without that folder, this says that the test did not run. It writes past the test harness,
/// which would hide what a passing test prints.
pub fn corpus(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("MUTRIG_CORPUS");
    if folder.is_none() {
        let notice = format!("NOT RUN: a test of {path}, because MUTRIG_CORPUS is not set\n");
        std::io::stderr().write_all(notice.as_bytes()).expect("standard error is open");
    }
    Some(PathBuf::from(folder?).join(path))
}

/// How a model is driven and watched without a campaign.
pub fn scenario(signature: &Signature) -> Scenario {
    let roles = signature.actions.iter().map(|action| action.role).collect();
    let all = 0..signature.observables.len() as u32;
    let observed = all.filter(|it| !signature.hidden.contains(it)).collect();
    Scenario { roles, observed, ..Scenario::default() }
}

/// As `--fault` gives it.
pub fn fault(when: &str) -> Fault {
    Fault { name: when.into(), when: Snippet::new("--fault", when), watched: false }
}

pub fn spell(values: &[Value], between: &str) -> String {
    let words = values.iter().map(|value| match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Text(text) => text.clone(),
    });
    Vec::from_iter(words).join(between)
}
