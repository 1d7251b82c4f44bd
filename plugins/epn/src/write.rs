//! The writers. What they write reads back as the same model.

use mutrig_pn::Format;
use mutrig_sdk::File;
use mutrig_sdk::views::extended::{ExtendedNet, Inscription};
use mutrig_sdk::views::net::{ArcKind, Net, Place, Transition};
use toml_writer::{ToTomlKey, ToTomlValue};

use crate::read::{ARC_KEYS, ENDING};

/// The whole model in one file, even if its net came from another.
pub fn toml(view: &ExtendedNet) -> File {
    let place = |Place { name, tokens, capacity, .. }: &Place| match capacity {
        None => format!("{} = {tokens}\n", name.to_toml_key()),
        Some(most) => {
            format!("{} = {{ tokens = {tokens}, capacity = {most} }}\n", name.to_toml_key())
        }
    };
    let mut text = declarations(view) + "\n[places]\n";
    text.extend(view.net.places.iter().map(place));
    for (transition, inscription) in view.net.transitions.iter().zip(&view.inscriptions) {
        text.extend([heading(transition), structure(&view.net, transition), code(inscription)]);
    }
    File { name: ENDING.into(), bytes: text.trim_start().into() }
}

/// PNML has no form for code, which goes where other tools pass it over.
pub fn pnml(view: &ExtendedNet) -> File {
    let mut overlay = declarations(view);
    for (transition, inscription) in view.net.transitions.iter().zip(&view.inscriptions) {
        overlay.extend([heading(transition), code(inscription)]);
    }
    let overlay = mutrig_draw::escaped(&overlay);
    let tool = r#"<toolspecific tool="mutrig" version="1">"#;
    let end = format!("    {tool}<overlay>\n{overlay}</overlay></toolspecific>\n  </net>");
    let File { name, bytes } = mutrig_pn::write(&view.net, Format::Pnml);
    File { name, bytes: String::from_utf8_lossy(&bytes).replace("  </net>", &end).into() }
}

fn declarations(view: &ExtendedNet) -> String {
    let (mut blocks, mut variables) = (String::new(), String::new());
    for declaration in &view.declarations {
        let text = declaration.text.text.as_str();
        match &declaration.variable {
            Some(name) => variables += &entry(name, text),
            None => blocks.extend(["    ", &text.to_toml_value(), ",\n"]),
        }
    }
    let blocks = if blocks.is_empty() { blocks } else { format!("declarations = [\n{blocks}]\n") };
    format!("{blocks}\n[variables]\n{variables}")
}

fn heading(transition: &Transition) -> String {
    format!("\n[transitions.{}]\n", transition.name.to_toml_key())
}

fn structure(net: &Net, transition: &Transition) -> String {
    let (action, mut text) = (&net.actions[transition.action as usize], String::new());
    text.extend((action.name != transition.name).then(|| entry("event", action.name.as_str())));
    text.extend(action.silent.then(|| entry("silent", true)));
    for (key, kind) in ARC_KEYS {
        let arcs = transition.arcs.iter().filter(|arc| arc.kind == kind);
        let arcs = arcs.map(|arc| (net.places[arc.place as usize].name.as_str(), arc.weight));
        let (names, weights): (Vec<_>, Vec<_>) =
            arcs.map(|(name, weight)| (name, format!("{} = {weight}", name.to_toml_key()))).unzip();
        match kind {
            _ if names.is_empty() => {}
            ArcKind::Reset => text += &entry(key, names),
            _ => text += &format!("{key} = {{ {} }}\n", weights.join(", ")),
        }
    }
    let superiors = transition.yields_to.iter().map(|&it| &*net.transitions[it as usize].name);
    text + &list("yields_to", superiors.collect())
}

fn code(Inscription { parameters, guard, action, requirements }: &Inscription) -> String {
    let parts = [("args", parameters), ("guard", guard), ("action", action)].into_iter();
    let parts = parts.filter(|(_, code)| !code.text.trim().is_empty());
    let text: String = parts.map(|(key, code)| entry(key, code.text.as_str())).collect();
    text + &list("requirements", requirements.iter().map(String::as_str).collect())
}

fn list(key: &str, items: Vec<&str>) -> String {
    if items.is_empty() { String::new() } else { entry(key, items) }
}

fn entry(key: &str, value: impl ToTomlValue) -> String {
    format!("{} = {}\n", key.to_toml_key(), value.to_toml_value())
}
