//! Follows calls and conditions until each way has come to a prefix.

use mutrig_sdk::Value;

use super::process::{Leaf, MAX_PARTS, Process};
use super::{Machine, Mishap};
use crate::program::{Expr, Term};

const MAX_TERMS: usize = 100_000;
const MAX_DEPTH: usize = 1000;

/// Variables with their values. A later one hides an earlier one of the same name.
pub type Scope = Vec<(u32, Value)>;

pub struct Unfolder<'a> {
    machine: Machine<'a>,
    /// The value that each watched variable was last given.
    pub bound: Vec<Option<Value>>,
    terms: usize,
    depth: usize,
}

fn find(scope: &[(u32, Value)], variable: u32) -> Option<Value> {
    scope.iter().rfind(|entry| entry.0 == variable).map(|entry| entry.1.clone())
}

pub fn evaluate(
    term: usize,
    expressions: &[Expr],
    scope: &[(u32, Value)],
) -> Result<Vec<Value>, Mishap> {
    let values = expressions.iter().map(|it| it.value(&|variable| find(scope, variable)));
    values.collect::<Result<_, _>>().map_err(|cause| Mishap::Error(term, cause.to_string()))
}

impl<'a> Unfolder<'a> {
    pub fn new(machine: Machine<'a>, bound: Vec<Option<Value>>) -> Self {
        Self { machine, bound, terms: 0, depth: 0 }
    }

    pub fn bind(&mut self, variables: &[u32], values: Vec<Value>) -> Scope {
        for (variable, value) in variables.iter().zip(&values) {
            if let Some(slot) = self.machine.watch.variables.get_index_of(variable) {
                self.bound[slot] = Some(value.clone());
            }
        }
        variables.iter().copied().zip(values).collect()
    }

    pub fn unfold(&mut self, mut term: usize, scope: &[(u32, Value)]) -> Result<Process, Mishap> {
        let (program, mut scope) = (self.machine.program, std::borrow::Cow::Borrowed(scope));
        loop {
            self.terms += 1;
            if self.terms > MAX_TERMS || self.depth > MAX_DEPTH {
                let message =
                    "unguarded recursion: calls go on from here without coming to an action";
                return Err(Mishap::Error(term, message.into()));
            }
            match &program.terms[term] {
                Term::Call { definition, arguments } => {
                    let definition = program.definition(*definition);
                    scope = self
                        .bind(&definition.parameters, evaluate(term, arguments, &scope)?)
                        .into();
                    term = definition.body;
                }
                Term::If { condition, branches: [then, otherwise] } => {
                    term = match condition.truth(&|variable| find(&scope, variable)) {
                        Ok(true) => *then,
                        Ok(false) => *otherwise,
                        Err(cause) => return Err(Mishap::Error(term, cause.to_string())),
                    };
                }
                Term::Stop => return Ok(Process::Stop),
                Term::Input { .. } | Term::Output { .. } => {
                    let values =
                        program.terms.traits(term).free.iter().filter_map(|&it| find(&scope, it));
                    return Ok(Process::Prefix(Leaf { term, values: values.collect() }));
                }
                Term::Choice(branches) => return self.each(branches, &scope).map(Process::choice),
                Term::Parallel(parts) => return self.each(parts, &scope).map(Process::parallel),
                Term::Scope { inner, .. } => {
                    let inner = self.each(&[*inner], &scope)?.remove(0);
                    return Ok(Process::scoped(program, term, inner));
                }
            }
        }
    }

    fn each(&mut self, terms: &[usize], scope: &[(u32, Value)]) -> Result<Vec<Process>, Mishap> {
        if terms.len() > MAX_PARTS {
            return Err(Mishap::TooLarge);
        }
        self.depth += 1;
        let mut processes = Vec::with_capacity(terms.len());
        for &term in terms {
            processes.push(self.unfold(term, scope)?);
        }
        self.depth -= 1;
        Ok(processes)
    }
}
