use mutrig_draw::{Drawing, Node, Shape};
use mutrig_sdk::views::extended::{Declaration, ExtendedNet, Inscription};

/// The net's picture, with each transition's code in its box and the declarations in a note.
pub fn drawing(ExtendedNet { net, declarations, inscriptions }: &ExtendedNet) -> Drawing {
    let mut drawing = mutrig_pn::drawing(net);
    for (node, inscription) in drawing.nodes[net.places.len()..].iter_mut().zip(inscriptions) {
        let Inscription { parameters, guard, action, .. } = inscription;
        let parts = [("(", parameters, ")"), ("\n[", guard, "]"), ("\n/ ", action, "")];
        for (before, code, after) in parts.into_iter().filter(|it| !it.1.text.trim().is_empty()) {
            node.label.extend([before, code.text.trim(), after]);
        }
    }
    let line = |Declaration { variable, text }: &Declaration| match variable {
        Some(name) => format!("{name} : {}", text.text.trim()),
        None => text.text.trim().into(),
    };
    if !declarations.is_empty() {
        let label = declarations.iter().map(line).collect::<Vec<_>>().join("\n");
        drawing.nodes.push(Node { label, shape: Shape::Note, ..Node::default() });
    }
    drawing
}
