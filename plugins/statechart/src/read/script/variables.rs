//! The variables that scripts assign. Each must keep one type.

use std::collections::{BTreeSet, HashMap};

use mutrig_vdm::quote;

use super::meaning::{Meaning, Type};
use super::syntax::{Expression, Statement};
use super::{EMPTY, Script};
use crate::names::distinct;

/// The longest chain of variables that each take their type from one that is assigned later.
const MAX_ROUNDS: usize = 20;

#[derive(Default)]
pub struct Variables {
    /// By scope and name. Global ones have no scope.
    ids: HashMap<(Option<String>, String), usize>,
    all: Vec<Variable>,
    /// The strings, which become quotes.
    pub words: BTreeSet<String>,
}

#[derive(Default)]
pub struct Variable {
    pub name: String,
    /// It has none if its values are not known.
    pub kind: Option<Type>,
    initial: Option<String>,
}

/// GraphWalker runs a whole script among the global variables if it names any of them.
fn key(scope: &str, script: &str, name: &str) -> (Option<String>, String) {
    let scope = (!script.contains("global.")).then(|| scope.into());
    (scope, name.trim_start_matches("global.").into())
}

impl Variables {
    pub(super) fn of(scripts: &[Script]) -> Self {
        let (mut variables, mut keys, mut assignments) = (Self::default(), Vec::new(), Vec::new());
        for script in scripts {
            for (name, value) in script.assignments() {
                let id = variables.ids.entry(key(&script.scope, &script.code.text, name));
                let id = *id.or_insert_with_key(|key| {
                    keys.push(key.clone());
                    keys.len() - 1
                });
                assignments.push((id, script, value));
            }
        }
        let names = distinct(keys.into_iter().map(|(_, name)| name));
        variables
            .all
            .extend(names.iter().map(|it| Variable { name: quote(it), ..Variable::default() }));
        // A value's type can depend on the types of other variables.
        for _ in 0..MAX_ROUNDS {
            let before = assignments.len();
            assignments.retain(|&(id, script, value)| {
                let kind =
                    Meaning::new(&mut variables, &script.scope, &script.code.text).kind(value);
                let known = &mut variables.all[id].kind;
                *known = known.or(kind);
                known.is_none()
            });
            if assignments.len() == before {
                break;
            }
        }
        variables
    }

    pub fn find(&self, scope: &str, script: &str, name: &str) -> Option<&Variable> {
        self.ids.get(&key(scope, script, name)).map(|&id| &self.all[id])
    }

    /// Takes the statement as a variable's initial value, if it can be one.
    pub fn initialise(&mut self, scope: &str, script: &str, statement: &Statement) -> bool {
        let Statement::Assign(name, value) = statement else { return false };
        let unsigned = if let Expression::Unary("-", value) = value { value } else { value };
        let constant =
            matches!(unsigned, Expression::Number(_) | Expression::Truth(_) | Expression::Text(_));
        let value =
            Meaning::new(self, scope, script).assigned(name, value).ok().filter(|_| constant);
        let id = self.ids[&key(scope, script, name)];
        value.map(|(_, value)| self.all[id].initial = Some(value)).is_some()
    }

    /// A variable that has no value yet starts as JavaScript's falsy value of its type.
    pub fn declarations(mut self) -> String {
        let unset = |it: &Variable| it.kind == Some(Type::Text) && it.initial.is_none();
        self.words.extend(self.all.iter().any(unset).then(|| word("")));
        let words = Vec::from_iter(self.words).join(" | ");
        let declaration = |variable: Variable| {
            let (kind, falsy) = match variable.kind? {
                Type::Number => ("int", "0".into()),
                Type::Truth => ("bool", "false".into()),
                Type::Text => (words.as_str(), word("")),
            };
            Some(format!("{} : {kind} := {};\n", variable.name, variable.initial.unwrap_or(falsy)))
        };
        self.all.into_iter().filter_map(declaration).collect()
    }
}

/// The quote that stands for a string. A quote cannot be empty.
pub fn word(text: &str) -> String {
    format!("<{}>", quote(if text.is_empty() { EMPTY } else { text }))
}
