//! Turns the labels of a file into unique names and actions.

use std::collections::{HashMap, HashSet};

use mutrig_sdk::views::net::{Action, Net, TransitionId};

/// On entry each node's `name` is its label, or empty.
pub fn assign(net: &mut Net, silent: &[TransitionId]) {
    net.name = one_line(&net.name);
    assign_actions(net, &silent.iter().copied().collect());
    make_unique(net.places.iter_mut().map(|it| (&mut it.name, it.id.as_str())).collect());
    make_unique(net.transitions.iter_mut().map(|it| (&mut it.name, it.id.as_str())).collect());
}

fn assign_actions(net: &mut Net, silent: &HashSet<TransitionId>) {
    let wanted: Vec<(String, bool)> = (0..)
        .zip(&net.transitions)
        .map(|(index, it)| (label_or_id(&it.name, &it.id), silent.contains(&index)))
        .collect();
    let mut taken: HashSet<String> = wanted.iter().map(|(name, _)| name.clone()).collect();
    let all: HashSet<(&str, bool)> = wanted.iter().map(|it| (it.0.as_str(), it.1)).collect();
    let mut indices = HashMap::new();
    for (transition, (name, silent)) in net.transitions.iter_mut().zip(&wanted) {
        transition.action = *indices.entry((name, silent)).or_insert_with(|| {
            // An action is either silent or not, so the visible one keeps a label that both have.
            let clashes = *silent && all.contains(&(name, false));
            let name = if clashes { unused(name.clone(), &mut taken) } else { name.clone() };
            net.actions.push(Action { name, silent: *silent });
            net.actions.len() as u32 - 1
        });
    }
}

/// A node keeps a label that only it has. The others go by their ids.
fn make_unique(mut nodes: Vec<(&mut String, &str)>) {
    let mut uses = HashMap::<String, usize>::new();
    for (name, _) in &mut nodes {
        **name = one_line(name);
        *uses.entry(name.clone()).or_default() += 1;
    }
    uses.retain(|label, uses| *uses == 1 && !label.is_empty());
    let mut taken = uses.keys().cloned().collect();
    for (name, id) in nodes {
        if !uses.contains_key(name) {
            *name = unused(one_line(id), &mut taken);
        }
    }
}

fn label_or_id(label: &str, id: &str) -> String {
    Some(one_line(label)).filter(|label| !label.is_empty()).unwrap_or_else(|| one_line(id))
}

/// Takes the name, with as many primes as make it new.
fn unused(mut name: String, taken: &mut HashSet<String>) -> String {
    while !taken.insert(name.clone()) {
        name.push('\'');
    }
    name
}

/// Editors let a label run over several lines, and a name must be easy to type.
fn one_line(label: &str) -> String {
    let lines = label.split(char::is_control).map(str::trim);
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
