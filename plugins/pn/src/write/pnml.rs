//! The standard grammar for place/transition nets, with the commonest spelling of each extension.

use std::collections::HashSet;

use mutrig_draw::escaped;
use mutrig_sdk::views::net::{ArcKind, Net};

use super::action_name;

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

pub fn lines(net: &Net) -> Vec<String> {
    // In other formats a place and a transition may have the same id.
    let mut taken = HashSet::new();
    let mut id = |wanted: &str| {
        let mut id = wanted.to_owned();
        while !taken.insert(id.clone()) {
            id.push('_');
        }
        escaped(&id)
    };
    let places: Vec<String> = net.places.iter().map(|it| id(&it.id)).collect();
    let transitions: Vec<String> = net.transitions.iter().map(|it| id(&it.id)).collect();

    let mut lines = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.into(),
        format!(r#"<pnml xmlns="{GRAMMAR}/pnml">"#),
        format!(r#"  <net id="{}" type="{GRAMMAR}/ptnet">"#, id("net")),
    ];
    lines.extend((!net.name.is_empty()).then(|| format!("    {}", label("name", &net.name))));
    lines.push(format!(r#"    <page id="{}">"#, id("page")));
    for (place, id) in net.places.iter().zip(&places) {
        let mut body = vec![label("name", &place.name)];
        body.extend((place.tokens > 0).then(|| label("initialMarking", place.tokens)));
        body.extend(place.capacity.map(|capacity| label("capacity", capacity)));
        element(&mut lines, "place", &format!(r#"id="{id}""#), body);
    }
    for (transition, id) in net.transitions.iter().zip(&transitions) {
        let mut body = vec![label("name", action_name(net, transition))];
        if net.actions[transition.action as usize].silent {
            body.push(r#"<toolspecific tool="ProM" version="6.4" activity="$invisible$"/>"#.into());
        }
        if !transition.yields_to.is_empty() {
            let higher = transition.yields_to.iter().map(|&it| &transitions[it as usize]);
            body.push(r#"<toolspecific tool="mutrig" version="1">"#.into());
            body.extend(higher.map(|id| format!(r#"  <yieldsTo ref="{id}"/>"#)));
            body.push("</toolspecific>".into());
        }
        element(&mut lines, "transition", &format!(r#"id="{id}""#), body);
    }
    let arcs = (net.transitions.iter().zip(&transitions))
        .flat_map(|(transition, id)| transition.arcs.iter().map(move |arc| (id, arc)));
    for (transition, arc) in arcs {
        let place = &places[arc.place as usize];
        let (source, target) =
            if arc.kind == ArcKind::Output { (transition, place) } else { (place, transition) };
        let mut body = Vec::from_iter((arc.weight > 1).then(|| label("inscription", arc.weight)));
        body.extend(type_name(arc.kind).map(|name| format!(r#"<type value="{name}"/>"#)));
        // Unlike a number, this stays the same in a mutant that has an arc more or less.
        let id = id(&format!("{source}-{target}"));
        element(
            &mut lines,
            "arc",
            &format!(r#"id="{id}" source="{source}" target="{target}""#),
            body,
        );
    }
    lines.extend(["    </page>", "  </net>", "</pnml>"].map(String::from));
    lines
}

fn type_name(kind: ArcKind) -> Option<&'static str> {
    match kind {
        ArcKind::Input | ArcKind::Output => None,
        ArcKind::Read => Some("read"),
        ArcKind::Inhibitor => Some("inhibitor"),
        ArcKind::Reset => Some("reset"),
    }
}

fn element(lines: &mut Vec<String>, tag: &str, attributes: &str, body: Vec<String>) {
    if body.is_empty() {
        return lines.push(format!("      <{tag} {attributes}/>"));
    }
    lines.push(format!("      <{tag} {attributes}>"));
    lines.extend(body.iter().map(|line| format!("        {line}")));
    lines.push(format!("      </{tag}>"));
}

fn label(tag: &str, value: impl ToString) -> String {
    format!("<{tag}><text>{}</text></{tag}>", escaped(&value.to_string()))
}
