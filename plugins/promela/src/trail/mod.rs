//! SPIN's trail files, in which each line is `depth:pid:number of a statement`.

mod numbers;
mod read;

use std::fmt::Write;

pub use read::read;

use self::numbers::Numbers;
use crate::check::Violation;
use crate::spec::{Action, Spec};
use crate::syntax::Program;

/// The counterexample as `spin -t` replays it. It has the steps of the processes, and no claim's.
pub fn write(program: &Program, spec: &Spec, violation: &Violation) -> String {
    let numbers = Numbers::new(program, spec);
    let (mut trail, mut depth) = (String::new(), 0);
    for index in 0..=violation.moves.len() {
        if violation.cycle == Some(index) {
            trail += "-1:-1:-1\n";
        }
        let Some(made) = violation.moves.get(index) else { break };
        for (process, statement) in
            [(made.process, made.statement)].into_iter().chain(made.receiver)
        {
            if !matches!(spec.statement(statement).action, Action::Pass) {
                depth += 1;
                writeln!(trail, "{depth}:{}:{}", process.pid, numbers.of(statement)).ok();
            }
        }
    }
    trail
}
