//! The text of a model as a graph, which stays small however many values there are.

use std::collections::HashMap;

use mutrig_draw::{Drawing, Edge, Node, Shape};
use mutrig_sdk::Span;
use mutrig_sdk::views::ccs::{Ccs, Form};

/// A definition is a named node, and a prefix an edge. Dashed edges start parallel processes.
pub fn drawing(ccs: &Ccs) -> Drawing {
    let mut drawing = Drawing::default();
    let names = ccs.definitions.iter().map(|it| ccs.at(it.name));
    let named: HashMap<&str, usize> = names.zip(0..).collect();
    // Each with the node that it is reached from, and the lines of the edge so far.
    let mut open = Vec::new();
    for definition in &ccs.definitions {
        let parameters = Vec::from_iter(definition.parameters.iter().map(|&it| ccs.at(it)));
        let label = format!("{}({})", ccs.at(definition.name), parameters.join(", "));
        open.push((definition.body, node(&mut drawing, Shape::Rounded, &label), Vec::new(), false));
    }
    open.push((ccs.start, node(&mut drawing, Shape::Dot, ""), Vec::new(), false));

    while let Some((process, mut from, mut lines, mut dashed)) = open.pop() {
        let Span { start, end } = ccs.processes[process].span;
        let form = &ccs.processes[process].form;
        let has_acted = !lines.is_empty() || dashed;
        let to = match form {
            Form::Stop => Some(node(&mut drawing, Shape::Bullseye, "")),
            Form::Call { name, arguments } => {
                lines.extend((!arguments.is_empty()).then(|| ccs.at(Span { start, end }).into()));
                Some(named[ccs.at(*name)])
            }
            Form::Prefix { .. } => None,
            Form::Choice(_) | Form::Parallel(_) => {
                has_acted.then(|| node(&mut drawing, Shape::Ellipse, ""))
            }
            Form::If { .. } => Some(node(&mut drawing, Shape::Diamond, "")),
            Form::Restrict { process, .. } | Form::Relabel { process, .. } => {
                let after = ccs.at(Span { start: ccs.processes[*process].span.end, end });
                Some(node(&mut drawing, Shape::Box, &after[after.find(['\\', '[']).unwrap_or(0)..]))
            }
        };
        if let Some(to) = to {
            let label = std::mem::take(&mut lines).join("\n");
            drawing.edges.push(Edge { ends: [from, to], label, dashed, ..Edge::default() });
            (from, dashed) = (to, false);
        }
        match form {
            Form::Stop | Form::Call { .. } => {}
            Form::Prefix { prefix, then } => {
                lines.push(ccs.at(prefix.span).to_owned());
                open.push((*then, from, lines, dashed));
            }
            Form::Choice(parts) | Form::Parallel(parts) => {
                let starts = matches!(form, Form::Parallel(_));
                open.extend(parts.iter().rev().map(|&part| (part, from, Vec::new(), starts)));
            }
            Form::If { condition, then, otherwise } => {
                let condition = format!("[{}]", ccs.at(ccs.expressions[*condition].span));
                open.push((*otherwise, from, vec!["[else]".into()], false));
                open.push((*then, from, vec![condition], false));
            }
            Form::Restrict { process, .. } | Form::Relabel { process, .. } => {
                open.push((*process, from, Vec::new(), false));
            }
        }
    }
    drawing
}

fn node(drawing: &mut Drawing, shape: Shape, label: &str) -> usize {
    drawing.nodes.push(Node { label: label.into(), shape, ..Node::default() });
    drawing.nodes.len() - 1
}
