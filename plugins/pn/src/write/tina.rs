use mutrig_sdk::views::net::{Arc, ArcKind, Net};

use super::{action_name, is_plain, sides};
use crate::format::TINA_KEYWORDS;

pub fn can_express(net: &Net) -> bool {
    is_plain(net, &[ArcKind::Input, ArcKind::Output, ArcKind::Read, ArcKind::Inhibitor])
}

pub fn lines(net: &Net) -> Vec<String> {
    let mut lines =
        Vec::from_iter((!net.name.is_empty()).then(|| format!("net {}", name(&net.name))));
    // Places come first, so that they keep their order.
    for place in &net.places {
        let marking = if place.tokens > 0 { format!(" ({})", place.tokens) } else { String::new() };
        lines.push(format!("pl {}{marking}", labelled(&place.id, &place.name)));
    }
    let list = |arcs: Vec<&Arc>| arcs.into_iter().map(|it| arc(net, it)).collect::<String>();
    for transition in &net.transitions {
        let (before, after) = sides(transition);
        let head = labelled(&transition.id, action_name(net, transition));
        lines.push(format!("tr {head}{} ->{}", list(before), list(after)));
    }
    for transition in net.transitions.iter().filter(|it| !it.yields_to.is_empty()) {
        let higher = transition.yields_to.iter().map(|&it| name(&net.transitions[it as usize].id));
        lines.push(format!(
            "pr {} < {}",
            name(&transition.id),
            higher.collect::<Vec<_>>().join(" ")
        ));
    }
    lines
}

fn arc(net: &Net, arc: &Arc) -> String {
    let place = name(&net.places[arc.place as usize].id);
    match (arc.kind, arc.weight) {
        (ArcKind::Read, weight) => format!(" {place}?{weight}"),
        (ArcKind::Inhibitor, weight) => format!(" {place}?-{weight}"),
        (_, 1) => format!(" {place}"),
        (_, weight) => format!(" {place}*{weight}"),
    }
}

fn labelled(id: &str, label: &str) -> String {
    if id == label { name(id) } else { format!("{} : {}", name(id), name(label)) }
}

fn name(text: &str) -> String {
    let bare = text.chars().all(|it| it.is_ascii_alphanumeric() || "_'".contains(it));
    if bare && !TINA_KEYWORDS.contains(&text) {
        return text.into();
    }
    format!("{{{}}}", text.replace('\\', r"\\").replace('{', r"\{").replace('}', r"\}"))
}
