//! Finds a definition that calls itself before any action.
//!
//! A call behind an `if` may well end, as in a definition that starts `n` workers. That is left to
//! the run.

use std::collections::HashSet;

use mutrig_input::Result;

use super::{Program, Term};

/// Follows the calls of these definitions.
pub fn check(program: &Program, definitions: impl IntoIterator<Item = usize>) -> Result<()> {
    let (mut open, mut done) = (HashSet::new(), HashSet::new());
    for body in definitions.into_iter().map(|it| program.definition(it).body) {
        let mut path = vec![(body, unguarded(program, body).iter())];
        while let Some((term, parts)) = path.last_mut() {
            open.insert(*term);
            match parts.next() {
                Some(part) if done.contains(part) => {}
                Some(&part) if open.contains(&part) => {
                    let cycle = path.iter().map(|step| step.0).skip_while(|&term| term != part);
                    return Err(report(program, cycle));
                }
                Some(&part) => path.push((part, unguarded(program, part).iter())),
                None => {
                    done.insert(*term);
                    path.pop();
                }
            }
        }
    }
    Ok(())
}

/// The terms that are unfolded whenever this one is.
fn unguarded(program: &Program, term: usize) -> &[usize] {
    match &program.terms[term] {
        Term::Call { definition, .. } => {
            std::slice::from_ref(&program.definition(*definition).body)
        }
        Term::Input { .. } | Term::Output { .. } | Term::If { .. } => &[],
        other => other.parts(),
    }
}

fn report(program: &Program, cycle: impl Iterator<Item = usize>) -> mutrig_input::Diagnostic {
    let calls = Vec::from_iter(cycle.filter_map(|term| match program.terms[term] {
        Term::Call { definition, .. } => {
            Some((term, program.definitions.get_index(definition)?.0.as_str()))
        }
        _ => None,
    }));
    let names = Vec::from_iter(calls.last().into_iter().chain(&calls).take(10).map(|call| call.1));
    let message = format!("unguarded recursion: {} with no action between", names.join(" calls "));
    program.error(calls[0].0, message).help("put an action before one of the calls")
}
