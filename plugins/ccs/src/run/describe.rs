//! States and prefixes, for people.

use super::process::{Leaf, Process};
use super::{Machine, State};
use crate::program::{Program, Term, shown};

/// The watched variables, and what each process offers next.
pub fn describe(Machine { program, watch }: Machine, state: &State) -> String {
    let values = watch.variables.iter().zip(&state.seen).map(|(&variable, value)| {
        let value = value.as_ref().map_or("unbound".into(), shown);
        format!("{} = {value}", program.variable_name(variable))
    });
    let values = Vec::from_iter(values).join(", ");
    let offers = process(program, &state.process, false);
    if values.is_empty() { offers } else { format!("{values}; {offers}") }
}

fn process(program: &Program, whole: &Process, bracketed: bool) -> String {
    let (parts, joint) = match whole {
        Process::Stop => return "STOP".into(),
        Process::Prefix(leaf) => return offer(program, leaf),
        Process::Scoped(scope, inner) => {
            return process(program, inner, true) + &changes(program, *scope);
        }
        Process::Choice(branches) => (branches, " ++ "),
        Process::Parallel(parts) => (parts, " || "),
    };
    let text = Vec::from_iter(parts.iter().map(|part| process(program, part, true))).join(joint);
    if bracketed && parts.len() > 1 { format!("({text})") } else { text }
}

fn offer(program: &Program, leaf: &Leaf) -> String {
    let data: Vec<String> = match &program.terms[leaf.term] {
        Term::Input { variables, .. } => {
            variables.iter().map(|&it| program.variable_name(it).into()).collect()
        }
        _ => {
            leaf.sent(program).map_or(vec!["?".into()], |values| values.iter().map(shown).collect())
        }
    };
    let name = prefix(program, leaf.term);
    if data.is_empty() { name } else { format!("{name}({})", data.join(", ")) }
}

/// The action of a term, with its direction.
pub fn prefix(program: &Program, term: usize) -> String {
    let term = &program.terms[term];
    let tilde = if matches!(term, Term::Output { .. }) { "~" } else { "" };
    format!("{tilde}{}", term.action().map_or("", |action| program.action_name(action)))
}

fn changes(program: &Program, scope: usize) -> String {
    let Term::Scope { changes, .. } = &program.terms[scope] else { return String::new() };
    let change = |&(old, new): &(u32, Option<u32>)| {
        Vec::from_iter(new.into_iter().chain([old]).map(|it| program.action_name(it))).join("/")
    };
    let list = Vec::from_iter(changes.iter().map(change)).join(", ");
    if list.contains('/') { format!("[{list}]") } else { format!(" \\ {{{list}}}") }
}
