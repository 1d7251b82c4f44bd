//! Suites for Mealy machines beside AALpy's Wp-method, watching outputs only.
//!
//! ```text
//! MUTRIG_CORPUS=DIR cargo bench -p mutrig-tests --bench machines [-- PART_OF_A_NAME]
//! ```

use std::path::PathBuf;
use std::process::Command;

use mutrig_tests::{binary, python, repository};

fn main() {
    let corpus = std::env::var_os("MUTRIG_CORPUS").expect("MUTRIG_CORPUS names the corpus");
    let filter = std::env::args().skip(1).find(|it| !it.starts_with("--")).unwrap_or_default();
    let mut command = Command::new(python());
    command.arg(repository("tests/benches/machines.py")).arg(binary());
    command.arg(PathBuf::from(corpus).join("machines/dot")).arg(filter);
    assert!(command.env("PYTHONHASHSEED", "0").status().expect("Python runs").success());
}
