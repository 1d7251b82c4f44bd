//! LoLA has no labels, so a place goes by its name and a transition by its action.

use std::collections::HashSet;

use mutrig_sdk::views::net::{Arc, ArcKind, Net};

use super::{action_name, is_plain, sides};
use crate::format::{LOLA_KEYWORDS, in_lola_name};

pub fn can_express(net: &Net) -> bool {
    let legal = |name: &str| {
        name.chars().all(in_lola_name) && !name.starts_with("/*") && !LOLA_KEYWORDS.contains(&name)
    };
    let mut actions = HashSet::new();
    is_plain(net, &[ArcKind::Input, ArcKind::Output])
        && !net.places.is_empty()
        && !net.transitions.is_empty()
        && net.places.iter().all(|place| legal(&place.name))
        && net.transitions.iter().all(|it| {
            it.yields_to.is_empty() && actions.insert(it.action) && legal(action_name(net, it))
        })
}

pub fn lines(net: &Net) -> Vec<String> {
    let marked = net.places.iter().filter(|place| place.tokens > 0);
    let mut lines = vec![
        list("PLACE", net.places.iter().map(|place| place.name.clone())),
        list("MARKING", marked.map(|place| format!("{}: {}", place.name, place.tokens))),
    ];
    let arc = |arc: &Arc| format!("{}: {}", net.places[arc.place as usize].name, arc.weight);
    for transition in &net.transitions {
        let (before, after) = sides(transition);
        lines.push(format!("\nTRANSITION {}", action_name(net, transition)));
        lines.push(list("  CONSUME", before.into_iter().map(arc)));
        lines.push(list("  PRODUCE", after.into_iter().map(arc)));
    }
    lines
}

fn list(keyword: &str, items: impl Iterator<Item = String>) -> String {
    format!("{keyword} {};", items.collect::<Vec<_>>().join(", "))
}
