use mutrig_sdk::File;
use mutrig_sdk::views::net::{ArcKind, Net, Place};

use super::{action_name, file};

/// Graphviz refuses very long strings, and nobody could read them in a drawing.
const MAX_LABEL_BYTES: usize = 1000;

/// Draws the net for Graphviz.
pub fn dot(net: &Net) -> File {
    let mut lines = vec![format!("digraph {} {{", quoted(&net.name)), "  rankdir=LR;".into()];
    for (index, place) in net.places.iter().enumerate() {
        lines.push(format!("  p{index} [shape=ellipse, label={}];", quoted(&place_label(place))));
    }
    for (index, transition) in net.transitions.iter().enumerate() {
        let silent = net.actions[transition.action as usize].silent;
        let style = if silent { ", style=filled, fillcolor=gray" } else { "" };
        let label = quoted(action_name(net, transition));
        lines.push(format!("  t{index} [shape=box, label={label}{style}];"));
        for arc in &transition.arcs {
            let ends = match arc.kind {
                ArcKind::Output => format!("t{index} -> p{}", arc.place),
                _ => format!("p{} -> t{index}", arc.place),
            };
            let head = match arc.kind {
                ArcKind::Input | ArcKind::Output => "normal",
                ArcKind::Read => "dot",
                ArcKind::Inhibitor => "odot",
                ArcKind::Reset => "normalnormal",
            };
            let weight =
                if arc.weight > 1 { format!(", label={}", arc.weight) } else { String::new() };
            lines.push(format!("  {ends} [arrowhead={head}{weight}];"));
        }
        for higher in &transition.yields_to {
            lines.push(format!("  t{higher} -> t{index} [style=dashed, constraint=false];"));
        }
    }
    lines.push("}".into());
    file(".dot", lines)
}

fn place_label(place: &Place) -> String {
    let tokens = match place.tokens {
        0 => None,
        few @ 1..=3 => Some("●".repeat(few as usize)),
        many => Some(format!("{many} ●")),
    };
    let capacity = place.capacity.map(|capacity| format!("at most {capacity}"));
    [Some(place.name.clone()), tokens, capacity]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n")
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn quoted(text: &str) -> String {
    let text = &text[..text.floor_char_boundary(MAX_LABEL_BYTES)];
    let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", text.replace('\n', r"\n"))
}
