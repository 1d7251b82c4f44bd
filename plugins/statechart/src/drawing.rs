//! The chart's picture.

use std::collections::HashMap;

use mutrig_draw::{Drawing, Edge, Frame, Node, Shape};
use mutrig_sdk::views::chart::{Chart, Dialect, Kind, RegionId, Trigger};

use crate::behaviour::Machine;
use crate::names::{behaviours, label};

const WIDTH: usize = 40;

/// A composite state is a frame, with a shaded node in it that bears its name and its arrows.
pub fn drawing(Machine { chart, items, .. }: &Machine, name: &str) -> Drawing {
    let nodes = vec![Node::default(); chart.states.len()];
    let mut drawing = Drawing { name: name.into(), nodes, ..Drawing::default() };
    add_regions(chart, &Vec::from_iter(chart.regions_of(None)), None, &mut drawing);
    drawing.nodes.iter_mut().enumerate().for_each(|(id, node)| node.parts.state = items.state(id));
    // Transitions with the same ends share an arrow.
    let mut arrows = HashMap::new();
    for (id, transition) in chart.transitions.iter().enumerate() {
        let (source, item) = (&mut drawing.nodes[transition.source], items.transition(id));
        let Some(target) = transition.target else {
            source.parts.transitions.extend(item);
            continue;
        };
        // A Mealy machine has many loops, and leaving a state means nothing to it.
        if chart.dialect == Dialect::Mealy && target == transition.source {
            source.label += &format!("\n{}", label(chart, transition));
            source.parts.transitions.extend(item);
            continue;
        }
        let (ends, dashed) = ([transition.source, target], transition.trigger == Trigger::Optional);
        let label = wrapped(label(chart, transition));
        let arrow = *arrows.entry((ends, label.is_empty())).or_insert_with(|| {
            drawing.edges.push(Edge { ends, dashed, ..Edge::default() });
            drawing.edges.len() - 1
        });
        let Edge { label: labels, parts, .. } = &mut drawing.edges[arrow];
        parts.transitions.extend(item);
        *labels = format!("{labels}\n{label}").trim().into();
    }
    let label = Vec::from_iter(chart.declarations.text.trim().lines().map(str::trim)).join("\n");
    drawing.nodes.extend((!label.is_empty()).then(|| Node {
        label,
        shape: Shape::Note,
        ..Node::default()
    }));
    drawing
}

fn add_regions(chart: &Chart, regions: &[RegionId], around: Option<usize>, drawing: &mut Drawing) {
    for &region in regions {
        let mut states = chart.states_of(region).peekable();
        let parted = regions.len() > 1 && states.peek().is_some();
        let around = if parted { add_frame(drawing, around, None) } else { around };
        for id in states {
            let (state, inner) = (&chart.states[id], Vec::from_iter(chart.regions_of(Some(id))));
            let (name, shape) = match state.kind {
                Kind::Final if state.name == "final" => ("", Shape::Bullseye),
                Kind::Plain | Kind::Final => (state.name.as_str(), Shape::Rounded),
                Kind::Initial => ("", Shape::Dot),
                Kind::Choice => ("", Shape::Diamond),
                Kind::History => ("H", Shape::Ellipse),
                Kind::DeepHistory => ("H*", Shape::Ellipse),
            };
            let mut lines = vec![name.to_owned()];
            lines.extend(state.shared.as_ref().map(|name| format!("shared as {name}")));
            lines.extend(behaviours(chart, id));
            let frame =
                if inner.is_empty() { around } else { add_frame(drawing, around, Some(id)) };
            drawing.nodes[id] = Node {
                label: lines.join("\n"),
                shape,
                shaded: !inner.is_empty(),
                frame,
                ..Node::default()
            };
            add_regions(chart, &inner, frame, drawing);
        }
    }
}

/// A long label takes a line for each part.
fn wrapped(label: String) -> String {
    if label.len() <= WIDTH {
        label
    } else {
        label.replacen(" [", "\n[", 1).replacen(" / ", "\n/ ", 1)
    }
}

fn add_frame(drawing: &mut Drawing, frame: Option<usize>, title: Option<usize>) -> Option<usize> {
    drawing.frames.push(Frame { frame, title });
    Some(drawing.frames.len() - 1)
}
