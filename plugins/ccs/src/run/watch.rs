//! The conditions of faults and formulas, and what a state must remember for them.

use indexmap::IndexSet;
use mutrig_input::{Result, Snippet};
use mutrig_sdk::Span;
use mutrig_sdk::views::ccs::{Ccs, Operation, Sign};

use super::State;
use crate::program::{Expr, Names};
use crate::syntax;

#[derive(Default)]
pub struct Watch {
    pub variables: IndexSet<u32>,
    pub actions: Vec<u32>,
    /// Each with the variables that it reads.
    conditions: Vec<(Condition, Vec<u32>)>,
}

enum Condition {
    /// This action was the last step.
    Last(u32),
    /// False if it has no value, as where a variable was never bound.
    Test(Expr),
    Not(Box<Condition>),
    All(Box<[Condition; 2]>),
    Any(Box<[Condition; 2]>),
}

impl Watch {
    /// Conditions are numbered in the order in which they are added.
    pub fn add(&mut self, text: &Snippet, names: &Names) -> Result<()> {
        let view = syntax::condition(text)?;
        let mut reader =
            Reader { text, view: &view, names, actions: &mut self.actions, variables: Vec::new() };
        let condition = reader.condition(view.expressions.len() - 1)?;
        self.variables.extend(&reader.variables);
        self.conditions.push((condition, reader.variables));
        Ok(())
    }

    pub fn reads(&self, condition: usize) -> &[u32] {
        &self.conditions[condition].1
    }

    pub fn truths(&self, state: &State) -> Vec<bool> {
        (0..self.conditions.len()).map(|condition| self.holds(condition, state)).collect()
    }

    pub fn holds(&self, condition: usize, state: &State) -> bool {
        self.judge(&self.conditions[condition].0, state)
    }

    fn judge(&self, condition: &Condition, state: &State) -> bool {
        let seen = |variable| state.seen[self.variables.get_index_of(&variable)?].clone();
        match condition {
            Condition::Last(action) => state.last == Some(*action),
            Condition::Test(test) => test.truth(&seen).unwrap_or(false),
            Condition::Not(inner) => !self.judge(inner, state),
            Condition::All(parts) => parts.iter().all(|part| self.judge(part, state)),
            Condition::Any(parts) => parts.iter().any(|part| self.judge(part, state)),
        }
    }
}

struct Reader<'a> {
    text: &'a Snippet,
    view: &'a Ccs,
    names: &'a Names,
    actions: &'a mut Vec<u32>,
    variables: Vec<u32>,
}

impl Reader<'_> {
    fn condition(&mut self, index: usize) -> Result<Condition> {
        let expression = &self.view.expressions[index];
        match expression.operation {
            Operation::Not(inner) => return Ok(Condition::Not(self.condition(inner)?.into())),
            Operation::Binary {
                sign: sign @ (Sign::And | Sign::Or),
                operands: [left, right],
                ..
            } => {
                let parts = [self.condition(left)?, self.condition(right)?].into();
                return Ok(if sign == Sign::And {
                    Condition::All(parts)
                } else {
                    Condition::Any(parts)
                });
            }
            Operation::Variable => {
                if let Some(action) = self.names.actions.get_index_of(self.view.at(expression.span))
                {
                    self.actions.push(action as u32);
                    return Ok(Condition::Last(action as u32));
                }
            }
            Operation::Literal(mutrig_sdk::Value::Bool(_)) => {}
            Operation::Binary { sign, .. } if sign.compares() => {}
            _ => {
                let error =
                    syntax::error(self.text, expression.span, "this is neither true nor false");
                return Err(error.help("compare it with a value"));
            }
        }
        Expr::of(self.view, index, &mut |name| self.variable(name)).map(Condition::Test)
    }

    fn variable(&mut self, span: Span) -> Result<u32> {
        let (name, Names { actions, variables }) = (self.view.at(span), self.names);
        if let Some(variable) = variables.get_index_of(name) {
            self.variables.push(variable as u32);
            return Ok(variable as u32);
        }
        let error = |message| syntax::error(self.text, span, message);
        Err(if actions.contains(name) {
            error(format!("`{name}` is an action, and has no value"))
                .help("use the variable that it binds")
        } else {
            let known = variables.iter().chain(actions).map(String::as_str);
            error(format!("the model has no action or variable `{name}`")).suggest(name, known)
        })
    }
}
