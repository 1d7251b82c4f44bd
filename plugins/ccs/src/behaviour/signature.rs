//! The names that a campaign can bind, and the bindings that the model gives itself.

use indexmap::IndexSet;
use mutrig_input::Result;
use mutrig_sdk::views::ccs::Operation;
use mutrig_sdk::{Action, Link, Role, Signature, Snippet, Value};

use super::Design;
use crate::program::{DISPLAY, End, Expr, Program, Term};

/// The output by which a model with no inputs shows that it took the step that a test asked for.
const CONFIRMATION: &str = "handshake done";

/// Its actions are the program's, and then perhaps the confirmation.
pub fn signature(design: &Design) -> Result<Signature> {
    let Program { names, spontaneous, .. } = &design.program;
    let has_inputs = design.unpartnered().any(|end| !end.sends);
    let role = |action| {
        let offers = |restricted, sends| design.ends.contains(&End { action, sends, restricted });
        let meets = |restricted| offers(restricted, true) && offers(restricted, false);
        if design.is_unpartnered(End::open(action, true))
            || design.program.action_name(action) == DISPLAY
        {
            Role::Output
        } else if design.is_unpartnered(End::open(action, false)) {
            Role::Input
        } else if has_inputs || spontaneous.contains(&action) || !(meets(false) || meets(true)) {
            Role::Silent
        } else {
            Role::Input
        }
    };
    let action =
        |name: &str, parameters, role| Action { name: name.into(), parameters, role, inert: false };
    let actions = names.actions.iter().zip(parameters(&design.program)).zip(0..);
    let actions = actions.map(|((name, parameters), index)| action(name, parameters, role(index)));
    let confirmation = (!has_inputs).then(|| action(CONFIRMATION, Vec::new(), Role::Output));
    let words =
        design.view.expressions.iter().filter_map(|expression| match &expression.operation {
            Operation::Literal(Value::Text(word)) => Some(word.clone()),
            _ => None,
        });
    Ok(Signature {
        actions: actions.chain(confirmation).collect(),
        observables: names.variables.iter().cloned().collect(),
        hidden: (0..names.variables.len() as u32).collect(),
        words: IndexSet::<_>::from_iter(words).into_iter().collect(),
        links: links(design)?,
    })
}

/// An action's values are named by its first prefix that has a variable for each, or else `value`,
/// `value2` and so on.
fn parameters(program: &Program) -> Vec<Vec<String>> {
    let mut prefixes = Vec::from_iter(program.terms.iter().enumerate());
    prefixes.sort_by_key(|&(index, _)| program.terms.traits(index).offset);
    let mut named = vec![None; program.arities.len()];
    for (_, term) in prefixes {
        let (action, variables) = match term {
            Term::Input { action, variables, .. } => (*action as usize, variables.clone()),
            Term::Output { action, values, .. } => {
                let variable =
                    |value: &Expr| if let Expr::Variable(it) = *value { Some(it) } else { None };
                (*action as usize, values.iter().filter_map(variable).collect())
            }
            _ => continue,
        };
        let names: IndexSet<_> =
            variables.iter().map(|&it| program.variable_name(it).to_owned()).collect();
        if names.len() == program.arities[action] {
            named[action].get_or_insert(Vec::from_iter(names));
        }
    }
    let plain = |index| if index == 1 { "value".into() } else { format!("value{index}") };
    let named = named.into_iter().zip(&*program.arities);
    named.map(|(names, &count)| names.unwrap_or_else(|| (1..=count).map(plain).collect())).collect()
}

fn links(design: &Design) -> Result<Vec<Link>> {
    let (Design { view, program, .. }, mut links) = (design, Vec::<Link>::new());
    let components = program.components().into_iter().filter(|_| !view.bindings.is_empty());
    let components = components.map(|term| program.ends(term)).collect::<Result<Vec<_>>>()?;
    for binding in &view.bindings {
        let name = view.at(binding.action);
        let error = |text: &str| {
            program.source.error(binding.action.start as usize, format!("`{name}` {text}"))
        };
        let Some(action) = program.names.actions.get_index_of(name).map(|it| it as u32) else {
            let known = program.names.actions.iter().map(String::as_str);
            return Err(error("is no action of the model").suggest(name, known));
        };
        let only = |sends: bool| {
            let [end, other] = [sends, !sends].map(|sends| End::open(action, sends));
            components.iter().any(|ends| ends.contains(&end) && !ends.contains(&other))
        };
        if links.iter().any(|link| link.action == action) {
            return Err(error("is bound twice"));
        } else if program.spontaneous.contains(&action) {
            return Err(error("needs no partner, and cannot be bound"));
        } else if only(true) && only(false) {
            let error =
                error("is bound, but one process of the model sends it and another receives it");
            return Err(
                error.help("take the one that the program replaces out of the initial process")
            );
        }
        let at = program.source.position(binding.span.start as usize);
        links.push(Link { action, to: Snippet { text: binding.to.clone(), at } });
    }
    Ok(links)
}
